"""All that an API process needs of the store and the queue."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from sqlalchemy.orm import Session

from werdict_store.database import Database
from werdict_store.dispatch import Dispatcher, dispatching
from werdict_store.periodic import run_every
from werdict_store.reconciler import reconcile
from werdict_store.retention import remove_expired
from werdict_store.settings import Settings
from werdict_store.waiter import Waiter

_POLL_SECONDS = 0.5
_RECONCILE_SECONDS = 0.5
_RETENTION_SECONDS = 60
_BALLAST_SECONDS = 1


@dataclass(frozen=True)
class Backend:
    settings: Settings
    database: Database
    dispatcher: Dispatcher
    waiter: Waiter

    def submitting(self) -> AbstractContextManager[Session]:
        """Open a write transaction that may queue or end work."""
        return dispatching(self.database, self.dispatcher)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run the dispatcher and the threads that look after the queue."""
        settings, database, dispatcher = self.settings, self.database, self.dispatcher
        self._restore_ballast()
        with (
            dispatcher.running(self.waiter.wake),
            run_every("waiter", self.waiter.poll, _POLL_SECONDS),
            run_every("reconciler", lambda: reconcile(database, dispatcher, settings), _RECONCILE_SECONDS),
            run_every("retention", lambda: remove_expired(database, settings), _RETENTION_SECONDS),
            run_every("ballast", self._restore_ballast, _BALLAST_SECONDS),
        ):
            yield

    def _restore_ballast(self) -> None:
        if self.database.disk:
            self.database.disk.restore_ballast()

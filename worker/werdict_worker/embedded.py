"""The embedded queue, which lives in the API's memory."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from werdict_store.database import Database
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.settings import Settings
from werdict_store.transitions import expire_all
from werdict_worker.pool import Pool


class EmbeddedQueue:
    """A `werdict_store.dispatch.Dispatcher` that needs no broker."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._pool = Pool(settings, database, self)
        self._changed = threading.Condition()
        # An ordered set.
        self._queue: dict[int, None] = {}
        self._on_announcement: Callable[[str], None] = lambda _: None

    def publish(self, part_ids: Sequence[int]) -> None:
        with self._changed:
            self._queue.update(dict.fromkeys(part_ids))
            self._changed.notify()

    def announce(self, work_id: str) -> None:
        self._on_announcement(work_id)

    def pending(self) -> set[int]:
        with self._changed:
            return set(self._queue)

    @contextmanager
    def running(self, on_announcement: Callable[[str], None]) -> Iterator[None]:
        self._on_announcement = on_announcement
        if self._database.sqlite_file:
            # Whoever held a lease died with the last server, so there is no need to wait it out.
            with suppress(DatabaseUnavailableError), self._database.write() as session:
                expire_all(session)
        with self._pool.running(self._settings.drain_seconds):
            threading.Thread(target=self._feed, name="feeder", daemon=True).start()
            yield

    def _feed(self) -> None:
        while self._pool.wait_for_room():
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                part_id = next(iter(self._queue))
                del self._queue[part_id]
            # Such as no file descriptor for a new process. The reconciler sends the part again.
            with suppress(OSError):
                self._pool.take(part_id)

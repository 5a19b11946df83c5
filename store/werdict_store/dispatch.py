"""How the database's news reaches workers and waiters. Any message may be lost or doubled."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from sqlalchemy.orm import Session

from werdict_store.database import Database


class Publisher(Protocol):
    """Sends messages, and never raises for one that it could not send."""

    def publish(self, part_ids: Sequence[int]) -> None:
        """Offer parts to the workers."""

    def announce(self, work_id: str) -> None:
        """Tell those who wait that a job or comparison has ended."""


class Dispatcher(Publisher, Protocol):
    """An API process's end of the queue."""

    def pending(self) -> set[int] | None:
        """Return the parts on offer that no worker has taken, or None while the broker is away."""

    def running(self, on_announcement: Callable[[str], None]) -> AbstractContextManager[None]:
        """Listen for announcements, and run any workers of its own."""


@contextmanager
def dispatching(database: Database, publisher: Publisher, *, durable: bool = True) -> Iterator[Session]:
    """Open a write transaction whose messages leave only if it commits."""
    with database.write(durable=durable) as session:
        yield session
    for work_id in session.info.get("ended", ()):
        publisher.announce(work_id)
    if released := session.info.get("released"):
        publisher.publish(released)


def publish_on_commit(session: Session, part_ids: Sequence[int]) -> None:
    session.info.setdefault("released", []).extend(part_ids)


def announce_on_commit(session: Session, work_id: str) -> None:
    session.info.setdefault("ended", []).append(work_id)

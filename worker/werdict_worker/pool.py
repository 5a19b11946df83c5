"""The embedded queue: spawned child processes, each with a thread here that feeds and replaces it."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from werdict_store.database import Database
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.settings import Settings
from werdict_store.transitions import expire
from werdict_worker.child import score_parts

log = logging.getLogger(__name__)

_RESPAWN_SECONDS = 0.2


class EmbeddedPool:
    """A `werdict_store.dispatch.Dispatcher` that needs no broker."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._changed = threading.Condition()
        # An ordered set.
        self._queue: dict[int, None] = {}
        self._children: set[BaseProcess] = set()
        self._busy = 0
        self._stopping = False
        self._on_announcement: Callable[[str], None] = lambda _: None

    def publish(self, part_ids: Sequence[int]) -> None:
        with self._changed:
            self._queue.update(dict.fromkeys(part_ids))
            self._changed.notify_all()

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
            self._expire(None)
        for _ in range(self._settings.workers):
            threading.Thread(target=self._supervise, name="supervisor", daemon=True).start()
        try:
            yield
        finally:
            self._drain()

    def _drain(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._busy, self._settings.drain_seconds)
            for child in self._children:
                child.kill()
            self._changed.wait_for(lambda: not self._children)

    def _supervise(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        while True:
            pipe, theirs = spawn.Pipe()
            child = spawn.Process(target=score_parts, args=(theirs, self._settings.model_dump()), daemon=True)
            with self._changed, theirs:
                if self._stopping:
                    return
                try:
                    child.start()
                except OSError:
                    log.exception("worker_not_started")
                    self._changed.wait(1)
                    continue
                self._children.add(child)
            with pipe, suppress(EOFError, OSError):
                self._feed(pipe, child)
            child.kill()
            child.join()
            with self._changed:
                self._children.remove(child)
                self._changed.notify_all()
                if self._stopping:
                    return
            log.warning("worker_replaced", extra={"pid": child.pid, "exit_code": child.exitcode})
            time.sleep(_RESPAWN_SECONDS)

    def _feed(self, pipe: Connection, child: BaseProcess) -> None:
        """Hand parts to a child until it dies or overruns, or the pool stops."""
        pipe.recv()
        log.info("worker_ready", extra={"pid": child.pid})
        while (part_id := self._take()) is not None:
            try:
                pipe.send(part_id)
                self._relay(pipe)
            except (EOFError, OSError):
                child.kill()
                self._expire(part_id)
                raise
            finally:
                with self._changed:
                    self._busy -= 1
                    if self._stopping:
                        self._changed.notify_all()

    def _take(self) -> int | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._stopping)
            if self._stopping:
                return None
            part_id = next(iter(self._queue))
            del self._queue[part_id]
            self._busy += 1
            return part_id

    def _relay(self, pipe: Connection) -> None:
        deadline = time.monotonic() + self._settings.part_seconds
        while pipe.poll(max(0, deadline - time.monotonic())):
            match pipe.recv():
                case "publish", part_ids:
                    self.publish(part_ids)
                case "announce", work_id:
                    self.announce(work_id)
                case _:
                    return
        raise TimeoutError

    def _expire(self, part_id: int | None) -> None:
        with suppress(DatabaseUnavailableError), self._database.write() as session:
            expire(session, part_id)

"""Holds requests until their job or comparison ends."""

import threading
from collections import OrderedDict

from sqlalchemy import select, union_all

from werdict_store.database import Database
from werdict_store.models import UNFINISHED, Comparison, Job

_REMEMBERED = 10_000


class Waiter:
    """Woken by announcements. One shared query, `poll`, catches those that were lost."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._waiting: dict[str, set[threading.Event]] = {}
        # A small job can end before its submitter has begun to wait.
        self._ended: OrderedDict[str, None] = OrderedDict()
        self._closed = False

    def wait(self, work_id: str, seconds: float) -> None:
        """Return when the work has ended or is gone, when the time is up, or when the server stops."""
        woken = threading.Event()
        with self._lock:
            if self._closed or work_id in self._ended:
                return
            self._waiting.setdefault(work_id, set()).add(woken)
        woken.wait(seconds)
        with self._lock:
            self._waiting[work_id].remove(woken)
            if not self._waiting[work_id]:
                del self._waiting[work_id]

    def wake(self, work_id: str) -> None:
        with self._lock:
            self._ended[work_id] = None
            if len(self._ended) > _REMEMBERED:
                self._ended.popitem(last=False)
            for woken in self._waiting.get(work_id, ()):
                woken.set()

    def poll(self) -> None:
        with self._lock:
            awaited = set(self._waiting)
        if not awaited:
            return
        unfinished = union_all(
            *(
                select(table.id).where(table.id.in_(awaited), table.status.in_(UNFINISHED))
                for table in (Job, Comparison)
            )
        )
        with self._database.read() as session:
            awaited.difference_update(session.scalars(unfinished))
        for work_id in awaited:
            self.wake(work_id)

    def close(self) -> None:
        """Let everyone go, and hold no one again."""
        with self._lock:
            self._closed = True
            for woken in set().union(*self._waiting.values()):
                woken.set()

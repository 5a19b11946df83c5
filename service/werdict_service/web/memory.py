"""Views of finished jobs that were worked out lately. A result never changes, so none goes stale."""

import hashlib
import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar

from werdict_service.schemas.jobs import JobView

_View = TypeVar("_View")


class Memory:
    """Views are kept as bytes, so that their size is known and no page can change another's copy."""

    def __init__(self, most_bytes: int) -> None:
        self._free = most_bytes
        self._largest = most_bytes // 16
        self._views: OrderedDict[Hashable, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def recall(self, job: JobView, name: str, work_out: Callable[[], _View]) -> _View:
        """It takes the job, not its id, as proof that the caller may still see it."""
        key = job["id"], hashlib.sha256(name.encode()).digest()
        with self._lock:
            if kept := self._views.get(key):
                self._views.move_to_end(key)
        view: _View = pickle.loads(kept) if kept else work_out()
        if not kept:
            self._keep(key, pickle.dumps(view))
        return view

    def _keep(self, key: Hashable, view: bytes) -> None:
        with self._lock:
            if len(view) > self._largest or key in self._views:
                return
            self._views[key] = view
            self._free -= len(view)
            while self._free < 0:
                self._free += len(self._views.popitem(last=False)[1])


recall = Memory(32 * 1024 * 1024).recall

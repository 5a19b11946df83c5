"""A cache of finished jobs' views. A result never changes, so no entry goes stale."""

import hashlib
import pickle
import threading
from collections.abc import Callable
from typing import TypeVar

from cachetools import LRUCache

from werdict_service.schemas.jobs import JobView

_View = TypeVar("_View")


class ViewCache:
    """Keeps views as bytes, so that their size is known and no page can change another's copy."""

    def __init__(self, max_bytes: int) -> None:
        self._largest = max_bytes // 16
        self._views: LRUCache[tuple[str, bytes], bytes] = LRUCache(max_bytes, getsizeof=len)
        self._lock = threading.Lock()

    def get(self, job: JobView, name: str, compute: Callable[[], _View]) -> _View:
        """Return a view, computing it if need be. The job is proof that the caller may still see it."""
        key = job["id"], hashlib.sha256(name.encode()).digest()
        with self._lock:
            kept = self._views.get(key)
        view: _View = pickle.loads(kept) if kept else compute()
        if not kept and len(pickled := pickle.dumps(view)) <= self._largest:
            with self._lock:
                self._views[key] = pickled
        return view


cached_view = ViewCache(32 * 1024 * 1024).get

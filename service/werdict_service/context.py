"""What the operations of one API process share."""

import threading

from flask import current_app
from prometheus_client import CollectorRegistry

from werdict_service.throttling import MemoryBudget, RequestRates
from werdict_store.backend import Backend


class Context:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.settings = settings = backend.settings
        self.database = backend.database
        self.registry = CollectorRegistry()
        self.rates = RequestRates(settings.max_requests_per_minute)
        # For request bodies, and for what is unpacked or loaded on their behalf. A request that needs
        # both takes them in this order, so that two can never wait for each other.
        self.bodies = MemoryBudget(settings.max_upload_bytes_in_memory)
        self.unpacked = MemoryBudget(settings.max_upload_bytes_in_memory)
        spare_threads = settings.threads // 4
        self._waiters = threading.Semaphore(
            max(0, min(settings.max_waiters, settings.threads - spare_threads))
        )

    def wait_for(self, work_id: str, seconds: float) -> None:
        """Each waiter holds a thread, so those over the cap are answered at once."""
        if seconds > 0 and self._waiters.acquire(blocking=False):
            try:
                self.backend.waiter.wait(work_id, seconds)
            finally:
                self._waiters.release()


def current_context() -> Context:
    context: Context = current_app.extensions["werdict"]
    return context

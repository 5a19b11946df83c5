"""What the operations of one API process share."""

from flask import current_app
from prometheus_client import CollectorRegistry

from werdict_service.throttling import MemoryBudget, RequestRates, WaitingRoom
from werdict_store.backend import Backend


class Context:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.settings = settings = backend.settings
        self.database = backend.database
        self.registry = CollectorRegistry()
        self.rates = RequestRates(settings.max_requests_per_minute)
        # For exports that are being sent, for request bodies, and for what is unpacked or loaded. A request
        # that needs several takes them in this order, so that two can never wait for each other.
        self.downloads = MemoryBudget(settings.max_upload_bytes_in_memory, holders_a_team=8)
        self.bodies = MemoryBudget(settings.max_upload_bytes_in_memory)
        self.unpacked = MemoryBudget(settings.max_upload_bytes_in_memory)
        self._waiters = WaitingRoom(settings.max_waiters)

    def wait_for(self, work_id: str, seconds: float) -> None:
        """Each waiter holds a thread, so those over their team's share are answered at once."""
        if seconds > 0:
            with self._waiters.place() as found:
                if found:
                    self.backend.waiter.wait(work_id, seconds)


def current_context() -> Context:
    context: Context = current_app.extensions["werdict"]
    return context

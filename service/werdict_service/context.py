"""What the operations of one API process share."""

from contextlib import AbstractContextManager

from flask import current_app
from prometheus_client import CollectorRegistry

from werdict_service.throttling import MemoryBudget, RequestRates, WaitingRoom
from werdict_store.backend import Backend
from werdict_store.catalog import datasets, jobs
from werdict_store.models import DatasetVersion, Job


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

    def stored_bytes(self, *stored: Job | DatasetVersion | None) -> int:
        """Return roughly how much memory the text of some jobs and dataset versions takes once loaded."""
        if not any(stored):
            return 0
        with self.database.read() as session:
            return sum(
                jobs.unpacked_size(session, one)
                if isinstance(one, Job)
                else datasets.unpacked_size(session, one)
                for one in filter(None, stored)
            )

    def loading(self, *stored: Job | DatasetVersion | None, extra: int = 0) -> AbstractContextManager[None]:
        """Hold the memory for loading the text of some jobs and dataset versions, and `extra` bytes more."""
        return self.unpacked.holding(self.stored_bytes(*stored) + extra)

    def wait_for(self, work_id: str, seconds: float) -> None:
        """Wait for a job or comparison to end. A waiter holds a thread, so a team gets only so many."""
        if seconds > 0:
            with self._waiters.place() as found:
                if found:
                    self.backend.waiter.wait(work_id, seconds)


def current_context() -> Context:
    context: Context = current_app.extensions["werdict"]
    return context

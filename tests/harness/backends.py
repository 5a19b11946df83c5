"""A backend inside the test's own process."""

import queue
import threading
from contextlib import closing, contextmanager

from werdict_migrations.upgrade import migrate
from werdict_store.backend import Backend
from werdict_store.database import Database
from werdict_store.settings import Settings
from werdict_store.waiter import Waiter
from werdict_worker.runner import Runner


class ThreadDispatcher:
    """Runs the real runner on a thread or, with `scoring=False`, only when `run_pending` is called."""

    def __init__(self, settings, database, scoring):
        self.queue = queue.Queue()
        self.runner = Runner(settings, database, self)
        self.scoring = scoring

    def publish(self, part_ids):
        for part_id in part_ids:
            self.queue.put(part_id)

    def pending(self):
        with self.queue.mutex:
            return set(self.queue.queue)

    def run_next(self):
        self.runner.run(self.queue.get_nowait())

    def run_pending(self):
        while not self.queue.empty():
            self.run_next()

    def _score(self):
        for part_id in iter(self.queue.get, None):
            self.runner.run(part_id)

    @contextmanager
    def running(self, on_announcement):
        self.announce = on_announcement
        if not self.scoring:
            yield
            return
        thread = threading.Thread(target=self._score, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.queue.put(None)
            thread.join()


@contextmanager
def running_backend(folder, database_url=None, scoring=True, repairing=True, **settings):
    """With `repairing=False` no reconciler or poller runs, so a test decides every step."""
    settings = Settings(data_dir=folder, database_url=database_url, broker_url=None, **settings)
    with closing(Database(settings)) as database:
        migrate(database)
        backend = Backend(settings, database, ThreadDispatcher(settings, database, scoring), Waiter(database))
        with backend.running() if repairing else backend.dispatcher.running(backend.waiter.wake):
            yield backend

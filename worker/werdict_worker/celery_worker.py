"""A cluster's worker: Celery's prefork pool around the runner."""

import gc
import logging
from functools import cache
from pathlib import Path
from typing import Any

from celery import bootsteps, signals

from werdict.scoring.pipeline import warm_up
from werdict_store.database import Database
from werdict_store.settings import Settings
from werdict_worker.broker import TASK, Broker, celery_app
from werdict_worker.runner import Runner

log = logging.getLogger(__name__)


_HEARTBEAT_SECONDS = 10


class _HeartbeatFile(bootsteps.StartStopStep):  # type: ignore[misc]
    """Touches a file from the consumer's own loop, so only while it is connected to Redis and turning."""

    _repeat: Any = None

    def start(self, consumer: Any) -> None:
        touch = consumer.app.conf.heartbeat_file.touch
        touch()
        self._repeat = consumer.timer.call_repeatedly(_HEARTBEAT_SECONDS, touch)

    def stop(self, consumer: Any) -> None:
        if self._repeat:
            self._repeat.cancel()


def run_worker(settings: Settings, broker_url: str, heartbeat_file: Path | None) -> int:
    """Score parts until SIGTERM or Ctrl-C, finish those in hand, and return the exit status."""
    app = celery_app(
        broker_url,
        # The database redelivers. Late or emulated acknowledgements leave a worker dead or stuck
        # after a Redis outage.
        task_acks_late=False,
        broker_transport_options={"ack_emulation": False, "socket_timeout": 5, "socket_connect_timeout": 1},
        worker_enable_remote_control=False,
        # A part must not sit behind a long one while another worker is idle.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # A hung part would go on renewing its lease.
        task_time_limit=settings.part_seconds,
        worker_redirect_stdouts=False,
        heartbeat_file=heartbeat_file,
    )
    if heartbeat_file:
        app.steps["consumer"].add(_HeartbeatFile)

    @cache
    def runner() -> Runner:
        """First called after the fork, so that no connection is shared."""
        return Runner(settings, Database(settings), Broker(broker_url))

    def run_part(part_id: int) -> None:
        runner().run(part_id)

    app.task(name=TASK)(run_part)
    # Any receiver of this signal stops Celery from replacing our logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(lambda **_: log.info("worker_ready"), weak=False)
    # Before the fork, so that every child starts warm and shares these pages.
    warm_up()
    gc.freeze()
    worker = app.Worker(
        concurrency=settings.workers,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    worker.start()
    return int(worker.exitcode or 0)

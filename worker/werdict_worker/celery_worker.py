"""A cluster's worker: Celery receives the messages, and the pool scores their parts."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from celery import Celery, bootsteps, signals

from werdict_store.broker_url import split_broker_url
from werdict_store.database import Database
from werdict_store.settings import Settings
from werdict_worker.broker import QUEUE, TASK, Broker
from werdict_worker.pool import Pool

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


def celery_app(broker_url: str, **configuration: Any) -> Celery:
    # They belong to some other program, and Celery would put them before what it is given here.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    url, tls = split_broker_url(broker_url)
    app = Celery("werdict", broker=url, set_as_current=False)
    app.conf.update(
        broker_use_ssl=tls or None, task_default_queue=QUEUE, task_ignore_result=True, **configuration
    )
    return app


def run_worker(settings: Settings, database: Database, broker_url: str, heartbeat_file: Path | None) -> int:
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
        worker_redirect_stdouts=False,
        heartbeat_file=heartbeat_file,
    )
    if heartbeat_file:
        app.steps["consumer"].add(_HeartbeatFile)

    pool = Pool(settings, database, Broker(broker_url))

    def run_part(part_id: int) -> None:
        pool.take(part_id)
        # Celery takes no message meanwhile, so the next one goes to a machine that has room.
        pool.wait_for_room()

    def start_pool(**_: object) -> None:
        stack.enter_context(pool.running(drain_seconds=None))
        pool.wait_for_room()

    app.task(name=TASK)(run_part)
    # Any receiver of this signal stops Celery from replacing our logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(start_pool, weak=False)
    # Celery's own pools can neither start a process for another team nor say why one died.
    worker = app.Worker(
        pool="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    with ExitStack() as stack:
        worker.start()
    return int(worker.exitcode or 0)

"""The cluster's queue: Celery messages on Redis, and announcements by Redis's publish and subscribe."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, cast

import orjson
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from werdict_store.broker_url import split_broker_url

log = logging.getLogger(__name__)

QUEUE = "werdict"
TASK = "werdict.run_part"

_CHANNEL = "werdict.ended"
_TIMEOUTS: dict[str, Any] = {"socket_timeout": 1, "socket_connect_timeout": 1}
# After a failure nothing is sent for this long, so that requests do not each wait for a frozen Redis.
_REST_SECONDS = 1


def _message(part_id: int) -> bytes:
    """Return Celery's message for a part. `send_task` would take three times as long to send it."""
    properties = {
        "delivery_tag": secrets.token_hex(16),
        "delivery_info": {"exchange": "", "routing_key": QUEUE},
        "priority": 0,
    }
    return orjson.dumps(
        {
            "headers": {"lang": "py", "task": TASK, "id": str(part_id), "ignore_result": True},
            "properties": properties,
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "body": f"[[{part_id}], {{}}, {{}}]",
        }
    )


class Broker:
    """A `werdict_store.dispatch.Dispatcher`. It gives up quickly, because the reconciler sends again."""

    def __init__(self, url: str) -> None:
        address, tls = split_broker_url(url)
        self._redis = Redis.from_url(address, retry=Retry(NoBackoff(), 0), **_TIMEOUTS, **tls)
        self._resting_until = 0.0

    def publish(self, part_ids: Sequence[int]) -> None:
        self._attempt(lambda: self._redis.lpush(QUEUE, *map(_message, part_ids)))

    def announce(self, work_id: str) -> None:
        self._attempt(lambda: self._redis.publish(_CHANNEL, work_id))

    def pending(self) -> set[int] | None:
        # The list is short: each team has only a few parts in it.
        messages = self._attempt(lambda: self._redis.lrange(QUEUE, 0, -1))
        return None if messages is None else {int(orjson.loads(text)["headers"]["id"]) for text in messages}

    @contextmanager
    def running(self, on_announcement: Callable[[str], None]) -> Iterator[None]:
        stopped = threading.Event()

        def listen() -> None:
            while not stopped.is_set():
                with (
                    suppress(RedisError),
                    cast(Any, self._redis).pubsub(ignore_subscribe_messages=True) as channel,
                ):
                    channel.subscribe(_CHANNEL)
                    while not stopped.is_set():
                        if message := channel.get_message(timeout=1):
                            on_announcement(message["data"].decode())
                stopped.wait(_REST_SECONDS)

        threading.Thread(target=listen, name="listener", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _attempt(self, call: Callable[[], Any]) -> Any:
        if time.monotonic() < self._resting_until:
            return None
        try:
            return call()
        except (RedisError, OSError) as fault:
            self._resting_until = time.monotonic() + _REST_SECONDS
            log.warning("broker_unavailable", extra={"reason": str(fault)})
            return None

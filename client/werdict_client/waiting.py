"""Asking again until the server's work has ended."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from werdict_client.transport import Transport

UNFINISHED = ("queued", "running")
_POLL_SECONDS, _PROGRESS_POLL_SECONDS = 25, 0.5
# The server ends a wait early when too many are waiting.
_LEAST_POLL_SECONDS = 0.25
# Work outlasts a restart of the server, so waiting should too: these come to about a minute.
_MORE_RETRIES_WHILE_WAITING = 6


def poll(
    transport: Transport,
    method: str,
    path: str,
    timeout: float | None,
    on_progress: Callable[[Any], object] | None = None,
    params: Mapping[str, Any] | None = None,
    **body: Any,
) -> Any:
    """Return the reply once nothing in it is unfinished, or the last one when time is up."""
    deadline = deadline_after(timeout)
    retries = transport.retries and transport.retries + _MORE_RETRIES_WHILE_WAITING
    while True:
        asked = time.monotonic()
        wait = max(0, min(_PROGRESS_POLL_SECONDS if on_progress else _POLL_SECONDS, deadline - asked))
        reply = transport.call(
            method,
            path,
            params={**(params or {}), "wait": round(wait, 3)},
            retries=retries,
            deadline=deadline,
            **body,
        )
        if on_progress:
            on_progress(reply)
        if not (reply.get("pending") or reply.get("status") in UNFINISHED) or time.monotonic() >= deadline:
            return reply
        time.sleep(max(0, min(asked + _LEAST_POLL_SECONDS, deadline) - time.monotonic()))


def deadline_after(timeout: float | None) -> float:
    return math.inf if timeout is None else time.monotonic() + timeout

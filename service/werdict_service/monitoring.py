"""A log line and a count for each request, tied to the reply by a request id."""

import logging
import re
import secrets
import time

from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Counter, Histogram

_log = logging.getLogger(__name__)
_USABLE_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")


def watch_requests(app: Flask, registry: CollectorRegistry) -> None:
    answered = Counter(
        "werdict_requests", "Requests answered.", ["method", "route", "status"], registry=registry
    )
    durations = Histogram(
        "werdict_request_seconds", "Time to answer, waiting included.", ["method", "route"], registry=registry
    )

    @app.before_request
    def begin() -> None:
        offered = request.headers.get("X-Request-ID", "")
        g.request_id = offered if _USABLE_ID.fullmatch(offered) else secrets.token_hex(8)
        g.began = time.perf_counter()

    @app.after_request
    def end(response: Response) -> Response:
        seconds = time.perf_counter() - g.began
        # The pattern, never the address: paths and queries can hold transcript words and sign-in links.
        method, route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "other")
        answered.labels(method, route, response.status_code).inc()
        durations.labels(method, route).observe(seconds)
        response.headers["X-Request-ID"] = g.request_id
        if response.status_code < 400 and (job_id := (request.view_args or {}).get("job_id")):
            note_in_log(job_id=job_id)
        facts = {"method": method, "route": route, "status": response.status_code}
        facts |= {"request_id": g.request_id, "seconds": round(seconds, 4), **g.get("logged", {})}
        _log.info("request", extra=facts)
        return response


def note_in_log(**facts: str) -> None:
    """Add ids to the log line of the request in hand."""
    g.setdefault("logged", {}).update(facts)

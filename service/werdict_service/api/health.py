"""Routes for whoever runs the service."""

from collections.abc import Iterator
from typing import Literal

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import select
from typing_extensions import TypedDict

from werdict_service.api.routing import Routes
from werdict_service.context import Context
from werdict_store.catalog.access import Caller
from werdict_store.queue_stats import queue_stats

routes = Routes("health", "")


class Health(TypedDict):
    status: Literal["ok"]


@routes.add("GET", "/healthz")
def check_health(context: Context) -> Health:
    """Answer as long as the process does."""
    return {"status": "ok"}


@routes.add("GET", "/readyz")
def check_readiness(context: Context) -> Health:
    """Answer 200 if jobs can be accepted, which takes only the database and room on its disk."""
    if context.database.disk:
        context.database.disk.require_room_for_input(0)
    with context.database.read() as session:
        session.execute(select(1))
    return {"status": "ok"}


@routes.add("GET", "/metrics", replies={200: ("text/plain",)})
def get_metrics(context: Context, caller: Caller) -> Response:
    """Get Prometheus metrics. They name no team."""
    requests = context.registry
    if context.settings.api_processes > 1:
        MultiProcessCollector(requests := CollectorRegistry())  # type: ignore[no-untyped-call]
    text = generate_latest(requests) + generate_latest(_Queue(context))
    return Response(text, content_type=CONTENT_TYPE_LATEST)


class _Queue(Collector):
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        figures = queue_stats(self._context.database)
        seconds = {str(share): value for share, value in figures.recent_seconds.items()}
        for name, meaning, label, values in (
            ("werdict_queue_parts", "Unfinished parts.", "state", figures.parts),
            ("werdict_queue_jobs", "Unfinished jobs.", "status", figures.jobs),
            (
                "werdict_recent_jobs",
                "Jobs that ended in the last five minutes.",
                "status",
                figures.recently_ended,
            ),
            ("werdict_recent_job_seconds", "Their time from submission to end.", "quantile", seconds),
        ):
            family = GaugeMetricFamily(name, meaning, labels=[label])
            for key, value in values.items():
                family.add_metric([key], value)
            yield family
        oldest = figures.oldest_job_seconds
        yield GaugeMetricFamily("werdict_oldest_job_seconds", "Age of the oldest unfinished job.", oldest)
        yield CounterMetricFamily("werdict_part_retries", "Parts that were queued again.", figures.retries)
        reachable = self._context.backend.dispatcher.pending() is not None
        yield GaugeMetricFamily("werdict_broker_up", "Whether the queue's broker answers.", reachable)

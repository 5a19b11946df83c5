"""The history of jobs, with its filters in the address."""

from flask import Response, request

from werdict_service.context import Context
from werdict_service.operations.history import list_jobs
from werdict_service.schemas.jobs import HistoryQuery, JobView
from werdict_service.web import charts
from werdict_service.web.forms import Form
from werdict_service.web.rendering import render
from werdict_service.web.routing import page
from werdict_store.catalog.access import Caller

_FILTERS = [name for name in HistoryQuery.model_fields if name not in ("limit", "cursor", "sort")]
_JOBS = "50"


@page("/history")
def history(context: Context, caller: Caller) -> Response:
    form, found = Form(request.args), None
    with form.catching():
        given = form.only(*_FILTERS, "sort", "cursor")
        given["limit"] = _JOBS
        found = list_jobs(context, caller, HistoryQuery.from_form(given))
    return render(
        "history.html",
        form.status,
        form=form,
        found=found,
        filtered=any(map(form.text, _FILTERS)),
        trend=found and charts.trend(as_runs(found["items"])),
    )


def as_runs(jobs: list[JobView]) -> list[JobView]:
    """Return each run once under each set of rules, at its own time: a rescore is not a newer run."""
    runs: dict[object, JobView] = {}
    for job in sorted(jobs, key=lambda job: job["created_at"]):
        if result := job["result"]:
            key = job["team"], job["system"], job["run_at"], result["signature"], result["fingerprint"]
            runs.setdefault(key, {**job, "created_at": job["run_at"]})
    return list(runs.values())

"""The history of jobs, with its filters in the address."""

from flask import Response, request

from werdict_service.context import Context
from werdict_service.operations.datasets import every_dataset
from werdict_service.operations.history import list_jobs, list_labels
from werdict_service.operations.jobs import find_jobs
from werdict_service.schemas.jobs import HistoryQuery, JobView
from werdict_service.web import charts
from werdict_service.web.forms import Form
from werdict_service.web.rendering import render
from werdict_service.web.routing import page
from werdict_store.catalog.access import Caller

_FILTERS = [name for name in HistoryQuery.model_fields if name not in ("limit", "cursor", "sort", "any_case")]
_JOBS, _CHARTED = 50, 500
# More than a comparison takes.
_MOST_TICKS = 50


@page("/history")
def history(context: Context, caller: Caller) -> Response:
    form, found, charted = Form(request.args), None, None
    with form.catching():
        query = HistoryQuery.from_form(form.only(*_FILTERS, "sort", "cursor"))
        query = query.model_copy(update={"any_case": True, "limit": _JOBS})
        found = charted = list_jobs(context, caller, query)
        if found["next_cursor"] or query.cursor:
            latest = query.model_copy(update={"limit": _CHARTED, "cursor": None, "sort": "-created_at"})
            charted = list_jobs(context, caller, latest)
    ticked = dict.fromkeys(filter(None, [form.text("job"), *form.values.getlist("ticked")[:_MOST_TICKS]]))
    listed = {job["id"] for job in found["items"]} if found else set()
    stored = every_dataset(context, caller)
    return render(
        "history.html",
        form.status,
        form=form,
        found=found,
        ticked=ticked,
        ticked_elsewhere=find_jobs(context, caller, (job_id for job_id in ticked if job_id not in listed)),
        filtered=any(map(form.text, _FILTERS)),
        suggestions=list_labels(context, caller) | {"dataset": [f"{d['team']}/{d['name']}" for d in stored]},
        charted=charted,
        trend=charted and charts.trend(as_runs(charted["items"])),
    )


def as_runs(jobs: list[JobView]) -> list[JobView]:
    """Return each run once under each set of rules, at its own time: a rescore is not a newer run."""
    runs: dict[object, JobView] = {}
    for job in sorted(jobs, key=lambda job: job["created_at"]):
        if result := job["result"]:
            key = job["team"], job["system"], job["run_at"], result["signature"], result["fingerprint"]
            runs.setdefault(key, {**job, "created_at": job["run_at"]})
    return list(runs.values())

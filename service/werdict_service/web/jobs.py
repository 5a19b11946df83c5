"""A job's details, and what can be done to it."""

from flask import Response, request, url_for

from werdict_service.context import Context
from werdict_service.operations import comparisons, datasets, jobs, submissions
from werdict_service.schemas.comparisons import ComparisonQuery
from werdict_service.schemas.jobs import JobChanges, JobView, Rescore
from werdict_service.web.forms import Form
from werdict_service.web.option_form import option_values, read_options
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller

_LABELS = {"name", "system", "checkpoint", "tags"}


@page("/jobs/<job_id>/details")
def details(context: Context, caller: Caller, job_id: str) -> Response:
    return _details(context, caller, jobs.get_job(context, caller, job_id))


@action("/jobs/<job_id>/labels")
def relabel(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    shown = jobs.get_job(context, caller, job_id)
    with form.catching():
        typed = JobChanges.from_form(form.only(*_LABELS))
        # A label that was emptied is given too.
        changes = JobChanges.from_json(typed.model_dump(include=_LABELS))
        jobs.change_job(context, caller, job_id, changes)
        return go_to(url_for("web.details", job_id=job_id), "labels_saved")
    return _details(context, caller, shown, labels=form)


@action("/jobs/<job_id>/sharing")
def share_job(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    jobs.change_job(context, caller, job_id, JobChanges.from_form(form.only("visibility")))
    return go_to(
        url_for("web.team") if "from_team" in request.args else url_for("web.details", job_id=job_id)
    )


@action("/jobs/<job_id>/rescore")
def rescore(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    shown = jobs.get_job(context, caller, job_id)
    with form.catching():
        options = read_options(form, jobs.get_options(context, caller, job_id))
        changes = Rescore.from_json({"options": options, "dataset": form.text("dataset") or None})
        return go_to(url_for("web.job", job_id=submissions.rescore_job(context, caller, job_id, changes)))
    return _details(context, caller, shown, rules=form)


@action("/jobs/<job_id>/cancel")
def cancel(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    jobs.cancel_job(context, caller, job_id)
    return go_to(url_for("web.job", job_id=job_id))


@action("/jobs/<job_id>/delete")
def delete_job(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    jobs.delete_job(context, caller, job_id)
    return go_to(url_for("web.history"), "job_deleted")


def _details(
    context: Context, caller: Caller, shown: JobView, labels: Form | None = None, rules: Form | None = None
) -> Response:
    labels = labels or Form(
        {name: shown.get(name) or "" for name in _LABELS} | {"tags": ", ".join(shown["tags"])}
    )
    rules = rules or Form(option_values(jobs.get_options(context, caller, shown["id"])))
    query = ComparisonQuery.from_json({"job": shown["id"], "limit": 10, "cursor": request.args.get("cursor")})
    stored = datasets.every_dataset(context, caller)
    return render(
        "job/details.html",
        max(labels.status, rules.status),
        job=shown,
        labels=labels,
        rules=rules,
        versions=[
            f"{each['team']}/{each['name']}@{version['version']}"
            for each in stored
            for version in each["versions"]
        ],
        comparisons=comparisons.list_comparisons(context, caller, query),
        origin=jobs.find_jobs(context, caller, filter(None, [shown["rescored_from"]])),
    )

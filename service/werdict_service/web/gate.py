"""Trying a gate's rules on a job."""

from collections.abc import Mapping
from typing import Any

from flask import Response

from werdict.exports.judgements import JudgementFormat, export_judgement
from werdict.model.metric_specs import ranking_choices
from werdict.statistics.gate_rules import Rule
from werdict_service.context import Context
from werdict_service.operations import comparisons, history, jobs
from werdict_service.schemas.comparisons import GateBody, GateView
from werdict_service.schemas.jobs import HistoryQuery, JobView
from werdict_service.web.forms import Form
from werdict_service.web.rendering import render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller

WAIT_SECONDS = 20


@page("/jobs/<job_id>/gate")
def gate(context: Context, caller: Caller, job_id: str) -> Response:
    return _page(context, caller, jobs.get_job(context, caller, job_id), Form(), None)


@action("/jobs/<job_id>/gate")
def judge(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    shown, judgement = jobs.get_job(context, caller, job_id), None
    with form.catching():
        baseline = GateBody.from_form(form.only("baseline")).baseline
        rules = GateBody.from_json(rules_of(form) | {"baseline": baseline})
        judgement = comparisons.gate_job(context, caller, job_id, rules, WAIT_SECONDS)
    return _page(context, caller, shown, form, judgement)


def rules_of(form: Form) -> dict[str, Any]:
    typed = {name: text for name in Rule.model_fields if (text := form.text(name).strip())}
    return {**typed, "not_significantly_worse": "not_significantly_worse" in form.values}


def judgement_files(judgement: Mapping[str, Any] | None) -> dict[str, str]:
    """Return a judgement in each format, as text to copy."""
    formats: dict[str, JudgementFormat] = {"Markdown for a pull request": "markdown", "JUnit XML": "junit"}
    return {
        title: b"".join(export_judgement(judgement, format).chunks).decode()
        for title, format in formats.items()
        if judgement
    }


def _page(
    context: Context, caller: Caller, shown: JobView, form: Form, judgement: GateView | None
) -> Response:
    baselines = []
    if result := shown["result"]:
        # A baseline on another version, or under other rules, is scored again.
        query = HistoryQuery.from_json({"dataset": shown["dataset"] and shown["dataset"].partition("@")[0]})
        baselines = [
            job
            for job in history.list_jobs(context, caller, query)["items"]
            if job["id"] != shown["id"]
            and job["result"]
            and (shown["dataset"] or job["result"]["fingerprint"] == result["fingerprint"])
        ]
    return render(
        "job/gate.html",
        form.status,
        job=shown,
        form=form,
        baselines=baselines,
        judgement=judgement,
        files=judgement_files(judgement),
        metrics=ranking_choices(),
    )

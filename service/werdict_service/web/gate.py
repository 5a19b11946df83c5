"""Trying a gate's rules on a job."""

from collections.abc import Mapping
from typing import Any

from flask import Response
from werkzeug.datastructures import MultiDict

from werdict.exports.judgements import JudgementFormat, export_judgement
from werdict.model.metric_specs import ranking_choices
from werdict.statistics.gate_rules import Rule, read_rule_file
from werdict_service.context import Context
from werdict_service.operations import gates, history, jobs
from werdict_service.schemas.comparisons import GateBody, GateView
from werdict_service.schemas.jobs import HistoryQuery, JobView
from werdict_service.web.forms import Form
from werdict_service.web.rendering import render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller

WAIT_SECONDS = 20
_MOST_BASELINES = 500
_PASTED = "pasted rules"
RULE_CONTROLS = {_PASTED: "rules"}


@page("/jobs/<job_id>/gate")
def gate(context: Context, caller: Caller, job_id: str) -> Response:
    return _page(context, caller, jobs.get_job(context, caller, job_id), Form(), None)


@action("/jobs/<job_id>/gate")
def judge(context: Context, caller: Caller, form: Form, job_id: str) -> Response:
    shown, judgement = jobs.get_job(context, caller, job_id), None
    with form.catching(RULE_CONTROLS):
        baseline = form.text("baseline_id").strip() or form.text("baseline")
        named = GateBody.from_form(MultiDict({"baseline": baseline})).baseline
        rules = GateBody.from_json(rules_of(form) | {"baseline": named})
        judgement = gates.gate_job(context, caller, job_id, rules, WAIT_SECONDS)
    return _page(context, caller, shown, form, judgement)


def rules_of(form: Form) -> dict[str, Any]:
    typed = {name: text for name in Rule.model_fields if (text := form.text(name).strip())}
    pasted = read_rule_file(form.text("rules").encode(), _PASTED) if form.text("rules").strip() else []
    listed = [rule.model_dump(exclude_defaults=True) for rule in pasted]
    return {**typed, "rules": listed, "not_significantly_worse": "not_significantly_worse" in form.values}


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
    found = []
    if result := shown["result"]:
        # One on the same references under other rules, or on another version of the dataset, is scored again.
        filters = [{"fingerprint": result["fingerprint"]}]
        filters += [{"dataset": shown["dataset"].partition("@")[0]}] if shown["dataset"] else []
        latest = {"status": "succeeded", "limit": _MOST_BASELINES}
        found = [
            history.list_jobs(context, caller, HistoryQuery.from_json(each | latest)) for each in filters
        ]
    others = {job["id"]: job for page in found for job in page["items"] if job["id"] != shown["id"]}
    baselines = sorted(others.values(), key=lambda job: job["created_at"], reverse=True)
    return render(
        "job/gate.html",
        form.status,
        job=shown,
        form=form,
        baselines=baselines,
        are_cut=any(page["next_cursor"] for page in found),
        judgement=judgement,
        files=judgement_files(judgement),
        metrics=ranking_choices(result["metrics"] if result else ()),
    )

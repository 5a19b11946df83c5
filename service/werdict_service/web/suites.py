"""Suites, with their leaderboards and gates."""

from flask import Response, request, url_for

from werdict.errors import InputError
from werdict.model.metric_specs import ranking_choices
from werdict_service.context import Context
from werdict_service.operations import datasets, gates, jobs, submissions, suite_boards
from werdict_service.operations import suites as operations
from werdict_service.operations.access import require_role
from werdict_service.schemas.datasets import DatasetQuery, RankingQuery
from werdict_service.schemas.inputs import JobFields
from werdict_service.schemas.suites import (
    MAX_DATASETS,
    SuiteBoardExport,
    SuiteBody,
    SuiteChanges,
    SuiteGateBody,
    SuiteGateView,
)
from werdict_service.web import downloads
from werdict_service.web.forms import Form
from werdict_service.web.gate import RULE_CONTROLS, WAIT_SECONDS, judgement_files, rules_of
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.routing import action, page, patience
from werdict_store.catalog.access import Caller

_OUTPUTS = [f"output_{place}" for place in range(MAX_DATASETS)]


@page("/suites")
def suites(context: Context, caller: Caller) -> Response:
    return _listing(context, caller, Form())


@action("/suites", "writer")
def add_suite(context: Context, caller: Caller, form: Form) -> Response:
    with form.catching({"dataset": "datasets"}):
        made = operations.create_suite(
            context, caller, SuiteBody.from_form(form.only("name", "datasets", "description"))
        )
        return go_to(url_for("web.suite", team=made["team"], name=made["name"]))
    return _listing(context, caller, form)


@page("/suites/<team>/<name>")
def suite(context: Context, caller: Caller, team: str, name: str) -> Response:
    given = Form(request.args).only("metric", "checkpoints")
    query = RankingQuery.from_form(given).model_copy(update={"wait": patience()})
    board = suite_boards.get_suite_leaderboard(context, caller, team, name, query)
    if from_htmx() and not board["pending"]:
        return go_to(here())
    shown = operations.get_suite(context, caller, team, name)
    return render("suite/leaderboard.html", suite=shown, board=board, metrics=ranking_choices())


@page("/suites/<team>/<name>/export")
def export_suite(context: Context, caller: Caller, team: str, name: str) -> Response:
    return downloads.suite_leaderboard(context, caller, team, name, SuiteBoardExport.from_form(request.args))


@page("/suites/<team>/<name>/score")
def suite_outputs(context: Context, caller: Caller, team: str, name: str) -> Response:
    require_role(caller, "writer")
    return render("suite/score.html", suite=operations.get_suite(context, caller, team, name), form=Form())


@action("/suites/<team>/<name>/score", "writer", files=_OUTPUTS)
def score_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    shown, made = operations.get_suite(context, caller, team, name), []
    # The form names its datasets, since the suite may have changed after the page was loaded.
    datasets = dict(zip(_OUTPUTS, form.values.getlist("dataset"), strict=False))
    with form.catching():
        _require_outputs(form, list(datasets))
    for control, dataset in datasets.items():
        if control in form.files and not form.problem:
            with form.catching():
                labels = form.only("system", "checkpoint", "metadata")
                labels["dataset"] = dataset
                fields = JobFields.from_form(labels, context.settings.limits)
                made.append(
                    submissions.submit_files(context, caller, fields, {"hypothesis": form.files[control]})
                )
            if form.problem and form.fault not in ("system", "checkpoint", "metadata"):
                form.fault = control
    if not form.problem:
        return go_to(url_for("web.suite", team=team, name=name))
    # All or none, so that sending the mended form makes no job twice.
    for job_id in made:
        jobs.delete_job(context, caller, job_id)
    return render("suite/score.html", form.status, suite=shown, form=form)


def _require_outputs(form: Form, controls: list[str]) -> None:
    if not form.text("system").strip():
        raise InputError(
            "missing_input", "A suite goes by the names of systems.", "Give one.", field="system"
        )
    lacking = [control for control in controls if control not in form.files]
    if lacking == controls or (lacking and "partial" not in form.values):
        remedy = "Choose its files, or tick the box below to score only some datasets."
        raise InputError(
            "missing_input", "This dataset has no output.", remedy, field=next(iter(lacking), None)
        )


@page("/suites/<team>/<name>/gate")
def suite_gate(context: Context, caller: Caller, team: str, name: str) -> Response:
    return _gate(context, caller, team, name, Form(), None)


@action("/suites/<team>/<name>/gate")
def judge_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    judgement = None
    with form.catching(RULE_CONTROLS):
        body = SuiteGateBody.from_json(rules_of(form) | _systems(form))
        judgement = gates.gate_suite(context, caller, team, name, body, WAIT_SECONDS)
    return _gate(context, caller, team, name, form, judgement)


@page("/suites/<team>/<name>/details")
def suite_details(context: Context, caller: Caller, team: str, name: str) -> Response:
    shown = operations.get_suite(context, caller, team, name)
    form = Form({"datasets": shown["datasets"], "description": shown["description"] or ""})
    return render("suite/details.html", suite=shown, form=form)


@action("/suites/<team>/<name>/details")
def change_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    with form.catching({"dataset": "datasets"}):
        changes = SuiteChanges.from_form(form.only("datasets", "description", "visibility"))
        if "description" in form.values:
            # A description that was emptied counts as given too.
            changes = changes.model_copy(update={"description": changes.description})
        operations.change_suite(context, caller, team, name, changes)
        return go_to(url_for("web.suite_details", team=team, name=name))
    shown = operations.get_suite(context, caller, team, name)
    return render("suite/details.html", form.status, suite=shown, form=form)


@action("/suites/<team>/<name>/delete")
def delete_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    operations.delete_suite(context, caller, team, name)
    return go_to(url_for("web.suites"), "suite_deleted")


def _systems(form: Form) -> dict[str, dict[str, str | None]]:
    """Return the gate's candidate and baseline. A baseline checkpoint alone is of the candidate's system."""
    sides = {
        side: (form.text(side).strip(), form.text(f"{side}_checkpoint").strip())
        for side in ("candidate", "baseline")
    }
    return {
        side: {"system": system or sides["candidate"][0], "checkpoint": checkpoint or None}
        for side, (system, checkpoint) in sides.items()
        if system or checkpoint
    }


def _gate(
    context: Context, caller: Caller, team: str, name: str, form: Form, judgement: SuiteGateView | None
) -> Response:
    return render(
        "suite/gate.html",
        form.status,
        suite=operations.get_suite(context, caller, team, name),
        form=form,
        metrics=ranking_choices(),
        judgement=judgement,
        files=judgement_files(judgement),
    )


def _listing(context: Context, caller: Caller, form: Form) -> Response:
    found = operations.list_suites(context, caller, DatasetQuery.from_form(Form(request.args).only("cursor")))
    choices = datasets.every_dataset(context, caller)
    return render("suites.html", form.status, found=found, form=form, choices=choices)

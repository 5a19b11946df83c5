"""Suites, with their leaderboards and gates."""

from flask import Response, request, url_for

from werdict.model.metric_specs import ranking_choices
from werdict_service.context import Context
from werdict_service.operations import datasets, suite_boards
from werdict_service.operations import suites as operations
from werdict_service.schemas.arguments import MAX_PAGE_SIZE
from werdict_service.schemas.datasets import DatasetQuery, RankingQuery
from werdict_service.schemas.suites import (
    SuiteBoardExport,
    SuiteBody,
    SuiteChanges,
    SuiteGateBody,
    SuiteGateView,
)
from werdict_service.web import downloads
from werdict_service.web.forms import Form
from werdict_service.web.gate import WAIT_SECONDS, judgement_files, rules_of
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.routing import action, page, patience
from werdict_store.catalog.access import Caller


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


@page("/suites/<team>/<name>/gate")
def suite_gate(context: Context, caller: Caller, team: str, name: str) -> Response:
    return _gate(context, caller, team, name, Form(), None)


@action("/suites/<team>/<name>/gate")
def judge_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    judgement = None
    with form.catching():
        systems = {
            side: {"system": system, "checkpoint": form.text(f"{side}_checkpoint").strip() or None}
            for side in ("candidate", "baseline")
            if (system := form.text(side).strip())
        }
        body = SuiteGateBody.from_json(rules_of(form) | systems)
        judgement = suite_boards.gate_suite(context, caller, team, name, body, WAIT_SECONDS)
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
            changes = changes.model_copy(update={"description": changes.description})
        operations.change_suite(context, caller, team, name, changes)
        return go_to(url_for("web.suite_details", team=team, name=name))
    shown = operations.get_suite(context, caller, team, name)
    return render("suite/details.html", form.status, suite=shown, form=form)


@action("/suites/<team>/<name>/delete")
def delete_suite(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    operations.delete_suite(context, caller, team, name)
    return go_to(url_for("web.suites"), "suite_deleted")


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
    choices = datasets.list_datasets(context, caller, DatasetQuery.from_json({"limit": MAX_PAGE_SIZE}))[
        "items"
    ]
    return render("suites.html", form.status, found=found, form=form, choices=choices)

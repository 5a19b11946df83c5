"""Routes for suites."""

from flask import Response, url_for

from werdict_service.api.routing import Routes
from werdict_service.api.work import JUDGEMENT_FILES, REPORT_FILES, Started, judged
from werdict_service.context import Context
from werdict_service.operations import gates, suite_boards, suites
from werdict_service.paging import Page
from werdict_service.schemas.comparisons import GateQuery
from werdict_service.schemas.datasets import DatasetQuery, RankingQuery
from werdict_service.schemas.suites import (
    SuiteBoardExport,
    SuiteBody,
    SuiteChanges,
    SuiteGateBody,
    SuiteGateView,
    SuiteLeaderboard,
    SuiteView,
)
from werdict_service.web import downloads, reports
from werdict_store.catalog.access import Caller

routes = Routes("suites")

_ONE = "/suites/<team>/<name>"


@routes.add("POST", "/suites", replies={201: SuiteView})
def create_suite(context: Context, caller: Caller, body: SuiteBody) -> Started:
    """Make a suite of datasets. One that is named without a version follows the latest."""
    made = suites.create_suite(context, caller, body)
    return made, 201, {"Location": url_for("suites.get_suite", team=made["team"], name=made["name"])}


@routes.add("GET", "/suites")
def list_suites(context: Context, caller: Caller, query: DatasetQuery) -> Page[SuiteView]:
    """List your team's suites and those that are shared."""
    return suites.list_suites(context, caller, query)


@routes.add("GET", _ONE)
def get_suite(context: Context, caller: Caller, team: str, name: str) -> SuiteView:
    """Get a suite."""
    return suites.get_suite(context, caller, team, name)


@routes.add("PATCH", _ONE)
def change_suite(context: Context, caller: Caller, team: str, name: str, body: SuiteChanges) -> SuiteView:
    """Change a suite's datasets or description, share it, or make it private."""
    return suites.change_suite(context, caller, team, name, body)


@routes.add("DELETE", _ONE)
def delete_suite(context: Context, caller: Caller, team: str, name: str) -> None:
    """Delete a suite. Its datasets and their jobs stay."""
    suites.delete_suite(context, caller, team, name)


@routes.add("GET", f"{_ONE}/leaderboard")
def get_suite_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: RankingQuery
) -> SuiteLeaderboard:
    """Rank systems by their plain mean over a suite's datasets."""
    return suite_boards.get_suite_leaderboard(context, caller, team, name, query)


@routes.add("GET", f"{_ONE}/leaderboard/export", replies={200: REPORT_FILES})
def export_suite_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: SuiteBoardExport
) -> Response:
    """Download a suite's leaderboard as a report or a table."""
    return downloads.suite_leaderboard(context, caller, team, name, query)


@routes.add("POST", f"{_ONE}/gate", replies={200: (SuiteGateView, *JUDGEMENT_FILES), 202: SuiteGateView})
def gate_suite(
    context: Context, caller: Caller, team: str, name: str, query: GateQuery, body: SuiteGateBody
) -> Response:
    """Pass or fail a system on every dataset of a suite, for CI.

    Answers 200 with the judgement, pass or fail, or 202 while work is pending: then send it again.
    """
    gate = gates.gate_suite(context, caller, team, name, body, query.wait)
    return judged(gate, query.format, lambda: reports.judgement_report(gate))

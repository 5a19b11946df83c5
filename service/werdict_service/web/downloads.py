"""Exports and reports as responses, for the API and the pages alike."""

from collections.abc import Mapping
from typing import Any

from flask import Response

from werdict.exports.files import Export
from werdict.exports.records import export_comparison, export_records, export_table
from werdict_service.context import Context
from werdict_service.operations import comparisons, jobs, leaderboards, results, suite_boards
from werdict_service.problems import Problem
from werdict_service.schemas.comparisons import ComparisonExport, ComparisonView
from werdict_service.schemas.datasets import LeaderboardExport, TrendExport
from werdict_service.schemas.results import ExportQuery
from werdict_service.schemas.suites import SuiteBoardExport
from werdict_service.web import reports
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import UNFINISHED


def attachment(file: Export) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{file.file_name}"'}
    return Response(file.chunks, content_type=file.media_type, headers=headers)


def job(context: Context, caller: Caller, job_id: str, query: ExportQuery) -> Response:
    if query.format != "html" and not query.table:
        return attachment(results.export_job(context, caller, job_id, query.format))
    shown = jobs.get_job(context, caller, job_id)
    with results.opened_result(context, caller, job_id) as result:
        if query.table:
            return attachment(export_table(result, query.table, job_id, query.by, query.metric))
        return attachment(reports.job_report(shown, result, query.metric))


def compared_jobs(shown: ComparisonView) -> list[str]:
    """Return the ids of the two jobs that were compared, which may be derived ones."""
    stand_ins = {each["role"]: each["job"] for each in shown["derived"]}
    return [stand_ins.get("baseline", shown["baseline"]), stand_ins.get("candidate", shown["candidate"])]


def comparison(context: Context, caller: Caller, comparison_id: str, query: ComparisonExport) -> Response:
    shown = comparisons.get_comparison(context, caller, comparison_id)
    if not (result := shown["result"]):
        detail = f"The comparison has no result: its status is {shown['status']}."
        code = "job_not_finished" if shown["status"] in UNFINISHED else "job_has_no_result"
        raise Problem(409, code, detail, "Wait until it has succeeded, or compare the jobs again.")
    if query.format == "csv":
        return attachment(export_comparison(result, query.table, comparison_id))
    job_ids = compared_jobs(shown)
    pair = [jobs.get_job(context, caller, job_id) for job_id in job_ids]
    with results.opened_results(context, caller, job_ids) as opened:
        return attachment(reports.comparison_report(result, pair, opened))


def leaderboard(context: Context, caller: Caller, name: DatasetName, query: LeaderboardExport) -> Response:
    board = leaderboards.get_leaderboard(context, caller, name, query)
    if query.format == "csv":
        return _table(board, "leaderboard")
    if not board["items"]:
        return attachment(reports.leaderboard_report(board["dataset"], board))
    best = jobs.get_job(context, caller, board["items"][0]["job"])
    with results.opened_result(context, caller, best["id"]) as result:
        return attachment(reports.leaderboard_report(board["dataset"], board, (best, result)))


def trend(context: Context, caller: Caller, name: DatasetName, query: TrendExport) -> Response:
    return _table(leaderboards.get_trend(context, caller, name, query), "trend")


def suite_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: SuiteBoardExport
) -> Response:
    board = suite_boards.get_suite_leaderboard(context, caller, team, name, query)
    return _table(board, "leaderboard") if query.format == "csv" else attachment(reports.suite_report(board))


def _table(board: Mapping[str, Any], name: str) -> Response:
    """A table has no place to say that rows are lacking, so it waits for them."""
    if board["pending"]:
        detail = "Some runs are still being scored."
        raise Problem(409, "job_not_finished", detail, "Ask again shortly, or give `wait`.")
    return attachment(export_records(board["items"], name))

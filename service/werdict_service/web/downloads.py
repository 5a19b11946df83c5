"""Exports and reports as responses, for the API and the pages alike."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import regex
from flask import Response

from werdict.exports.files import Export
from werdict.exports.records import export_comparison, export_records, export_table
from werdict.statistics.breakdown import with_every_change
from werdict.statistics.paired import Matched
from werdict_service.context import Context
from werdict_service.operations import changes, comparisons, jobs, leaderboards, results, suite_boards
from werdict_service.problems import Problem
from werdict_service.schemas.comparisons import ComparisonExport, GateView
from werdict_service.schemas.datasets import LeaderboardExport, TrendExport
from werdict_service.schemas.results import ExportQuery
from werdict_service.schemas.suites import SuiteBoardExport
from werdict_service.web import reports
from werdict_service.web.naming import distinct_titles
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName


def attachment(file: Export, *about: str | None) -> Response:
    """Send a file, with what it is about at the start of its name."""
    words = regex.findall(r"\w+(?:\.\w+)*", " ".join(filter(None, about)))
    name = "-".join(filter(None, ["-".join(words).encode()[:120].decode(errors="ignore"), file.file_name]))
    plain = regex.sub(r"[^\x20-\x7e]+", "_", name)
    header = f'attachment; filename="{plain}"' + (
        "" if plain == name else f"; filename*=UTF-8''{quote(name)}"
    )
    return Response(file.chunks, content_type=file.media_type, headers={"Content-Disposition": header})


def job(context: Context, caller: Caller, job_id: str, query: ExportQuery) -> Response:
    shown = jobs.get_job(context, caller, job_id)
    about = shown["name"], shown["system"], shown["checkpoint"], (shown["dataset"] or "").rpartition("/")[2]
    if query.format != "html" and not query.table:
        return attachment(results.export_job(context, caller, job_id, query.format), *about)
    with results.opened_result(context, caller, job_id) as result:
        if query.table:
            return attachment(export_table(result, query.table, job_id, query.by, query.metric), *about)
        return attachment(reports.job_report(shown, result, query.metric), *about)


def comparison(context: Context, caller: Caller, comparison_id: str, query: ComparisonExport) -> Response:
    shown = comparisons.get_comparison(context, caller, comparison_id)
    result, job_ids = changes.require_result(shown), changes.compared_jobs(shown)
    pair = [jobs.get_job(context, caller, job_id) for job_id in job_ids]
    about = " against ".join(reversed(distinct_titles(pair)))
    with results.opened_results(context, caller, job_ids) as opened:
        if query.format == "html":
            return attachment(reports.comparison_report(result, pair, opened), about)
        whole = with_every_change(result, Matched(opened[0], opened[1], result["metric"]), query.table)
        return attachment(export_comparison(whole, query.table, comparison_id), about)


def gate_report(context: Context, caller: Caller, gate: GateView, metric: str) -> Export:
    """Return the report of the judged job, or of the two that were compared, under the judgement."""
    if any(check["rule"] in ("succeeded", "comparable", "defined") for check in gate["checks"]):
        return reports.judgement_report(gate)
    judged = {"baseline": gate["baseline"], "candidate": gate["job"]}
    judged |= {each["role"]: each["job"] for each in gate["derived"]}
    job_ids = list(filter(None, judged.values()))
    shown = [jobs.get_job(context, caller, job_id) for job_id in job_ids]
    with results.opened_results(context, caller, job_ids) as opened:
        return reports.report_of(shown, opened, metric, gate)


def leaderboard(context: Context, caller: Caller, name: DatasetName, query: LeaderboardExport) -> Response:
    board = leaderboards.get_leaderboard(context, caller, name, query)
    if query.format == "csv":
        return attachment(_table(board, "leaderboard"), board["dataset"])
    if not board["items"]:
        return attachment(reports.leaderboard_report(board["dataset"], board), board["dataset"])
    best = jobs.get_job(context, caller, board["items"][0]["job"])
    with results.opened_result(context, caller, best["id"]) as result:
        return attachment(
            reports.leaderboard_report(board["dataset"], board, (best, result)), board["dataset"]
        )


def trend(context: Context, caller: Caller, name: DatasetName, query: TrendExport) -> Response:
    board = leaderboards.get_trend(context, caller, name, query)
    return attachment(_table(board, "trend"), board["dataset"])


def suite_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: SuiteBoardExport
) -> Response:
    board = suite_boards.get_suite_leaderboard(context, caller, team, name, query)
    file = _table(board, "leaderboard") if query.format == "csv" else reports.suite_report(board)
    return attachment(file, board["suite"])


def _table(board: Mapping[str, Any], name: str) -> Export:
    """Return a board as CSV. A table cannot say that rows are lacking, so pending runs are refused."""
    if board["pending"]:
        detail = "Some runs are still being scored."
        raise Problem(409, "job_not_finished", detail, "Ask again shortly, or give `wait`.")
    return export_records(board["items"], name)

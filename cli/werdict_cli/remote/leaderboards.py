"""`werdict leaderboard` and `trend`."""

from collections.abc import Mapping
from typing import Any

import click

from werdict.model.formatting import counted, merged_warnings, metric_title, run_name
from werdict_cli.command import command, json_option, metric_option, stacked
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.remote.jobs import period_options
from werdict_cli.terminal import err, print_json, print_table
from werdict_cli.views.figures import local_time, percent, span
from werdict_cli.views.files import report_option, write_export
from werdict_cli.views.standings import show_ranking
from werdict_cli.views.summary import warn
from werdict_client.arguments import ReportFormat

_signature_option = click.option("--signature", help="Only jobs under these rules, not the dataset's.")
ranking_options = stacked(
    metric_option,
    click.option(
        "--checkpoints",
        type=click.Choice(["highest", "best", "all"]),
        default="highest",
        help="Which of a system's checkpoints get a row.",
    ),
    report_option,
    timeout_option,
    json_option,
    url_option,
)


@command("calls", "asr/calls@2 --json", "calls --metric cer --checkpoints all --export csv")
@click.argument("dataset")
@_signature_option
@ranking_options
def leaderboard(dataset: str, export: ReportFormat | None, as_json: bool, **ranking: Any) -> None:
    """Rank the systems that were scored on a dataset."""
    if export:
        write_export(connect().export_leaderboard(dataset, export, **ranking), None)
        return
    board = connect().leaderboard(dataset, **ranking)
    if as_json:
        print_json(board)
        return
    rows = board["items"]
    if rows:
        several_teams = len({row["team"] for row in rows}) > 1
        names = [f"{row['team']}/" * several_teams + run_name(row) for row in rows]
        show_ranking(
            [{**row, "system": name} for row, name in zip(rows, names, strict=True)],
            board["signature"] or "",
            board["metric"],
        )
        warn(merged_warnings(zip(names, (row["warnings"] for row in rows), strict=True)))
    else:
        err(f"No job on {board['dataset']} is ranked. Submit one with --dataset and --system.")
    if derived := sum(bool(row["derived_from"]) for row in rows):
        err(f"Scored again on this version and under these rules: {counted(derived, 'run')}.")
    note_absent(board)
    for other in board["signatures"]:
        if other["signature"] != board["signature"]:
            err(f"Also {counted(other['jobs'], 'job')} under --signature '{other['signature']}'", wrap=False)


def note_absent(board: Mapping[str, Any]) -> None:
    if board["pending"]:
        err(f"Still being scored: {counted(len(board['pending']), 'run')}.")
    warn(f"{run_name(run)} is not ranked. {run['reason']}" for run in board["unranked"])


@command("calls --system model-7", "calls --order checkpoint --export csv")
@click.argument("dataset")
@click.option("--system", help="Every system unless given.")
@click.option("--order", type=click.Choice(["time", "checkpoint"]), help="By time unless given.")
@click.option("--export", type=click.Choice(["csv"]), help="Print a table for a spreadsheet.")
@click.option("--team", help="This team's jobs.")
@click.option("--fill", is_flag=True, default=None, help="First score the runs from other versions or rules.")
@_signature_option
@period_options
@json_option
@url_option
def trend(dataset: str, export: str | None, as_json: bool, **filters: Any) -> None:
    """List the error rates on a dataset over time or checkpoints."""
    scores = list(connect().trend(dataset, **filters))
    if export:
        from werdict.exports.records import export_records

        write_export(export_records(scores, "trend").chunks, None)
    elif as_json:
        print_json(scores)
    elif not scores:
        err("There are no such jobs.")
    else:
        print_table(
            [
                "Submitted",
                "System",
                "Checkpoint",
                f">{metric_title('error_rate', scores[0])}",
                "95% interval",
                "Job",
            ],
            [
                [
                    local_time(one["created_at"]),
                    one["system"] or "",
                    one["checkpoint"] or "",
                    percent(one["error_rate"]),
                    span(one["interval"], one["sampling"]),
                    one["job"],
                ]
                for one in scores
            ],
        )

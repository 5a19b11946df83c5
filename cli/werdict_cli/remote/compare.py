"""`werdict compare`, `gate`, `leaderboard` and `trend`."""

from typing import Any

import click

from werdict.model.formatting import counted, merged_warnings
from werdict_cli.command import command, json_option
from werdict_cli.flags import gate_flags, given
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.remote.jobs import period_options
from werdict_cli.terminal import err, print_json, print_table
from werdict_cli.views.figures import local_time, percent, rate_name, span
from werdict_cli.views.standings import show_comparison, show_gate, show_ranking
from werdict_cli.views.summary import warn

_FAILED_THE_GATE = 1
_signature_option = click.option("--signature", help="Only jobs under these rules, not the dataset's.")


@command("OLD_JOB NEW_JOB")
@click.argument("baseline")
@click.argument("candidate")
@timeout_option
@json_option
@url_option
def compare(baseline: str, candidate: str, timeout: float | None, as_json: bool) -> None:
    """Tell whether one job is really better than another."""
    comparison = connect().compare(baseline, candidate, timeout=timeout)
    if as_json:
        print_json(comparison)
    elif result := comparison["result"]:
        show_comparison(result)
        warn(result["warnings"])


@command(
    "JOB --max-error-rate 12%",
    "JOB --baseline OLD_JOB",
    "JOB --baseline OLD_JOB --max-regression 0.5%",
    late={"Rules": gate_flags},
)
@click.argument("job")
@click.option("--baseline", metavar="JOB", help="The job to compare with.")
@timeout_option
@json_option
@url_option
def gate(job: str, baseline: str | None, timeout: float | None, as_json: bool) -> None:
    """Pass or fail a job, for CI.

    Exits with 0 for a pass, 1 for a fail, and 2 if it could not judge. A limit is a fraction, such as 0.12,
    or a percentage, such as 12%.
    """
    from werdict.statistics.gate import parse_rules

    rules = parse_rules(given("rules")).model_dump()
    client = connect()
    judgement = client.gate(job, baseline=baseline, timeout=timeout, **rules)
    if judgement["comparison"] and not judgement["passed"]:
        # Raises if it broke down, which says nothing about the job.
        client.comparison(judgement["comparison"])
    if as_json:
        print_json(judgement)
    for check in judgement["checks"]:
        if check["rule"] == "comparable":
            raise click.ClickException(check["reason"])
    if not as_json:
        show_gate(judgement)
        for stand_in in judgement["derived"]:
            err(stand_in["notice"])
    if not judgement["passed"]:
        raise click.exceptions.Exit(_FAILED_THE_GATE)


@command("calls", "asr/calls@2 --json")
@click.argument("dataset")
@_signature_option
@timeout_option
@json_option
@url_option
def leaderboard(dataset: str, signature: str | None, timeout: float | None, as_json: bool) -> None:
    """Rank the systems that were scored on a dataset."""
    board = connect().leaderboard(dataset, signature=signature, timeout=timeout)
    if as_json:
        print_json(board)
        return
    rows = board["items"]
    if rows:
        several_teams = len({row["team"] for row in rows}) > 1
        names = [
            f"{row['team']}/" * several_teams + (row["system"] or row["name"] or row["job"]) for row in rows
        ]
        show_ranking(
            [{**row, "system": name} for row, name in zip(rows, names, strict=True)], board["signature"] or ""
        )
        warn(merged_warnings(zip(names, (row["warnings"] for row in rows), strict=True)))
    else:
        err(f"No job on {board['dataset']} is ranked. Submit one with --dataset and --system.")
    if derived := sum(bool(row["derived_from"]) for row in rows):
        err(f"Scored again on this version and under these rules: {counted(derived, 'run')}.")
    if board["pending"]:
        err(f"Still being scored: {counted(len(board['pending']), 'run')}.")
    warn(
        [
            f"{run['system'] or run['name'] or run['job']} is not ranked. {run['reason']}"
            for run in board["unranked"]
        ]
    )
    for other in board["signatures"]:
        if other["signature"] != board["signature"]:
            err(f"Also {counted(other['jobs'], 'job')} under --signature '{other['signature']}'", wrap=False)


@command("calls --system model-7")
@click.argument("dataset")
@click.option("--system", help="Every system unless given.")
@click.option("--team", help="This team's jobs.")
@click.option("--fill", is_flag=True, default=None, help="First score the runs from other versions or rules.")
@_signature_option
@period_options
@json_option
@url_option
def trend(dataset: str, as_json: bool, **filters: Any) -> None:
    """List the error rates on a dataset over time."""
    scores = list(connect().trend(dataset, **filters))
    if as_json:
        print_json(scores)
    elif not scores:
        err("There are no such jobs.")
    else:
        print_table(
            ["Submitted", "System", f">{rate_name(scores[0]['metrics'])}", "95% interval", "Job"],
            [
                [
                    local_time(one["created_at"]),
                    one["system"] or "",
                    percent(one["error_rate"]),
                    span(one["interval"]),
                    one["job"],
                ]
                for one in scores
            ],
        )

"""The history, and changing it."""

import sys
from typing import Any, get_args

import click

from werdict.model.formatting import metric_title
from werdict_cli.command import command, ids_option, json_option, limit_option, stacked
from werdict_cli.remote.connection import connect, url_option
from werdict_cli.remote.labels import label_options, take_labels
from werdict_cli.remote.results import show_job
from werdict_cli.terminal import Piece, Span, err, out, print_json, print_table
from werdict_cli.views.figures import local_time, percent
from werdict_client.arguments import Status
from werdict_client.shapes import Job

period_options = stacked(
    click.option("--since", metavar="TIME", help="From this date or time on. UTC unless it says."),
    click.option("--until", metavar="TIME", help="Before this date or time."),
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


@command("", "--dataset calls --sort error_rate", "--tag released --status succeeded --limit 1 --quiet")
@click.option("--system", help="This system's jobs.")
@click.option("--checkpoint", help="This checkpoint's jobs.")
@click.option(
    "--derived", is_flag=True, default=None, help="Also list the jobs that were rescored automatically."
)
@click.option("--dataset", metavar="NAME", help="Jobs on this dataset.")
@click.option("--tag", multiple=True, help="Jobs with this tag. May be repeated.")
@click.option("--status", type=click.Choice(get_args(Status)))
@click.option("--name", help="Words of the job's name, or their beginnings.")
@click.option("--team", help="This team's jobs.")
@click.option("--signature", help="Jobs that were scored under these rules.")
@period_options
@click.option("--sort", metavar="KEY", help="created_at or error_rate; after a -, the highest first.")
@limit_option(20)
@json_option
@ids_option
@url_option
def jobs(limit: int | None, as_json: bool, quiet: bool, **filters: Any) -> None:
    """List jobs, newest first."""
    found = list(connect().jobs(limit=limit, **filters))
    if as_json:
        print_json(found)
    elif quiet:
        for job in found:
            out(job["id"])
    elif not found:
        err("There are no such jobs.")
    else:
        several_teams = len({job["team"] for job in found}) > 1
        print_table(
            ["Job", "Submitted", ">Result", "Team", "System", "Dataset", "Name"],
            [_row(job, several_teams) for job in found],
        )


def _row(job: Job, with_team: bool) -> list[Piece]:
    outcome: Piece = Span(job["status"], "red" if job["status"] == "failed" else None)
    if result := job["result"]:
        outcome = f"{percent(result['metrics']['error_rate'])} {metric_title('error_rate', result)}"
    dataset = (job["dataset"] or "").removeprefix(f"{job['team']}/")
    team = job["team"] if with_team else ""
    return [
        job["id"],
        local_time(job["created_at"]),
        outcome,
        team,
        job["system"] or "",
        dataset,
        job["name"] or "",
    ]


def _show(job: Job, as_json: bool) -> None:
    (print_json if as_json else show_job)(job)


@command("JOB --system model-7 --tag released", 'JOB --name ""')
@click.argument("job")
@label_options
@json_option
@url_option
def edit(job: str, as_json: bool, **values: Any) -> None:
    """Change a job's labels.

    Each label that is given replaces the old one whole, and a blank one clears it.
    """
    if not (labels := take_labels(values)):
        raise click.UsageError("Give a label to change.")
    _show(connect().update(job, **labels), as_json)


@command("JOB", "JOB --undo", "$(werdict jobs --dataset calls --quiet)")
@click.argument("job_ids", nargs=-1, required=True, metavar="JOB...")
@click.option("--undo", is_flag=True, help="Make them the team's alone again.")
@json_option
@url_option
def share(job_ids: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Let every team read jobs."""
    client = connect()
    for place, job_id in enumerate(job_ids):
        if place and not as_json:
            out()
        _show(client.update(job_id, visibility="team" if undo else "organization"), as_json)


@command("JOB")
@click.argument("job")
@json_option
@url_option
def cancel(job: str, as_json: bool) -> None:
    """Cancel a job that has not ended."""
    _show(connect().cancel(job), as_json)


@command("JOB", "--yes $(werdict jobs --tag scratch --quiet)")
@click.argument("job_ids", nargs=-1, required=True, metavar="JOB...")
@yes_option
@url_option
def delete(job_ids: tuple[str, ...], yes: bool) -> None:
    """Delete jobs, with their text and comparisons."""
    client = connect()
    confirm(
        yes, "Delete this job for good?" if len(job_ids) == 1 else f"Delete {len(job_ids)} jobs for good?"
    )
    for job_id in job_ids:
        client.delete(job_id)
        err(f"Deleted {job_id}.")


def confirm(yes: bool, question: str) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError("This cannot be undone, and there is no terminal to ask on. Add --yes.")
    click.confirm(question, abort=True, err=True)

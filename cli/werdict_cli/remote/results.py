"""`werdict show`, `utterances` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import click

from werdict.model.formatting import counted_unit
from werdict_cli.command import command, json_option, limit_option, metric_option
from werdict_cli.flags import given, query_flags
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.remote.waiting import wait_for
from werdict_cli.terminal import err, out, print_fields, print_json
from werdict_cli.views.alignment import show_alignment
from werdict_cli.views.details import Details, Wanted, detail_options, show_details
from werdict_cli.views.figures import local_time
from werdict_cli.views.files import table_option, write_export
from werdict_cli.views.summary import show_summary, warn
from werdict_client.arguments import ExportFormat
from werdict_client.shapes import Job

if TYPE_CHECKING:
    # The views take the engine's names for the JSON that the client returns.
    from werdict.model.schemas.analysis import Slices
    from werdict.model.schemas.result import ResultDict, UtteranceDict
    from werdict_client import Client

# The longest list that the API gives.
_MOST_ERRORS = 10_000


@command("JOB", "JOB --errors --by speaker", "JOB --wait --json")
@click.argument("job")
@json_option
@detail_options
@click.option("--wait", is_flag=True, help="Wait for its end, and fail unless it succeeds.")
@timeout_option
@url_option
def show(job: str, as_json: bool, wait: bool, timeout: float | None, **details: Any) -> None:
    """Show a job and its result."""
    client, wanted = connect(), Wanted(**details)
    report(
        client,
        wait_for(client, job, timeout) if wait or wanted.anything else client.job(job),
        wanted,
        as_json,
    )


def report(client: "Client", job: Job, wanted: Wanted, as_json: bool) -> None:
    details: Details = {}
    if wanted.metric != "error_rate":
        details["chosen"] = client.interval(job["id"], wanted.metric)
    if wanted.align:
        query: dict[str, Any] = wanted.query(job["utterances"])
        details["utterances"] = cast(
            "list[UtteranceDict]", list(client.utterances(job["id"], limit=wanted.limit, **query))
        )
    if wanted.errors:
        details["error_analysis"] = client.errors(
            job["id"], limit=min(wanted.limit or _MOST_ERRORS, _MOST_ERRORS)
        )
    if wanted.by:
        slices = [
            client.slices(job["id"], key, metric=wanted.metric, limit=wanted.limit) for key in wanted.by
        ]
        details["slices"] = cast("list[Slices]", slices)
    if as_json:
        print_json({**job, "result": job["result"] and {**job["result"], **details}})
        return
    if job["result"]:
        show_summary(cast("ResultDict", job["result"]))
        out()
    show_job(job)
    if job["result"]:
        show_details(details, job["result"])
        warn(job["result"]["warnings"])


def show_job(job: Job) -> None:
    progress = f", {job['progress']:.0%} done" if job["status"] == "running" else ""
    shared = ", shared with the organization" if job["visibility"] == "organization" else ""
    error = job["error"]
    print_fields(
        [
            ("Job", job["id"]),
            ("Status", f"{job['status']}{progress}"),
            ("Cause", f"{error['detail']} {error['remedy']}" if error else None),
            ("Submitted", f"{local_time(job['created_at'])} by {job['team']}{shared}"),
            ("Name", job["name"]),
            ("System", job["system"]),
            ("Dataset", job["dataset"]),
            ("Tags", ", ".join(job["tags"])),
            ("Metadata", ", ".join(f"{key}={value}" for key, value in job["metadata"].items())),
            ("Rescored from", job["rescored_from"]),
        ]
    )


@command(
    "JOB --sort errors",
    "JOB --word fifteen --replaced-by fifty",
    "JOB --by speaker --value ana --limit 0 --json",
    late={"Filters": query_flags},
)
@click.argument("job")
@limit_option(20)
@json_option
@url_option
def utterances(job: str, limit: int | None, as_json: bool) -> None:
    """Show a job's utterances, aligned."""
    client = connect()
    unit = counted_unit(wait_for(client, job, None)["result"] or {})
    found = client.utterances(job, limit=limit, **given("query"))
    if as_json:
        print_json(list(found))
        return
    shown = 0
    for utterance in found:
        show_alignment(cast("UtteranceDict", utterance), unit)
        shown += 1
    if not shown:
        err("No utterance matches.")


@command(
    "JOB > utterances.csv",
    "JOB --output alignments.txt",
    "JOB --output report.html",
    "JOB --table slices --by accent",
)
@click.argument("job")
@click.option(
    "--format",
    type=click.Choice(get_args(ExportFormat)),
    help="The default is the output's extension, or else csv.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Write to this file, not to standard output.",
)
@table_option
@click.option("--by", metavar="KEY", help="For the table of slices. Every key unless given.")
@metric_option
@json_option
@url_option
def export(job: str, format: ExportFormat | None, output: str | None, as_json: bool, **table: Any) -> None:
    """Download a job's result as a file."""
    path = Path(output) if output and output != "-" else None
    ending = "json" if as_json else path.suffix[1:].lower() if path else ""
    if not format and ending and ending not in get_args(ExportFormat):
        raise click.UsageError(f"No format has the ending .{ending}. Name one with --format.")
    client = connect()
    wait_for(client, job, None)
    write_export(client.export(job, format or cast(ExportFormat, ending or "csv"), **table), path)

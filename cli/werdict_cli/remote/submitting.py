"""`werdict submit` and `rescore`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from werdict_cli.command import command, ids_option, json_option, stacked
from werdict_cli.flags import given, reading_flags, scoring_flags
from werdict_cli.inputs import (
    described_options,
    roles,
    take_described,
    text_option,
)
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.remote.labels import label_options, take_labels
from werdict_cli.remote.results import report
from werdict_cli.remote.waiting import wait_for
from werdict_cli.terminal import out, print_json
from werdict_cli.views.details import Wanted, detail_options
from werdict_cli.views.summary import warn
from werdict_client.shapes import Job

if TYPE_CHECKING:
    from werdict_client import Client

_job_options = stacked(
    click.option("--dataset", metavar="NAME", help="Stored references, as [TEAM/]NAME[@VERSION]."),
    label_options,
    click.option("--wait/--no-wait", default=True, help="With --no-wait, print the id and leave."),
    timeout_option,
    click.option(
        "--idempotency-key", metavar="TEXT", help="Run again with the same one, it makes no new job."
    ),
    json_option,
    ids_option,
    detail_options,
    url_option,
)


@command(
    "ref.txt hyp.txt --system model-7 --tag nightly",
    "hyp.txt --dataset calls --language en --quiet",
    "references/ hypotheses/ --no-wait",
    late={"Scoring": scoring_flags, "Reading": reading_flags},
)
@click.argument("arguments", nargs=-1, required=True, metavar="[REF] HYP", type=click.Path(readable=False))
@_job_options
@described_options
@text_option
def submit(arguments: tuple[str, ...], text: bool, **values: Any) -> None:
    """Score on the server, and keep the job.

    It takes what `werdict score` takes. With --dataset, give HYP alone.
    """
    sides: dict[str, Any] = {**roles(arguments, text, values["dataset"]), **take_described(values)}
    fields = _take_fields(values) | given("settings")
    client = connect()
    _follow(client, client.submit(**sides, **fields), **values)


@command(
    "JOB --normalizer standard",
    "JOB --dataset calls@3",
    late={
        "Scoring": partial(scoring_flags, negatable=True),
        "Reading": partial(reading_flags, "ignore_extra_hypotheses".__eq__),
    },
)
@click.argument("job")
@_job_options
def rescore(job: str, **values: Any) -> None:
    """Score a job's input again, as a new job.

    Options and labels that are not given stay as they were.
    """
    fields = _take_fields(values) | given("settings")
    client = connect()
    _follow(client, client.rescore(job, **fields), **values)


def _take_fields(values: dict[str, Any]) -> dict[str, Any]:
    named = {
        name: value for name in ("dataset", "idempotency_key") if (value := values.pop(name)) is not None
    }
    return {**take_labels(values), **named, "options": given("options")}


def _follow(
    client: "Client", job: Job, wait: bool, timeout: float | None, as_json: bool, quiet: bool, **details: Any
) -> None:
    if wait:
        job = wait_for(client, job["id"], timeout)
    if as_json and not wait:
        print_json(job)
    elif as_json or (wait and not quiet):
        report(client, job, Wanted(**details), as_json)
    else:
        out(job["id"])
        warn(job["result"]["warnings"] if job["result"] else ())

"""Waiting for a job, with a progress bar on a terminal."""

import sys
from typing import TYPE_CHECKING

import click

from werdict_cli.terminal import err
from werdict_client.shapes import Job

if TYPE_CHECKING:
    from werdict_client import Client


def wait_for(client: "Client", job_id: str, timeout: float | None) -> Job:
    try:
        return (
            _with_bar(client, job_id, timeout)
            if sys.stderr.isatty()
            else client.wait(job_id, timeout=timeout)
        )
    except KeyboardInterrupt:
        err(f"The job goes on. See `werdict show {job_id}`, or `werdict cancel {job_id}`.")
        raise


def _with_bar(client: "Client", job_id: str, timeout: float | None) -> Job:
    if (job := client.job(job_id))["status"] == "succeeded":
        return job
    with click.progressbar(range(100), label=job["id"], width=24, show_eta=False, file=sys.stderr) as bar:

        def show(job: Job) -> None:
            bar.label = f"{job['id']} {job['status']}"
            bar.update(int(100 * job["progress"]) - bar.pos)
            bar.render_progress()

        return client.wait(job_id, timeout=timeout, on_progress=show)

"""The options that label a job."""

import json
from typing import Any, get_args

import click

from werdict_cli.command import stacked
from werdict_client.arguments import Visibility

visibility_option = click.option(
    "--visibility", type=click.Choice(get_args(Visibility)), help="Who may read it."
)


def _metadata(_: click.Context, __: click.Parameter, entries: tuple[str, ...]) -> dict[str, Any] | None:
    metadata: dict[str, Any] = {}
    for entry in entries:
        key, equals, value = entry.partition("=")
        if entry.startswith("{"):
            try:
                metadata |= json.loads(entry)
            except ValueError as fault:
                raise click.BadParameter(f"It is not JSON: {fault}.") from None
        elif key and equals:
            # It stays text: a commit such as 1234e56 is no number.
            metadata[key] = value
        else:
            raise click.BadParameter("Write KEY=VALUE, or a JSON object.")
    return metadata if entries else None


label_options = stacked(
    click.option("--name", help="A name for the job."),
    click.option("--system", help="The recognizer. Leaderboards and trends go by it."),
    click.option("--checkpoint", help="Which state of the system, such as a training step."),
    click.option("--tag", "tags", multiple=True, help="A tag to find it by. May be repeated."),
    click.option(
        "--metadata",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_metadata,
        help="May be repeated, or be JSON.",
    ),
    visibility_option,
)


def take_labels(values: dict[str, Any]) -> dict[str, Any]:
    """Remove the labels from a command's values, and return those that were given. A blank one is cleared."""
    labels = {
        name: values.pop(name) for name in ("name", "system", "checkpoint", "tags", "metadata", "visibility")
    }
    given = {
        name: None if value == "" else value for name, value in labels.items() if value not in (None, ())
    }
    if "tags" in given:
        given["tags"] = [tag for listed in labels["tags"] for tag in listed.split(",") if tag]
    return given

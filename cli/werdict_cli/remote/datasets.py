"""`werdict datasets`."""

import json
import sys
from functools import partial
from typing import Any

import click

from werdict_cli.command import command, json_option
from werdict_cli.flags import given, reading_flags, scoring_flags
from werdict_cli.inputs import FILE, described_options
from werdict_cli.remote.connection import connect, listing_group, url_option
from werdict_cli.remote.corrections import changes, concerns_references, correct, review, suspects
from werdict_cli.remote.jobs import confirm, yes_option
from werdict_cli.remote.labels import visibility_option
from werdict_cli.terminal import err, out, print_fields, print_json, print_table
from werdict_cli.views.figures import local_time
from werdict_cli.views.summary import warn
from werdict_client.shapes import Dataset


@command("", name="list")
@json_option
@url_option
def list_datasets(as_json: bool) -> None:
    """List your team's datasets and those that are shared."""
    found = list(connect().datasets())
    if as_json:
        print_json(found)
    elif not found:
        err("There are no datasets. Store one with `werdict datasets create NAME REF`.")
    else:
        print_table(
            ["Dataset", ">Utterances", "Stored", "Visibility", "Description"],
            [
                [
                    one["id"],
                    f"{one['utterances']:,}",
                    local_time(one["created_at"]),
                    one["visibility"],
                    one["description"] or "",
                ]
                for one in found
            ],
        )


@command(
    "calls ref.txt --speakers utt2spk",
    'calls references/ --description "Names corrected"',
    late={"Reading": partial(reading_flags, concerns_references), "Rules": scoring_flags},
)
@click.argument("name")
@click.argument("reference", nargs=-1, required=True, type=FILE, metavar="REF...")
@described_options
@click.option("--description", help="A note on this version.")
@visibility_option
@click.option("--allow-fewer", is_flag=True, default=None, help="Take a version that drops many utterances.")
@click.option("--drop-labels", is_flag=True, default=None, help="Do not carry speakers and times over by id.")
@json_option
@url_option
def create(name: str, as_json: bool, **fields: Any) -> None:
    """Store references as a dataset, or as its next version."""
    made = connect().create_dataset(name, options=given("options"), **fields, **given("settings"))
    _show(made, as_json)
    for notice in () if as_json else made.get("notices", ()):
        err(notice)


@command("calls --language de --keep-case", "calls --clear", late={"Rules": scoring_flags})
@click.argument("dataset")
@click.option("--clear", is_flag=True, help="Remove its rules.")
@json_option
@url_option
def rules(dataset: str, clear: bool, as_json: bool) -> None:
    """Set the rules that jobs on a dataset take, and that its leaderboards go by.

    They replace the old ones whole: an option that is not given goes back to its default.
    """
    if clear == bool(options := given("options")):
        raise click.UsageError("Give the rules, or --clear.")
    _show(connect().set_rules(dataset, options), as_json)


@command("calls", "asr/calls@2 --json")
@click.argument("dataset")
@json_option
@url_option
def show(dataset: str, as_json: bool) -> None:
    """Show a dataset and its versions."""
    _show(connect().dataset(dataset), as_json)


@command("calls", "calls --undo")
@click.argument("dataset")
@click.option("--undo", is_flag=True, help="Make it, and every job on it, private again.")
@yes_option
@json_option
@url_option
def share(dataset: str, undo: bool, yes: bool, as_json: bool) -> None:
    """Let every team read all versions of a dataset, and score against it."""
    err(
        "Other teams can no longer read it or score on it, and every job on it turns private. "
        "They keep the jobs that they submitted."
        if undo
        else "Sharing covers all of its versions, now and later, with its rules and the notes on corrections."
    )
    if sys.stdin.isatty():
        confirm(yes, "Go on?")
    _show(connect().share_dataset(dataset, "team" if undo else "organization"), as_json)


@command("calls@1", "calls --yes")
@click.argument("dataset")
@yes_option
@url_option
def delete(dataset: str, yes: bool) -> None:
    """Delete a dataset, or one version, if none of your jobs uses it."""
    client = connect()
    confirm(yes, f"Delete {dataset!r}{'' if '@' in dataset else ', with every version,'} for good?")
    client.delete_dataset(dataset)
    err(f"Deleted {dataset}.")


datasets = listing_group(
    "datasets",
    "List, store, correct, share and delete sets of references.\n\n"
    "With no command, it lists them. A dataset is named as [TEAM/]NAME[@VERSION].",
    list_datasets,
    create,
    show,
    rules,
    suspects,
    review,
    correct,
    changes,
    share,
    delete,
)


def _rules(dataset: Dataset) -> str:
    if not dataset["has_rules"]:
        return "none set"
    listed = [
        f"{name} {json.dumps(value, ensure_ascii=False)}"
        for name, value in dataset["options"].items()
        if value
    ]
    return ", ".join([*listed, *dataset["omitted_options"]])


def _show(dataset: Dataset, as_json: bool) -> None:
    if as_json:
        print_json(dataset)
        return
    read = ", ".join(f"{one['role']} as {one['format']}" for one in dataset["inputs"])
    print_fields(
        [
            ("Dataset", dataset["id"]),
            ("Visibility", dataset["visibility"]),
            ("Read", read),
            ("Rules", _rules(dataset)),
        ]
    )
    out()
    print_table(
        [">Version", ">Utterances", "Stored", "Description"],
        [
            [
                str(one["version"]),
                f"{one['utterances']:,}",
                local_time(one["created_at"]),
                one["description"] or "",
            ]
            for one in dataset["versions"]
        ],
    )
    warn(dataset["warnings"])

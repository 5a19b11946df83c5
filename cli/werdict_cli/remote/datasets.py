"""`werdict datasets`."""

from functools import partial
from typing import Any

import click

from werdict_cli.command import command, json_option
from werdict_cli.flags import given, reading_flags
from werdict_cli.inputs import FILE, labels_option, speakers_option
from werdict_cli.remote.connection import connect, url_option
from werdict_cli.remote.jobs import confirm, yes_option
from werdict_cli.remote.labels import visibility_option
from werdict_cli.terminal import err, out, print_fields, print_json, print_table
from werdict_cli.views.figures import local_time
from werdict_cli.views.summary import warn
from werdict_client.shapes import Dataset


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@json_option
@url_option
@click.pass_context
def datasets(context: click.Context, as_json: bool) -> None:
    """List, store, share and delete sets of references.

    With no command, it lists them. A dataset is named as [TEAM/]NAME[@VERSION].
    """
    if not context.invoked_subcommand:
        context.invoke(list_datasets, as_json=as_json)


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


def _concerns_references(setting: str) -> bool:
    return "hypothes" not in setting and "pair" not in setting and "ignore" not in setting


@command(
    "calls ref.txt --speakers utt2spk",
    'calls references/ --description "Names corrected"',
    late={"Reading": partial(reading_flags, _concerns_references)},
)
@click.argument("name")
@click.argument("reference", nargs=-1, required=True, type=FILE, metavar="REF...")
@speakers_option
@labels_option
@click.option("--description", help="A note on this version.")
@visibility_option
@json_option
@url_option
def create(name: str, as_json: bool, **fields: Any) -> None:
    """Store references as a dataset, or as its next version."""
    _show(connect().create_dataset(name, **fields, **given("settings")), as_json)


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
@json_option
@url_option
def share(dataset: str, undo: bool, as_json: bool) -> None:
    """Let every team read a dataset and score against it."""
    _show(connect().share_dataset(dataset, "team" if undo else "organization"), as_json)


@command("calls@1", "calls --yes")
@click.argument("dataset")
@yes_option
@url_option
def delete(dataset: str, yes: bool) -> None:
    """Delete a dataset, or one version, if no job uses it."""
    client = connect()
    confirm(yes, f"Delete {dataset!r}{'' if '@' in dataset else ', with every version,'} for good?")
    client.delete_dataset(dataset)
    err(f"Deleted {dataset}.")


for _command in (list_datasets, create, show, share, delete):
    datasets.add_command(_command)


def _show(dataset: Dataset, as_json: bool) -> None:
    if as_json:
        print_json(dataset)
        return
    read = ", ".join(f"{one['role']} as {one['format']}" for one in dataset["inputs"])
    print_fields([("Dataset", dataset["id"]), ("Visibility", dataset["visibility"]), ("Read", read)])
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

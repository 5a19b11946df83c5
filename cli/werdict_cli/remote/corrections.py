"""`werdict datasets suspects`, `correct` and `changes`."""

from functools import partial
from pathlib import Path

import click

from werdict.model.formatting import counted
from werdict_cli.command import command, json_option, limit_option
from werdict_cli.flags import given, reading_flags
from werdict_cli.inputs import FILE
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.terminal import Span, err, out, print_json

# Characters that are shown on each side of a change.
_CONTEXT = 50


def concerns_references(setting: str) -> bool:
    return "hypothes" not in setting and "pair" not in setting and "ignore" not in setting


def _print_change(before: str, after: str) -> None:
    """Print the words that differ as `git diff --word-diff` does, with a little text around them."""
    from rapidfuzz.distance import Indel

    old, new = before.split(), after.split()
    pieces: list[Span] = []
    done_old = done_new = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if removed := " ".join(old[done_old : block.a]):
            pieces.append(Span(f"[-{removed}-]", "red"))
        if added := " ".join(new[done_new : block.b]):
            pieces.append(Span(f"{{+{added}+}}", "green"))
        done_old, done_new = block.a + block.size, block.b + block.size
        same = " ".join(old[block.a : done_old])
        if len(same) > 2 * _CONTEXT:
            same = f"{same[:_CONTEXT] if pieces else ''}…{same[-_CONTEXT:] if done_old < len(old) else ''}"
        pieces += [Span(same)] if same else []
    out(" ", *(part for piece in pieces for part in (" ", piece)), wrap=True)


@command("calls", "asr/calls@2 --limit 0 --json")
@click.argument("dataset")
@limit_option(20)
@timeout_option
@json_option
@url_option
def suspects(dataset: str, limit: int | None, timeout: float | None, as_json: bool) -> None:
    """List likely faults in the references, where several systems agree against them."""
    found = list(connect().suspects(dataset, limit=limit, timeout=timeout))
    if as_json:
        print_json(found)
        return
    if not found:
        err("There are no suspects. Finding one takes at least two systems that were scored on the dataset.")
    for suspect in found:
        out(Span(suspect["id"], bold=True), Span(f"  {', '.join(suspect['systems'])}", dim=True))
        _print_change(suspect["reference"], suspect["suggestion"])


@command(
    'calls corrected.txt --note "Heard again"',
    "calls@2 corrected.csv",
    late={"Reading": partial(reading_flags, concerns_references)},
)
@click.argument("dataset")
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@click.option("--note", help="Why, for each of these corrections.")
@click.option("--description", help="A note on the new version.")
@json_option
@url_option
def correct(
    dataset: str, files: tuple[Path, ...], note: str | None, description: str | None, as_json: bool
) -> None:
    """Make the next version from a few corrected references, and keep all else.

    Each text in the files replaces that of the utterance with its id.
    """
    made = connect().correct_dataset(
        dataset, files=files, note=note, description=description, **given("settings")
    )
    if as_json:
        print_json(made)
        return
    out(made["id"])
    for notice in made.get("notices", ()):
        err(notice)


@command("calls", "calls@3 --since 1")
@click.argument("dataset")
@click.option("--since", type=click.IntRange(1), metavar="VERSION", help="The version before unless given.")
@limit_option(100)
@json_option
@url_option
def changes(dataset: str, since: int | None, limit: int | None, as_json: bool) -> None:
    """Show what changed between two versions, by whom and why."""
    found = list(connect().changes(dataset, since=since, limit=limit))
    if as_json:
        print_json(found)
        return
    for change in found:
        labels = f"  changed: {', '.join(change['labels'])}" if change["labels"] else ""
        out(Span(change["id"], bold=True), Span(labels, dim=True))
        _print_change(change["before"] or "", change["after"] or "")
        for note in change["notes"]:
            out(
                Span(
                    f"  {note['by']}, in version {note['version']}"
                    + (f": {note['note']}" if note["note"] else ""),
                    dim=True,
                )
            )
    err(f"{counted(len(found), 'changed utterance')}.")

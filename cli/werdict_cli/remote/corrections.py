"""`werdict datasets suspects`, `review`, `correct` and `changes`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from werdict.model.formatting import counted
from werdict_cli.command import command, json_option, limit_option
from werdict_cli.flags import given, reading_flags
from werdict_cli.inputs import FILE
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.terminal import Span, err, out, print_json

if TYPE_CHECKING:
    from werdict_client.shapes import StoredVersion

_Placed = TypeVar("_Placed", bound=Mapping[str, Any])
_MARKS = {"same": ("{}", None), "removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}


def concerns_references(setting: str) -> bool:
    return "hypothes" not in setting and "pair" not in setting and "ignore" not in setting


def _print_change(before: str, after: str) -> None:
    """Print the words that differ as `git diff --word-diff` does, with a little text around them."""
    from werdict.text.changes import marked_changes

    pieces = marked_changes(" ".join(before.split()), " ".join(after.split()))
    out("  ", *(Span(_MARKS[kind][0].format(text), _MARKS[kind][1]) for kind, text in pieces), wrap=True)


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
        notes = [
            ", ".join(suspect["systems"]),
            suspect["place"],
            *(["accepted"] if suspect["review"] else []),
        ]
        out(Span(suspect["id"], bold=True), Span(f"  {'  '.join(notes)}", dim=True))
        _print_change(suspect["reference"], suspect["suggestion"])


@command('calls --accept PLACE --dismiss PLACE --note "Heard again"', "calls --publish", "calls")
@click.argument("dataset")
@click.option("--accept", multiple=True, metavar="PLACE", help="Accept this suspect's suggestion.")
@click.option("--dismiss", multiple=True, metavar="PLACE", help="The reference is right here.")
@click.option("--undo", multiple=True, metavar="PLACE", help="Take back the decision on this place.")
@click.option("--note", help="Why, for each of these decisions.")
@click.option("--publish", is_flag=True, help="Then make the next version from every accepted change.")
@click.option("--description", help="A note on the new version.")
@json_option
@url_option
def review(
    dataset: str,
    accept: tuple[str, ...],
    dismiss: tuple[str, ...],
    undo: tuple[str, ...],
    note: str | None,
    publish: bool,
    description: str | None,
    as_json: bool,
) -> None:
    """Accept or dismiss suspects, and list your team's decisions.

    A PLACE is the code that `werdict datasets suspects` prints beside a suspect. Each option that takes one
    may be repeated.
    """
    if set(accept) & set(dismiss):
        raise click.UsageError("A place cannot be both accepted and dismissed.")
    client = connect()
    for decided in _at_places(client.reviews(dataset), undo, "decision"):
        client.undo_review(dataset, decided["id"])
    if accept or dismiss:
        for suspect in _at_places(client.suspects(dataset), accept + dismiss, "suspect"):
            (client.accept if suspect["place"] in accept else client.dismiss)(suspect, note=note)
    if publish:
        _show_version(client.publish_reviews(dataset, description=description), as_json)
        return
    decisions = list(client.reviews(dataset))
    if as_json:
        print_json(decisions)
        return
    for one in decisions:
        why = f": {one['note']}" if one["note"] else ""
        about = f"  {one['place']}  {one['decision']} by {one['by']}{why}"
        out(Span(one["utterance"], bold=True), Span(about, dim=True))
        if one["after"] is not None:
            _print_change(one["before"] or "", one["after"])
    accepted = sum(one["decision"] == "accepted" for one in decisions)
    err(f"{counted(accepted, 'accepted change')}.{' --publish makes the next version.' * bool(accepted)}")


def _at_places(items: Iterable[_Placed], places: Sequence[str], noun: str) -> list[_Placed]:
    """Return the item at each place, reading no further than the last. An unknown place is an error."""
    lacking, found, rest = set(places), [], iter(items)
    while lacking:
        if (item := next(rest, None)) is None:
            raise click.ClickException(f"There is no {noun} at the place {min(lacking)!r}.")
        if item["place"] in lacking:
            lacking.remove(item["place"])
            found.append(item)
    return found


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
    _show_version(made, as_json)


def _show_version(made: "StoredVersion", as_json: bool) -> None:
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

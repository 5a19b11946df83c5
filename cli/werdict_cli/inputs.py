"""Whether an argument names a file or is itself the text."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from werdict_cli.command import stacked
from werdict_cli.terminal import Span, err
from werdict_client.bodies import Text
from werdict_client.files import File, looks_like_a_path

FILE = click.Path(exists=True, path_type=Path)
text_option = click.option(
    "--text", is_flag=True, help="The arguments are transcripts, whatever they look like."
)
described_options = stacked(
    click.option("--speakers", type=FILE, help="Each utterance's speaker, as in Kaldi's utt2spk."),
    click.option(
        "--labels", type=FILE, help="A table of metadata to slice by, with a row for each id or recording."
    ),
    click.option("--entities", type=FILE, help="The wer_tag.json of an .nlp reference, or a folder of them."),
)
# One word with these in it is hardly something that was said.
_NAME = re.compile(r"(?i)^(refs?|hyps?|reference|hypothes[ie]s)s?$|^(?=[!-~]+$)(?=.*[a-z]).*[\d_*/\\]")


def take_described(values: dict[str, Any]) -> dict[str, File]:
    """Take the files that describe the utterances out of a command's values, and return those given."""
    return {role: file for role in ("speakers", "labels", "entities") if (file := values.pop(role))}


def may_name_a_file(argument: str) -> bool:
    if looks_like_a_path(argument) or _NAME.match(argument):
        return True
    from difflib import get_close_matches

    near = (name.lower() for name in os.listdir() if abs(len(name) - len(argument)) < 8)
    names = [stem for name in near for stem in (name, name.rpartition(".")[0]) if stem]
    return bool(get_close_matches(argument.lower(), names, 1, 0.8))


def files_or_texts(arguments: Sequence[str], text: bool) -> Sequence[File] | Sequence[str]:
    """Return the arguments as all files or all texts, so that a mistyped name is not scored."""
    if text:
        return list(map(Text, arguments))
    if arguments.count("-") > 1:
        raise click.UsageError("Only one argument can be read from standard input.")
    absent = [argument for argument in arguments if argument != "-" and not os.path.exists(argument)]
    if not absent:
        return [sys.stdin.buffer if argument == "-" else Path(argument) for argument in arguments]
    doubtful = absent if len(absent) < len(arguments) else list(filter(may_name_a_file, absent))
    if doubtful:
        raise click.ClickException(
            f"There is no file or folder {doubtful[0][:200]!r}. To score the arguments as text, add --text."
        )
    if all(len(argument.split()) == 1 and argument.isascii() for argument in arguments):
        err(Span("Warning: ", "yellow"), "No files have these names, so the words themselves are scored.")
    return arguments


def roles(arguments: Sequence[str], text: bool, dataset: str | None = None) -> dict[str, File | str]:
    """Return one side, both sides, or a table that holds both, under their names in the API."""
    names = ["hypothesis"] if dataset else ["pairs"] if len(arguments) == 1 else ["reference", "hypothesis"]
    if len(arguments) != len(names):
        raise click.UsageError(
            "With --dataset, give HYP alone."
            if dataset
            else "Give one REF and one HYP. Either may be a folder."
        )
    if names == ["pairs"] and (text or not (arguments[0] == "-" or os.path.exists(arguments[0]))):
        raise click.UsageError(
            f"There is no file {arguments[0][:200]!r}. Give REF and HYP, or one table of both."
        )
    return dict(zip(names, files_or_texts(arguments, text), strict=True))

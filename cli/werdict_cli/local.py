"""Scoring a command's arguments in this process, for `score`, and for `compare` and `gate` on files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from werdict_cli.flags import given
from werdict_cli.inputs import files_or_texts
from werdict_cli.startup import compiling_ahead, explaining_compilation
from werdict_client.files import File, looks_like_a_path

if TYPE_CHECKING:
    from werdict.results.result import Result


def score_each(
    arguments: Sequence[str], sides: Sequence[Any], described: Mapping[str, File], metrics: Iterable[str]
) -> tuple[list[str], list["Result"]]:
    """Return each system's name and result, with these metrics. The sides are all texts or all files."""
    from werdict import formats
    from werdict.api.files import read_files
    from werdict.model.metric_specs import with_metric
    from werdict.model.options import parse_options

    asked = given("options")
    for metric in metrics:
        if extra_metrics := with_metric(asked.get("extra_metrics", ()), metric):
            asked["extra_metrics"] = extra_metrics
    options, settings = parse_options(asked), formats.parse_settings(given("settings"))
    if isinstance(sides[0], str):
        systems = [
            (name, formats.read_pair(sides[0], name, settings=settings, options=options))
            for name in sides[1:]
        ]
    else:
        systems = read_files([*zip(arguments, sides, strict=True)], described, settings, options)

    # Only now, so that a fault in the input is reported without waiting for numba.
    from werdict.scoring import score_corpus
    from werdict.scoring.threads import thread_count

    shares_compiling = options.restyles and thread_count() > 1
    with explaining_compilation(), compiling_ahead() if shares_compiling else nullcontext():
        return [name for name, _ in systems], [
            score_corpus(corpus, options, provenance, reporting=True) for _, (corpus, provenance) in systems
        ]


def score_last(
    arguments: Sequence[str], count: int, described: Mapping[str, File], metrics: Iterable[str]
) -> tuple[list[str], list["Result"]]:
    """Score the last `count` files as one system each, against the file before or their own references."""
    for argument in arguments:
        if argument != "-" and not os.path.exists(argument):
            raise click.ClickException(f"There is no file or folder {argument[:200]!r}.")
    names, results = score_each(arguments, files_or_texts(arguments, False), described, metrics)
    # A reference that has hypotheses of its own is read as a system too, and comes first.
    if len(results) not in (count, len(arguments)):
        raise click.UsageError("Give the references, and for each system a file that holds its output alone.")
    return short_names(names[-count:]), results[-count:]


def are_files(arguments: Sequence[str], described: Mapping[str, File]) -> bool:
    """Tell files from the ids of jobs, and refuse the options that only files can take."""
    if any(
        argument == "-" or os.path.exists(argument) or looks_like_a_path(argument) for argument in arguments
    ):
        return True
    if unused := [*given("options"), *given("settings"), *described]:
        flag = "--" + unused[0].replace("_", "-")
        raise click.UsageError(f"{flag} goes with files. A job keeps the options that it was scored with.")
    return False


def short_names(names: Sequence[str]) -> list[str]:
    """Return files' names without the folder that they share, so that a table fits."""
    if len({Path(name).parent for name in names}) == 1 and all(map(os.path.exists, names)):
        return [Path(name).name or name for name in names]
    return list(names)

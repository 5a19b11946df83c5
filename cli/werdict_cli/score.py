"""`werdict score`: the engine in this process."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from werdict.model.formatting import merged_warnings
from werdict_cli.command import command, json_option
from werdict_cli.flags import given, reading_flags, scoring_flags
from werdict_cli.inputs import files_or_texts, labels_option, roles, speakers_option, text_option
from werdict_cli.startup import explaining_compilation, load_numba, short_process
from werdict_cli.terminal import heading, print_json
from werdict_cli.views.details import Details, Wanted, detail_options, show_details
from werdict_cli.views.files import write_export
from werdict_cli.views.standings import show_ranking
from werdict_cli.views.summary import show_summary, warn
from werdict_client.arguments import ExportFormat
from werdict_client.files import File

if TYPE_CHECKING:
    from werdict.results.result import Result

_ONE_EXPORT = "--export takes one hypothesis, and no other kind of output."


@command(
    '"the cat sat on the mat" "the cat sat on a mat"',
    "ref.txt hyp.txt --normalizer english --errors --align",
    "references/ vendor-a/ vendor-b/ vendor-c/",
    "pairs.csv --by accent --json",
    "references/ vendor-a/ --labels calls.csv --by sector",
    late={"Scoring": scoring_flags, "Reading": reading_flags},
)
@click.argument("arguments", nargs=-1, required=True, metavar="REF HYP...", type=click.Path(readable=False))
@json_option
@detail_options
@click.option("--export", type=click.Choice(get_args(ExportFormat)), help="Print this file, not a summary.")
@speakers_option
@labels_option
@text_option
def score(
    arguments: tuple[str, ...],
    as_json: bool,
    export: ExportFormat | None,
    speakers: Path | None,
    labels: Path | None,
    text: bool,
    **details: Any,
) -> None:
    """Score files, folders or two texts, with no server.

    Several hypotheses give a ranking. One argument alone is a table with both sides, and - is standard input.
    Several such tables are several systems.
    """
    wanted = Wanted(**details)
    if export and (as_json or wanted.anything or len(arguments) > 2):
        raise click.UsageError(_ONE_EXPORT)
    if len(arguments) > 2:
        _refuse_expanded_folders(arguments)
    sides = files_or_texts(arguments, text) if len(arguments) > 1 else [*roles(arguments, text).values()]
    described = {role: file for role, file in {"speakers": speakers, "labels": labels}.items() if file}
    is_text = isinstance(sides[0], str)
    if is_text and described:
        raise click.UsageError(f"--{next(iter(described))} goes with files, not with texts.")
    with short_process():
        names, results = _score_each(arguments, sides, described)
        if export and len(results) > 1:
            raise click.UsageError(_ONE_EXPORT)
        if export:
            from werdict.exports import export as exported

            write_export(exported(results[0], export).chunks, None)
        elif len(results) > 1:
            _report_ranking(names, results, wanted, as_json)
        else:
            _report(results[0], wanted._replace(align=True) if is_text and not as_json else wanted, as_json)


def _refuse_expanded_folders(arguments: Sequence[str]) -> None:
    """`ref/* hyp/*` would rank all the other files against the first."""
    first, *others = paths = list(map(Path, arguments))
    own = [path for path in paths if path.parent == first.parent]
    stems = {path.stem for path in own} & {path.stem for path in others if path not in own}
    if len(stems) > 1 and first.is_file():
        raise click.UsageError("These look like the files of several folders. Give the folders themselves.")


def _score_each(
    arguments: Sequence[str], sides: Sequence[Any], described: Mapping[str, File]
) -> tuple[list[str], list["Result"]]:
    """Return each system's name and result. The sides are all texts or all files."""
    from werdict import formats
    from werdict.api.files import read_files
    from werdict.model.options import parse_options

    options, settings = parse_options(given("options")), formats.parse_settings(given("settings"))
    if isinstance(sides[0], str):
        systems = [
            (name, formats.read_pair(sides[0], name, settings=settings, options=options))
            for name in sides[1:]
        ]
    else:
        systems = read_files([*zip(arguments, sides, strict=True)], described, settings, options)

    # Only now, so that a fault in the input is reported without waiting for numba.
    load_numba()
    from werdict.scoring import score_corpus

    with explaining_compilation():
        return [name for name, _ in systems], [
            score_corpus(corpus, options, provenance) for _, (corpus, provenance) in systems
        ]


def _details(result: "Result", wanted: Wanted) -> Details:
    from werdict.analysis.query import UtteranceQuery

    details: Details = {}
    if wanted.align:
        rows = result.select(UtteranceQuery.model_validate(wanted.query(len(result.utterances))))
        details["utterances"] = [result.utterances[row].to_dict() for row in rows[: wanted.limit].tolist()]
    if wanted.errors:
        details["error_analysis"] = result.error_analysis(wanted.limit)
    if wanted.by:
        details["slices"] = [result.slices(key, limit=wanted.limit) for key in wanted.by]
    return details


def _report(result: "Result", wanted: Wanted, as_json: bool) -> None:
    summary, details = result.to_dict(), _details(result, wanted)
    if as_json:
        print_json({**summary, **details})
        return
    show_summary(summary, result.options.unit)
    show_details(details, result.options.unit)
    warn(summary["warnings"])


def _report_ranking(names: Sequence[str], results: Sequence["Result"], wanted: Wanted, as_json: bool) -> None:
    from werdict.statistics.ranking import rank

    ranked = sorted(
        zip(names, results, rank(results), strict=True), key=lambda row: row[2]["rank"] or len(names)
    )
    rows: list[dict[str, Any]] = [
        {"system": name, **standing, "result": {**result.to_dict(), **_details(result, wanted)}}
        for name, result, standing in ranked
    ]
    if as_json:
        print_json(rows)
        return
    unit = results[0].options.unit
    # Without the folder that they share, so that the table fits.
    if len({Path(name).parent for name in names}) == 1 and all(map(os.path.exists, names)):
        rows = [row | {"system": Path(row["system"]).name} for row in rows]
    show_ranking([row | row["result"] for row in rows], results[0].signature)
    for row in rows if wanted.anything else ():
        heading(f"== {row['system']} ==")
        show_details(row["result"], unit)
    warn(merged_warnings((row["system"], row["result"]["warnings"]) for row in rows))

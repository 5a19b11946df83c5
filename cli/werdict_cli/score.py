"""`werdict score`: the engine in this process."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from werdict.model.formatting import merged_warnings
from werdict_cli.command import command, json_option
from werdict_cli.flags import reading_flags, scoring_flags
from werdict_cli.inputs import described_options, files_or_texts, roles, take_described, text_option
from werdict_cli.local import score_each, short_names
from werdict_cli.startup import short_process
from werdict_cli.terminal import heading, print_json
from werdict_cli.views.details import Details, Wanted, detail_options, show_details
from werdict_cli.views.files import table_option, write_export
from werdict_cli.views.standings import show_ranking
from werdict_cli.views.summary import show_summary, warn
from werdict_client.arguments import ExportFormat

if TYPE_CHECKING:
    from werdict.exports.files import Export
    from werdict.results.result import Result

_Row = dict[str, Any]


@command(
    '"the cat sat on the mat" "the cat sat on a mat"',
    "ref.txt hyp.txt --normalizer english --errors --align",
    "references/ vendor-a/ vendor-b/ vendor-c/",
    "ref.txt a.txt b.txt --system A --system B --export html",
    "pairs.csv --by accent --json",
    "references/ vendor-a/ --labels calls.csv --by sector",
    late={"Scoring": scoring_flags, "Reading": reading_flags},
)
@click.argument("arguments", nargs=-1, required=True, metavar="REF HYP...", type=click.Path(readable=False))
@json_option
@detail_options
@click.option(
    "--export", type=click.Choice(get_args(ExportFormat)), help="Print a report or export, not a summary."
)
@table_option
@click.option(
    "--system", "systems", multiple=True, metavar="NAME", help="A name for each hypothesis, in order."
)
@described_options
@text_option
def score(
    arguments: tuple[str, ...],
    as_json: bool,
    export: ExportFormat | None,
    table: str | None,
    systems: tuple[str, ...],
    text: bool,
    **details: Any,
) -> None:
    """Score files, folders or two texts, with no server.

    Several hypotheses give a ranking. One argument alone is a table with both sides, and - is standard input.
    Several such tables are several systems.
    """
    described, wanted = take_described(details), Wanted(**details)
    export = export or ("csv" if table else None)
    beside_table = wanted._replace(by=wanted.by[1:]) if table == "slices" else wanted
    if export and (as_json or beside_table.anything or (table and export != "csv")):
        raise click.UsageError("--export takes no other kind of output, and --table only csv.")
    if len(arguments) > 2:
        _refuse_expanded_folders(arguments)
    sides = files_or_texts(arguments, text) if len(arguments) > 1 else [*roles(arguments, text).values()]
    is_text = isinstance(sides[0], str)
    if is_text and described:
        raise click.UsageError(f"--{next(iter(described))} goes with files, not with texts.")
    with short_process():
        names, results = score_each(arguments, sides, described, [wanted.metric])
        if systems and len(set(systems)) != len(results):
            raise click.UsageError(
                f"Give --system once for each of the {len(results)} systems, with distinct names."
            )
        names = list(systems) or (names if as_json else short_names(names))
        if export and len(results) == 1:
            write_export(_export(names[0], results[0], export, table, wanted).chunks, None)
        elif export and (table or export not in ("csv", "html")):
            raise click.UsageError("With several hypotheses, --export takes csv or html, for their ranking.")
        elif export:
            write_export(_export_ranking(names, results, export, wanted.metric).chunks, None)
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


def _details(result: "Result", wanted: Wanted) -> Details:
    from werdict.analysis.query import UtteranceQuery

    details: Details = {}
    if wanted.align:
        rows = result.select(UtteranceQuery.model_validate(wanted.query(len(result.utterances))))
        details["utterances"] = [result.utterances[row].to_dict() for row in rows[: wanted.limit].tolist()]
    if wanted.errors:
        details["error_analysis"] = result.error_analysis(wanted.limit)
    if wanted.by:
        details["slices"] = [
            result.slices(key, limit=wanted.limit, metric=wanted.metric) for key in wanted.by
        ]
    return details


def _report(result: "Result", wanted: Wanted, as_json: bool) -> None:
    summary, details = result.to_dict(), _details(result, wanted)
    if wanted.metric != "error_rate":
        from werdict.results.result import metric_estimate

        details["chosen"] = metric_estimate(result, wanted.metric)
    if as_json:
        print_json({**summary, **details})
        return
    show_summary(summary)
    show_details(details, summary)
    warn(summary["warnings"])


def _export(name: str, result: "Result", format: ExportFormat, table: str | None, wanted: Wanted) -> "Export":
    if table:
        from werdict.exports.records import export_table

        return export_table(result, table, by=wanted.by[0] if wanted.by else None, metric=wanted.metric)
    if format == "html":
        from werdict_service.web.reports import local_report

        return local_report([name], [result], wanted.metric)
    from werdict.exports import export

    return export(result, format)


def _ranked(names: Sequence[str], results: Sequence["Result"], metric: str) -> list[tuple["Result", _Row]]:
    """Return each result with its row of a leaderboard, best first."""
    from werdict.statistics.ranking import rank

    rows = [
        (
            result,
            {
                "system": name,
                **standing,
                **result.estimate(metric),
                "rtfx": result.speed and result.speed["rtfx"],
            },
        )
        for name, result, standing in zip(names, results, rank(results, metric), strict=True)
    ]
    return sorted(rows, key=lambda row: row[1]["rank"] or len(names))


def _export_ranking(
    names: Sequence[str], results: Sequence["Result"], format: ExportFormat, metric: str
) -> "Export":
    ranked = _ranked(names, results, metric)
    rows = [
        row
        | {
            "metrics": result.metrics.to_dict(),
            "coverage": result.to_dict()["coverage"],
            "warnings": result.warnings,
        }
        for result, row in ranked
    ]
    if format == "csv":
        from werdict.exports.records import export_records

        return export_records(rows, "ranking")
    from werdict_service.web.reports import local_ranking_report

    return local_ranking_report(rows, ranked[0][0], metric)


def _report_ranking(names: Sequence[str], results: Sequence["Result"], wanted: Wanted, as_json: bool) -> None:
    rows: list[_Row] = [
        row | {"result": {**result.to_dict(), **_details(result, wanted)}}
        for result, row in _ranked(names, results, wanted.metric)
    ]
    if as_json:
        print_json(rows)
        return
    show_ranking([row["result"] | row for row in rows], results[0].signature, wanted.metric)
    for row in rows if wanted.anything else ():
        heading(f"== {row['system']} ==")
        show_details(row["result"], row["result"])
    warn(merged_warnings((row["system"], row["result"]["warnings"]) for row in rows))

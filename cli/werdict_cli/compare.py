"""`werdict compare`, on a server's jobs or on files."""

from collections.abc import Mapping
from typing import Any

import click

from werdict_cli.command import command, json_option, metric_option
from werdict_cli.flags import reading_flags, scoring_flags
from werdict_cli.inputs import described_options, take_described
from werdict_cli.local import are_files, score_last
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.startup import short_process
from werdict_cli.terminal import print_json
from werdict_cli.views.files import report_option, write_export
from werdict_cli.views.standings import show_comparison
from werdict_cli.views.summary import warn
from werdict_client.arguments import ReportFormat


@command(
    "OLD_JOB NEW_JOB",
    "OLD_JOB NEW_JOB --metric cer --export html > report.html",
    "ref.txt old.txt new.txt --speakers utt2spk",
    late={"Scoring files": scoring_flags, "Reading files": reading_flags},
)
@click.argument(
    "arguments", nargs=-1, required=True, metavar="[REF] OLD NEW", type=click.Path(readable=False)
)
@metric_option
@report_option
@click.option("--table", metavar="NAME", help="Print as CSV: summary, slices, utterances, words or tests.")
@described_options
@timeout_option
@json_option
@url_option
def compare(
    arguments: tuple[str, ...],
    metric: str,
    export: ReportFormat | None,
    table: str | None,
    timeout: float | None,
    as_json: bool,
    **files: Any,
) -> None:
    """Tell whether one job or file is really better than another."""
    if len(arguments) not in (2, 3):
        raise click.UsageError("Give two jobs, or the references and two hypotheses.")
    if (as_json and (export or table)) or (table and export == "html"):
        raise click.UsageError("Choose one kind of output.")
    described, export = take_described(files), "csv" if table else export
    if len(arguments) == 2 and not are_files(arguments, described):
        client = connect()
        comparison = client.compare(*arguments, metric=metric, timeout=timeout)
        if export:
            write_export(client.export_comparison(comparison["id"], export, table=table), None)
        elif as_json:
            print_json(comparison)
        elif result := comparison["result"]:
            _show(result)
        return
    with short_process():
        names, results = score_last(arguments, 2, described, [metric])
        if export == "html":
            from werdict_service.web.reports import local_report

            write_export(local_report(names, results, metric).chunks, None)
            return
        from werdict.exports.records import export_comparison
        from werdict.statistics.breakdown import with_every_change
        from werdict.statistics.comparison import compare as compare_results
        from werdict.statistics.paired import Matched

        found = compare_results(*results, metric=metric)
        if export:
            whole = with_every_change(found, Matched(results[0], results[1], metric), table)
            write_export(export_comparison(whole, table).chunks, None)
        elif as_json:
            print_json(found)
        else:
            _show(found)


def _show(result: Mapping[str, Any]) -> None:
    show_comparison(result)
    warn(result["warnings"])

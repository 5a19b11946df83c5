"""`werdict gate`, on a server's job or on files, and what it shares with the gate of a suite."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from werdict_cli.command import command, json_option, stacked
from werdict_cli.flags import gate_flags, given, reading_flags, scoring_flags
from werdict_cli.inputs import described_options, take_described
from werdict_cli.local import are_files, score_last
from werdict_cli.remote.connection import connect, timeout_option, url_option
from werdict_cli.startup import short_process
from werdict_cli.terminal import print_json
from werdict_cli.views.files import write_export
from werdict_cli.views.standings import show_gate
from werdict_cli.views.summary import warn
from werdict_client.files import File

if TYPE_CHECKING:
    from werdict.statistics.gate_rules import GateRules

_FAILED_THE_GATE = 1
_OUTPUT = click.Path(dir_okay=False, allow_dash=True)

gate_options = stacked(
    click.option(
        "--rules",
        "rules_file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Rules in TOML or JSON, beside any that are given as options.",
    ),
    click.option("--markdown", type=_OUTPUT, help="Write the judgement for a pull request. - prints it."),
    click.option("--junit", type=_OUTPUT, help="Write the judgement as JUnit XML. - prints it."),
    click.option("--html", type=_OUTPUT, help="Write a report that starts with the judgement. - prints it."),
    timeout_option,
    json_option,
    url_option,
)


@command(
    "JOB --max-error-rate 12%",
    "JOB --baseline OLD_JOB --by accent",
    "ref.txt new.txt --baseline old.txt --rules gate.toml",
    "JOB --metric keyword_recall --min-value 95% --junit gate.xml",
    late={"Rules": gate_flags, "Scoring files": scoring_flags, "Reading files": reading_flags},
)
@click.argument(
    "arguments", nargs=-1, required=True, metavar="JOB | REF HYP", type=click.Path(readable=False)
)
@click.option("--baseline", metavar="JOB|HYP", help="The job, or the hypothesis, to compare with.")
@gate_options
@described_options
def gate(
    arguments: tuple[str, ...],
    baseline: str | None,
    rules_file: Path | None,
    timeout: float | None,
    html: str | None,
    **outputs: Any,
) -> None:
    """Pass or fail a job, or files with no server, for CI.

    Exits with 0 for a pass, 1 for a fail, and 2 if it could not judge. A limit is a fraction, such as 0.12,
    or a percentage, such as 12%.
    """
    if len(arguments) > 2:
        raise click.UsageError("Give a job, or one REF and one HYP. The baseline goes in --baseline.")
    if baseline == "":
        raise click.UsageError("--baseline is empty. Is a variable unset?")
    described, rules = take_described(outputs), read_rules(rules_file, baseline is not None)
    judgement: Mapping[str, Any]
    if len(arguments) == 2 or are_files(arguments, described):
        judgement = _judge_files(arguments, baseline, described, rules, html)
    else:
        client, values = connect(), rules.model_dump(exclude_defaults=True)
        judgement = client.gate(arguments[0], baseline=baseline, timeout=timeout, **values)
        if html:
            write_export(client.gate_report(arguments[0], baseline=baseline, **values), output_path(html))
    conclude(judgement, arguments[-1] + (f" against {baseline}" if baseline else ""), **outputs, html=html)


def read_rules(file: Path | None, has_baseline: bool) -> "GateRules":
    """Return the rules that were typed together with those of a file."""
    from werdict.statistics.gate_rules import parse_rules, read_rule_file

    rules = parse_rules(given("rules"))
    if file:
        rules = rules.model_copy(update={"rules": read_rule_file(file.read_bytes(), str(file))})
    for rule in rules.listed():
        rule.require_sound(has_baseline)
    return rules


def _judge_files(
    arguments: Sequence[str],
    baseline: str | None,
    described: Mapping[str, File],
    rules: "GateRules",
    html: str | None,
) -> Mapping[str, Any]:
    systems = [baseline, arguments[-1]] if baseline else [arguments[-1]]
    with short_process():
        names, results = score_last(
            [*arguments[:-1], *systems], len(systems), described, rules.metrics_on(None)
        )
        from werdict.statistics.gate import Run, Trial, judge

        judgement = judge(rules, [Trial(Run.of(results[-1]), Run.of(results[0]) if baseline else None)])
        if html:
            from werdict_service.web.reports import local_report

            report = local_report(names, results, rules.listed()[0].metric, judgement)
            write_export(report.chunks, output_path(html))
    return judgement


def conclude(
    judgement: Mapping[str, Any],
    title: str,
    markdown: str | None,
    junit: str | None,
    as_json: bool,
    html: str | None = None,
) -> None:
    """Show and write a judgement, and exit with its status. A report has been written already."""
    printed = [markdown, junit, html].count("-") + as_json
    if printed > 1:
        raise click.UsageError("Only one kind of output can be printed. Write the others to files.")
    if markdown or junit:
        from werdict.exports.judgements import export_judgement

        if markdown:
            write_export(export_judgement(judgement, "markdown", title).chunks, output_path(markdown))
        if junit:
            write_export(export_judgement(judgement, "junit", title).chunks, output_path(junit))
    if as_json:
        print_json(judgement)
    for check in judgement["checks"]:
        if check["rule"] == "comparable":
            raise click.ClickException(check["reason"])
    if not printed:
        show_gate(judgement)
        warn(judgement["warnings"])
    if not judgement["passed"]:
        raise click.exceptions.Exit(_FAILED_THE_GATE)


def output_path(output: str) -> Path | None:
    return None if output == "-" else Path(output)

"""A result's figures."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from werdict.model.formatting import counted, counted_unit, counted_units, metric_title, rate_name, too_few
from werdict.model.metric_specs import EXTRA_OUTPUTS
from werdict_cli.command import with_flags
from werdict_cli.terminal import Span, err, heading, out, print_fields, print_table
from werdict_cli.views.figures import amount, figure, percent, span

if TYPE_CHECKING:
    from werdict.model.schemas.result import Rating, ResultDict, SpeakerReport

_USUAL = ("accuracy", "mer", "wil", "wip")
_MOST_MATCHES = 20
_AS_CHARACTERS = "by character, with a number or a word in another script as one"


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        err(Span("Warning: ", "yellow"), with_flags(warning))


def show_summary(result: "ResultDict") -> None:
    metrics, coverage = cast(dict[str, Any], result["metrics"]), result["coverage"]
    if "suspicions" in result:
        out(Span("The input looks misread or wrongly paired. See the first warning.", "yellow"))
    unit = counted_unit(result)
    name = rate_name(unit)
    extras = [key for key in EXTRA_OUTPUTS if key in metrics and metric_title(key, result) != name]
    kinds = (counted(metrics[f"{kind}s"], kind) for kind in ("substitution", "deletion", "insertion"))
    utterances = [f"{coverage['utterances']:,}", f"{percent(metrics['ser'])} with an error"]
    if coverage["missing"]:
        utterances.append(f"{coverage['missing']:,} with no hypothesis")
    out(
        Span(f"{name} {percent(metrics['error_rate'])}".ljust(13), bold=True),
        f" {counted(metrics['errors'], 'error')} in {counted(metrics['reference_length'], unit)}",
        Span(", verified" if result["verified"] else ", not verified", dim=True),
    )
    excess, speed = result.get("excess_errors"), result.get("speed")
    print_fields(
        [
            ("Errors", ", ".join(kinds)),
            ("Counted", _AS_CHARACTERS if "mostly_characters" in result else None),
            ("Style", _style(result)),
            ("95% interval", _interval(result)),
            ("Utterances", ", ".join(utterances)),
            ("Other rates", _listed(result, _USUAL) if metrics["error_rate"] is not None else None),
            ("Extra", _listed(result, extras)),
            ("RTFx", amount(speed["rtfx"]) if speed else None),
            ("sclite costs", f"{counted(excess, 'error')} more than the fewest possible" if excess else None),
            ("Rating", _rating(result["rating"]) if result["rating"] else None),
            (
                "Read",
                ", ".join(
                    f"{one['role']} as {_how(one['format'], one['encoding'])}" for one in result["inputs"]
                ),
            ),
            ("Signature", result["signature"]),
        ]
    )
    if "speakers" in result:
        _show_speakers(result["speakers"])


def _style(result: "ResultDict") -> str | None:
    style = result.get("style")
    if not style or not (
        style["differences"] or style["standard_error_rate"] != result["metrics"]["error_rate"]
    ):
        return None
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in style["kinds"].items())
    forgiven = f"{counted(style['differences'], 'difference')} forgiven ({kinds}); " if kinds else ""
    return f"{forgiven}{percent(style['standard_error_rate'])} under standard"


def _interval(result: "ResultDict") -> str | None:
    interval, units = result["interval"], counted_units(result["sampling"])
    if too_few(interval, result["sampling"]):
        return f"{units} are too few to give one"
    return f"{span(interval)}, from {units}" if interval else None


def _how(format: str, encoding: str | None) -> str:
    return format if encoding in (None, "utf-8") else f"{format} ({encoding})"


def _listed(result: Mapping[str, Any], names: Iterable[str]) -> str:
    return ", ".join(
        f"{metric_title(name, result)} {figure(result['metrics'][name], name)}" for name in names
    )


def _rating(rating: "Rating") -> str:
    domain = f" for {rating['domain']}" if rating["domain"] else ""
    notes = [f"{rating['label']}{domain}, as a {rating['basis']}"]
    if rating["pass_mark"] is not None:
        side = "under" if rating["under_pass_mark"] else "not under"
        notes.append(f"{side} the usual pass mark of {rating['pass_mark']:.0%}")
    for what, bounds in (("domain", rating["usual_range"]), ("language", rating["language_range"])):
        if bounds:
            notes.append(f"usual for the {what}: {bounds[0]:.0%} to {bounds[1]:.0%}")
    return "; ".join(notes)


def _show_speakers(report: "SpeakerReport") -> None:
    rows = [
        [
            one["recording"] or "",
            match["reference"] or "(none)",
            match["hypothesis"] or "(none)",
            percent(match["cpwer"]),
        ]
        for one in report["recordings"]
        for match in one["matching"]
    ]
    if (words := report.get("from_words")) is not None:
        out()
        out(
            f"cpWER is {percent(report['cpwer'])}: {percent(words)} comes from the words, "
            f"and {percent(report.get('from_speakers'))} from giving words to the wrong speaker."
        )
    heading(f"Matched speakers{f' ({_MOST_MATCHES} of {len(rows):,})' * (len(rows) > _MOST_MATCHES)}")
    print_table(["Recording", "Reference", "Hypothesis", ">cpWER"], rows[:_MOST_MATCHES])

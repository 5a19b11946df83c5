"""What `score`, `submit` and `show` add on request: alignments, the error analysis and slices."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, cast

import click

from werdict.model.formatting import change_in, counted_unit, metric_title
from werdict_cli.command import limit_option, metric_option, stacked
from werdict_cli.terminal import Piece, Span, heading, out, print_table
from werdict_cli.views.alignment import COLOURS, show_alignment
from werdict_cli.views.figures import figure, percent, span

if TYPE_CHECKING:
    from werdict.model.schemas.analysis import ErrorAnalysis, KindErrors, MetricEstimate, Slices
    from werdict.model.schemas.result import UtteranceDict

detail_options = stacked(
    click.option("-a", "--align", is_flag=True, help="Show the utterances with the most errors, aligned."),
    click.option("-e", "--errors", is_flag=True, help="Show the most frequent errors."),
    click.option(
        "--by", multiple=True, metavar="KEY", help="Slice by speaker, recording, length or a metadata key."
    ),
    metric_option,
    limit_option(10),
)


class Wanted(NamedTuple):
    align: bool
    errors: bool
    by: tuple[str, ...]
    metric: str
    limit: int | None

    @property
    def anything(self) -> bool:
        return bool(self.align or self.errors or self.by)

    @staticmethod
    def query(utterances: int) -> dict[str, str]:
        """Return the query for the alignments to show. A lone utterance is shown even if it is right."""
        return {"sort": "errors", "error": "any"} if utterances > 1 else {}


class Details(TypedDict, total=False):
    chosen: "MetricEstimate"
    utterances: "list[UtteranceDict]"
    error_analysis: "ErrorAnalysis"
    slices: "list[Slices]"


def show_details(details: Details, result: Mapping[str, Any]) -> None:
    if chosen := details.get("chosen"):
        metric = chosen["metric"]
        row: list[Piece] = [
            figure(chosen["value"], metric),
            span(chosen["interval"], chosen["sampling"], metric),
        ]
        _section(metric_title(metric, result), ["Value", "95% interval"], [row])
    if "error_analysis" in details:
        _show_errors(details["error_analysis"])
    for slices in details.get("slices", ()):
        _show_slices(slices, metric_title(slices["metric"], result))

    for utterance in details.get("utterances", ()):
        show_alignment(utterance, counted_unit(result))


def _section(title: str, titles: list[str], rows: list[list[Piece]]) -> None:
    if rows:
        heading(title)
        print_table(titles, rows)


def _word(word: str, kind: str) -> Span:
    return Span(word.replace(" ", "␣"), COLOURS[kind])


def _show_errors(analysis: "ErrorAnalysis") -> None:
    _section(
        "Substitutions",
        [">Count", "Reference", "Hypothesis"],
        [
            [
                f"{one['count']:,}",
                *(_word(word, "substitution") for word in (one["reference"], one["hypothesis"])),
            ]
            for one in analysis["substitutions"]
        ],
    )
    for kind, words in (("deletion", analysis["deletions"]), ("insertion", analysis["insertions"])):
        rows: list[list[Piece]] = [[f"{one['count']:,}", _word(one["word"], kind)] for one in words]
        _section(f"{kind.title()}s", [">Count", analysis["unit"].title()], rows)
    _section(
        "Never right",
        [">Said", analysis["unit"].title()],
        [[f"{one['count']:,}", _word(one["word"], "substitution")] for one in analysis["never_right"]],
    )
    kinds = [one for one in analysis["kinds"] if one["reference_length"] or one["errors"]]
    _section(
        "Kinds of word, told apart by heuristics",
        ["Kind", ">Words", ">Errors", ">Rate"],
        [
            [one["kind"], f"{one['reference_length']:,}", f"{one['errors']:,}", percent(one["error_rate"])]
            for one in kinds
        ],
    )
    for one in kinds:
        _show_missed(one)
    _section(
        "Likely hallucinations and drop-outs",
        ["Flag", ">Count", f">{analysis['unit'].title()}s", "Longest in"],
        [
            [one["flag"], f"{one['count']:,}", f"{one['tokens']:,}", one["examples"][0]["id"]]
            for one in analysis["flags"]
            if one["examples"]
        ],
    )
    _section(
        "Keywords",
        ["Keyword", ">Said", ">Recall", ">Precision"],
        [
            [one["keyword"], f"{one['reference_count']:,}", percent(one["recall"]), percent(one["precision"])]
            for one in analysis["keywords"] or ()
        ],
    )
    _section(
        "Entities",
        ["Class", ">Words", ">Errors", ">Rate"],
        [
            [one["class"], f"{one['reference_length']:,}", f"{one['errors']:,}", percent(one["error_rate"])]
            for one in analysis["entities"] or ()
        ],
    )
    _section(
        "Punctuation",
        ["Mark", ">Reference", ">Hypothesis", ">Recall", ">Precision", ">F1"],
        [
            [
                one["mark"],
                *map("{:,}".format, (one["reference_count"], one["hypothesis_count"])),
                *map(percent, (one["recall"], one["precision"], one["f1"])),
            ]
            for one in analysis["punctuation"] or ()
        ],
    )
    _section(
        "Out of vocabulary",
        ["Word", ">Said", ">Errors"],
        [
            [one["word"], f"{one['count']:,}", f"{one['errors']:,}"]
            for one in analysis["out_of_vocabulary"] or ()
        ],
    )
    _section(
        "Concepts",
        ["Concept", ">Said", ">Substituted", ">Deleted", ">Inserted"],
        [
            [
                one["concept"],
                *map(
                    "{:,}".format,
                    (one["reference_count"], one["substitutions"], one["deletions"], one["insertions"]),
                ),
            ]
            for one in analysis["concepts"] or ()
        ],
    )


def _show_missed(kind: "KindErrors") -> None:
    _section(
        f"Most missed {'other word' if kind['kind'] == 'other' else kind['kind']}s",
        ["Word", ">Said", ">Sub", ">Del", ">Ins", "Heard as"],
        [
            [
                one["word"],
                *map(
                    "{:,}".format, (one["count"], one["substitutions"], one["deletions"], one["insertions"])
                ),
                ", ".join(f"{hyp['word']} ×{hyp['count']:,}" for hyp in one["heard_as"]),
            ]
            for one in kind["words"]
        ],
    )


def _show_slices(slices: "Slices", title: str) -> None:
    items, gap, metric = slices["items"], slices["gap"], slices["metric"]
    part = f" ({len(items):,} of {slices['total']:,})" if len(items) < slices["total"] else ""
    _section(
        f"By {slices['by']}{part}",
        [
            "Value",
            ">Utterances",
            ">Length",
            f">{title}",
            "95% interval",
            "",
        ],
        [
            [
                "(none)" if one["value"] is None else one["value"],
                f"{one['utterances']:,}",
                f"{one['metrics']['reference_length']:,}",
                figure(cast(dict[str, float], one["metrics"])[metric], metric),
                span(one["interval"], one["sampling"], metric),
                Span("small" if one["small"] else "", dim=True),
            ]
            for one in items
        ],
    )
    if gap:
        ends = f"From the best, {gap['best']}, to the worst, {gap['worst']}"
        out(f"{ends}: {change_in(gap['difference'], metric).lstrip('+')}.", wrap=True)

"""Rankings, comparisons and gates."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from werdict.model.formatting import counted_units
from werdict_cli.terminal import Piece, Span, heading, out, print_table
from werdict_cli.views.figures import percent, points, probability, rate_name, span
from werdict_client.shapes import Gate

if TYPE_CHECKING:
    from werdict.model.schemas.comparison import ComparisonResult

_VERDICTS = {"better": "green", "worse": "red", "inconclusive": "yellow"}
_MOST_CHANGES = 5


def show_ranking(rows: Sequence[Mapping[str, Any]], signature: str) -> None:
    """Each row has a `system`, a standing, and a result's metrics, interval and sampling; perhaps a `job`."""
    print_table(
        [
            ">#",
            "System",
            f">{rate_name(rows[0]['metrics'])}",
            "95% interval",
            ">Points",
            ">p",
            "Verdict",
            "Job",
        ],
        [
            [
                str(row["rank"] or ""),
                row["system"],
                Span(percent(row["metrics"]["error_rate"]), bold=True),
                span(row["interval"]),
                points(row["difference"] or None),
                probability(row["p_value"]),
                _standing(row, place),
                row.get("job", ""),
            ]
            for place, row in enumerate(rows)
        ],
    )
    units = counted_units(rows[0]["sampling"])
    out()
    out(Span(f"Each is tested against the best, on {units}, with Holm's correction.", dim=True), wrap=True)
    out(Span(f"Signature: {signature}", dim=True))


def _standing(row: Mapping[str, Any], place: int) -> Piece:
    if row["rank"] is None:
        return ""
    if not place:
        return Span("best", "green")
    return Span("may tie", "yellow") if row["tied_with_best"] else Span("worse", "red")


def show_comparison(result: "ComparisonResult") -> None:
    out(Span(result["summary"], _VERDICTS[result["verdict"]]), wrap=True)
    out()
    print_table(
        ["", ">Rate", "95% interval", ">Sub", ">Del", ">Ins", ">Cost an hour"],
        [
            [
                name,
                percent(side["error_rate"]),
                span(side["interval"]),
                *(f"{count:,}" for count in (side["substitutions"], side["deletions"], side["insertions"])),
                "" if side["cost_per_hour"] is None else f"{side['cost_per_hour']:g}",
            ]
            for name, side in (("Baseline", result["baseline"]), ("Candidate", result["candidate"]))
        ],
    )
    tests = result["tests"]
    named = {
        "MAPSSWE": tests["mapsswe"],
        "McNemar": tests["mcnemar"],
        "Sign": tests["sign"],
        "Wilcoxon": tests["wilcoxon"],
    }
    heading("Tests")
    print_table(
        ["Test", ">p"], [[name, probability(test["p_value"]) or "undefined"] for name, test in named.items()]
    )
    _show_changes("Utterance", "id", result["utterances"])
    _show_changes("Word", "word", result["words"])
    for slices in result["slices"]:
        items = slices["items"]
        ends = [*items[:_MOST_CHANGES], *items[_MOST_CHANGES:][-_MOST_CHANGES:]]
        part = f" (the two ends of {slices['total']:,})" if len(ends) < slices["total"] else ""
        heading(f"By {slices['by']}{part}")
        print_table(
            ["Value", ">Baseline", ">Candidate", ">Points"],
            [
                [
                    "(none)" if one["value"] is None else str(one["value"]),
                    percent(one["baseline_error_rate"]),
                    percent(one["candidate_error_rate"]),
                    points(one["difference"]),
                ]
                for one in ends
            ],
        )


def _show_changes(title: str, key: str, changes: Mapping[str, Any]) -> None:
    heading(f"{title}s: {changes['better']:,} better, {changes['worse']:,} worse")
    print_table(
        [title, ">Errors before", ">After"],
        [
            [
                Span(one[key], _VERDICTS[verdict]),
                f"{one['baseline_errors']:,}",
                f"{one['candidate_errors']:,}",
            ]
            for verdict, listed in (("better", changes["most_improved"]), ("worse", changes["most_worsened"]))
            for one in listed[:_MOST_CHANGES]
        ],
    )


def show_gate(gate: Gate) -> None:
    for check in gate["checks"]:
        mark = Span("PASS  ", "green", bold=True) if check["passed"] else Span("FAIL  ", "red", bold=True)
        out(mark, check["reason"], wrap=True)

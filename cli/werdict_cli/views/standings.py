"""Rankings, comparisons and gates."""

from collections.abc import Mapping, Sequence
from typing import Any

from werdict.model.formatting import counted_units, metric_noun, metric_title
from werdict.model.metric_specs import EXTRA_OUTPUTS, require_output
from werdict_cli.terminal import Piece, Span, heading, out, print_table
from werdict_cli.views.figures import amount, difference, figure, probability, span

_VERDICTS = {"better": "green", "worse": "red", "inconclusive": "yellow"}
_MOST_CHANGES = 5


def show_ranking(rows: Sequence[Mapping[str, Any]], signature: str, metric: str = "error_rate") -> None:
    """Print a ranking. Each row has a `system`, a standing, and a result's metrics and interval."""
    title = metric_title(metric, rows[0])
    titles = {name: metric_title(name, rows[0]) for name in ("error_rate", *EXTRA_OUTPUTS)}
    others = [name for name in titles if any(name in row["metrics"] for row in rows)]
    # Under the character unit, `cer` is the error rate again.
    others = [
        name for name in others if titles[name] != title and (name != "cer" or "wer" in rows[0]["metrics"])
    ]
    print_table(
        [
            *(">#", "System", "Checkpoint", f">{title}", "95% interval", *lead_titles(metric)),
            *(f">{titles[name]}" for name in others),
            *(">RTFx", ">Cost an hour", "Job"),
        ],
        [
            [
                str(row["rank"] or ""),
                row["system"],
                row.get("checkpoint") or "",
                Span(figure(row["value"], metric), bold=True),
                span(row["interval"], row["sampling"], metric),
                *lead_cells(row, place, metric),
                *(figure(row["metrics"][name], name) if name in row["metrics"] else "" for name in others),
                amount(row.get("rtfx")),
                amount(row.get("cost_per_hour")),
                row.get("job", ""),
            ]
            for place, row in enumerate(rows)
        ],
    )
    out()
    note = (
        f"Each is tested against the best, on {counted_units(rows[0]['sampling'])}, with Holm's correction."
    )
    out(Span(note if require_output(metric).is_ratio else f"{title} has no test.", dim=True), wrap=True)
    out(Span(f"Signature: {signature}", dim=True))


def show_suite_ranking(board: Mapping[str, Any]) -> None:
    rows, metric, names = board["items"], board["metric"], [column["name"] for column in board["columns"]]
    several_teams = len({row["team"] for row in rows}) > 1
    print_table(
        [
            *(">#", "System", "Checkpoint", ">Mean", "95% interval", *lead_titles(metric)),
            *(f">{name}" for name in names),
            *(">RTFx", ">Cost an hour"),
        ],
        [
            [
                str(row["rank"] or ""),
                f"{row['team']}/" * several_teams + row["system"],
                row["checkpoint"] or "",
                Span(figure(row["average"], metric) if row["rank"] else "", bold=True),
                span(row["interval"], None, metric),
                *lead_cells(row, place, metric),
                *(
                    figure(row["datasets"][name], metric) if name in row["datasets"] else "-"
                    for name in names
                ),
                amount(row["rtfx"]),
                amount(row["cost_per_hour"]),
            ]
            for place, row in enumerate(rows)
        ],
    )
    out()
    note = " Each is tested against the best, with Holm's correction." * require_output(metric).is_ratio
    out(Span(f"By the plain mean of the {metric_noun(metric)}.{note}", dim=True), wrap=True)
    if not all(row["rank"] for row in rows):
        out(Span("A system is ranked once it has a score on every dataset.", dim=True))


def lead_titles(metric: str) -> list[str]:
    return [">Behind" if require_output(metric).format else ">Points", ">p", "Verdict"]


def lead_cells(row: Mapping[str, Any], place: int, metric: str) -> list[Piece]:
    """Return how a system stands to the best."""
    verdict = Span("may tie", "yellow") if row["tied_with_best"] else Span("worse", "red")
    if row["rank"] is None or not place:
        verdict = Span("best", "green") if row["rank"] else Span("not ranked", dim=True)
    elif row["p_value"] is None:
        verdict = Span("untested", "yellow")
    return [difference(row["difference"] or None, metric), probability(row["p_value"]), verdict]


def show_comparison(result: Mapping[str, Any]) -> None:
    metric = result["metric"]
    title = "Rate" if metric == "error_rate" else require_output(metric).title
    out(Span(result["summary"], _VERDICTS[result["verdict"]]), wrap=True)
    out()
    print_table(
        ["", f">{title}", "95% interval", ">Sub", ">Del", ">Ins", ">RTFx", ">Cost an hour"],
        [
            [
                name,
                figure(side["value"], metric),
                span(side["interval"], side["sampling"], metric),
                *(f"{count:,}" for count in (side["substitutions"], side["deletions"], side["insertions"])),
                amount(side["rtfx"]),
                amount(side["cost_per_hour"]),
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
            ["Value", ">Baseline", ">Candidate", ">Change" if require_output(metric).format else ">Points"],
            [
                [
                    "(none)" if one["value"] is None else str(one["value"]),
                    figure(one["baseline_value"], metric),
                    figure(one["candidate_value"], metric),
                    difference(one["difference"], metric),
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


def show_gate(gate: Mapping[str, Any]) -> None:
    for check in gate["checks"]:
        mark = Span("PASS  ", "green", bold=True) if check["passed"] else Span("FAIL  ", "red", bold=True)
        out(mark, check["reason"], wrap=True)

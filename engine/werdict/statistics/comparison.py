"""Is the candidate better than the baseline?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, TypeAdapter, ValidationError

from werdict.model.counts import ratio
from werdict.model.formatting import counted_units, merged_warnings, summarize
from werdict.model.schemas.comparison import Change, ComparisonResult, JobFigures
from werdict.statistics import significance
from werdict.statistics.breakdown import slice_changes, utterance_changes, word_changes
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.differences import changes, verdict
from werdict.statistics.paired import Matched

if TYPE_CHECKING:
    from werdict.results.result import Result

_FEW_UNITS = 5
_COST: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(ge=0, allow_inf_nan=False)])


def compare(
    baseline: "Result", candidate: "Result", *, baseline_cost: object = None, candidate_cost: object = None
) -> ComparisonResult:
    """Compare two results on the same references, or raise an InputError that says why they cannot be.

    A cost is a job's `cost_per_hour`, as a number or as the text of one.
    """
    require_comparable(ComparisonKey.of(baseline), ComparisonKey.of(candidate))
    matched = Matched(baseline, candidate)
    (before, after), sampling = matched.sample_whole()
    (change,) = changes(before, after, [sampling])
    sides = {"baseline": _side(baseline, baseline_cost), "candidate": _side(candidate, candidate_cost)}
    baseline_rate, candidate_rate = baseline.metrics.error_rate, candidate.metrics.error_rate
    difference, by_unit = change["difference"], significance.rate_changes(before, after)
    return {
        "verdict": verdict(change),
        "summary": summarize(verdict(change), change, baseline_rate, candidate_rate),
        **change,
        "relative_change": None if difference is None else ratio(difference, baseline_rate or 0),
        "signature": baseline.signature,
        "baseline": sides["baseline"],
        "candidate": sides["candidate"],
        "warnings": [
            *merged_warnings([("Baseline", baseline.warnings), ("Candidate", candidate.warnings)]),
            *_warnings(change, sides, {"baseline": baseline_cost, "candidate": candidate_cost}),
        ],
        "tests": {
            "mapsswe": significance.matched_pairs(matched.edits, matched.lengths[0]),
            "mcnemar": significance.mcnemar(*matched.errors),
            "sign": significance.sign(by_unit),
            "wilcoxon": significance.wilcoxon(by_unit),
        },
        "utterances": utterance_changes(matched),
        "words": word_changes(matched),
        "slices": slice_changes(matched),
    }


def _side(result: "Result", cost: object) -> JobFigures:
    metrics = result.metrics
    return {
        "error_rate": metrics.error_rate,
        "interval": result.interval,
        "sampling": result.sampling,
        "errors": metrics.errors,
        "reference_length": metrics.reference_length,
        "substitutions": metrics.substitutions,
        "deletions": metrics.deletions,
        "insertions": metrics.insertions,
        "missing": result.totals["missing"],
        "cost_per_hour": _read_cost(cost),
    }


def _read_cost(cost: object) -> float | None:
    try:
        return None if isinstance(cost, bool) else _COST.validate_python(cost)
    except ValidationError:
        return None


def _warnings(change: Change, sides: dict[str, JobFigures], costs: dict[str, object]) -> Iterator[str]:
    for name, side in sides.items():
        if costs[name] is not None and side["cost_per_hour"] is None:
            yield f"The {name}'s cost_per_hour is left out: it must be a plain number, such as 0.36."
    if change["interval"] and change["sampling"]["units"] < _FEW_UNITS:
        yield f"With only {counted_units(change['sampling'])}, even a large change can be inconclusive."
    if change["sampling"]["unit"] == "stretch":
        yield "The stretches all come from one utterance, so the verdict holds for that recording only."

"""Is the candidate better than the baseline?"""

from collections.abc import Iterator

import numpy as np

from werdict.analysis.speed import read_amount, rtfx_of
from werdict.errors import InputError
from werdict.model.counts import ratio
from werdict.model.formatting import merged_warnings
from werdict.model.schemas.comparison import Change, ComparisonResult, JobFigures
from werdict.results.result import Result
from werdict.statistics import significance
from werdict.statistics.breakdown import slice_changes, utterance_changes, word_changes
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.differences import changes, verdict
from werdict.statistics.paired import Matched
from werdict.statistics.verdicts import sampling_warnings, summarize


def compare(
    baseline: Result,
    candidate: Result,
    *,
    metric: str = "error_rate",
    baseline_cost: object = None,
    candidate_cost: object = None,
) -> ComparisonResult:
    """Compare two results on the same references, or raise an InputError that says why they cannot be.

    A cost is a job's `cost_per_hour`, as a number or as the text of one.

    >>> references = ["we met at noon"] * 30
    >>> baseline = werdict.score(references, ["we met at night"] * 20 + references[:10])
    >>> comparison = werdict.compare(baseline, werdict.score(references, references))
    >>> comparison["verdict"], round(comparison["difference"], 3)
    ('better', -0.167)
    """
    for name, result in (("baseline", baseline), ("candidate", candidate)):
        if not isinstance(result, Result):
            detail = f"The {name} is a {type(result).__name__}, not a Result."
            raise InputError(
                "invalid_type", detail, "Pass what `score` or `score_files` returns.", field=name
            )
    require_comparable(ComparisonKey.of(baseline), ComparisonKey.of(candidate))
    sides = {
        "baseline": _side(baseline, metric, baseline_cost),
        "candidate": _side(candidate, metric, candidate_cost),
    }
    old, new = sides["baseline"]["value"], sides["candidate"]["value"]
    matched = Matched(baseline, candidate, metric)
    sign = matched.output.sign
    change: Change
    if matched.measures:
        (before, after), sampling = matched.sample_whole()
        (change,), by_unit = (
            changes(before, after, [sampling], sign),
            significance.rate_changes(before, after),
        )
    else:
        moved, by_unit = None if old is None or new is None else new - old, np.zeros(0)
        sampling = sides["baseline"]["sampling"]
        change = {"difference": moved, "interval": None, "p_value": None, "sampling": sampling}
    difference = change["difference"]
    return {
        "metric": metric,
        "verdict": verdict(change, sign),
        "summary": summarize(verdict(change, sign), change, old, new, metric),
        **change,
        "relative_change": None if difference is None else ratio(difference, abs(old or 0)),
        "signature": baseline.signature,
        "baseline": sides["baseline"],
        "candidate": sides["candidate"],
        "warnings": [
            *merged_warnings([("Baseline", baseline.warnings), ("Candidate", candidate.warnings)]),
            *_cost_warnings(sides, {"baseline": baseline_cost, "candidate": candidate_cost}),
            *sampling_warnings(change),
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


def _side(result: Result, metric: str, cost: object) -> JobFigures:
    metrics = result.metrics
    return {
        "value": result.value(metric),
        **result.estimate(metric),
        "error_rate": metrics.error_rate,
        "errors": metrics.errors,
        "reference_length": metrics.reference_length,
        "substitutions": metrics.substitutions,
        "deletions": metrics.deletions,
        "insertions": metrics.insertions,
        "missing": result.totals["missing"],
        "rtfx": rtfx_of(result.speed, {}),
        "cost_per_hour": read_amount(cost),
    }


def _cost_warnings(sides: dict[str, JobFigures], costs: dict[str, object]) -> Iterator[str]:
    for name, side in sides.items():
        if costs[name] is not None and side["cost_per_hour"] is None:
            yield f"The {name}'s cost_per_hour is left out: it must be a plain number, such as 0.36."

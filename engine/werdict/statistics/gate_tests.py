"""A gate's tests of significance, which are corrected together for their number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from werdict.analysis.grouping import Grouping
from werdict.model.formatting import FEW_UNITS, counted, p_value
from werdict.model.schemas.comparison import Change
from werdict.statistics.differences import changes, holm, verdict
from werdict.statistics.gate_limits import Finding
from werdict.statistics.paired import Matched
from werdict.statistics.verdicts import movement, sampling_warnings, summarize
from werdict.uncertainty.clusters import Clusters
from werdict.uncertainty.jackknife import SIGNIFICANCE, Sample, plain

_RULE = "not_significantly_worse"


class PairedTest(NamedTuple):
    metric: str
    sign: int
    before: float | None
    after: float | None
    change: Change

    @property
    def got_worse(self) -> bool:
        return self.sign * (self.change["difference"] or 0) > 0

    @property
    def is_weak(self) -> bool:
        """Whether it got worse on too few units for the test to say much."""
        return self.got_worse and (
            self.change["interval"] is None or self.change["sampling"]["units"] < FEW_UNITS
        )


def whole_test(matched: Matched) -> PairedTest:
    (before, after), sampling = matched.sample_whole()
    (change,) = changes(before, after, [sampling], matched.output.sign)
    old, new = (measure.value for measure in matched.measures)
    return PairedTest(matched.metric, matched.output.sign, old, new, change)


def slice_tests(matched: Matched, grouping: Grouping) -> list[PairedTest]:
    """Test each slice. One with no reference for the metric is tested on its insertions an utterance."""
    units, sign = Clusters(matched.sources, grouping.codes, len(grouping.values)), matched.output.sign
    samples, samplings = matched.sample(units), units.samplings()
    found = changes(samples[0], samples[1], samplings, sign)
    values = [plain(measure.values(grouping.codes)) for measure in matched.measures]
    tests = [PairedTest(matched.metric, sign, *test) for test in zip(*values, found, strict=True)]
    lengths = samples[0].total(samples[0].lengths + samples[1].lengths)
    faults = samples[0].total(samples[0].errors + samples[1].errors)
    if len(silent := np.flatnonzero((lengths == 0) & (faults > 0))):
        sizes = units.totals(np.ones(len(grouping.codes), np.int64))
        before, after = (Sample(sample.errors, sizes, units.groups, units.group_count) for sample in samples)
        found, old, new = changes(before, after, samplings), before.rates().tolist(), after.rates().tolist()
        for place in silent.tolist():
            tests[place] = PairedTest("insertions_per_utterance", 1, old[place], new[place], found[place])
    return tests


def corrected(tests: Sequence[PairedTest], factor: int) -> list[float | None]:
    """Return Holm's p-values, times a factor. A test that came out better counts too, but cannot fail."""
    p_values = {
        place: factor * own if test.got_worse else 1.0
        for place, test in enumerate(tests)
        if (own := test.change["p_value"]) is not None
    }
    found = holm(p_values)
    return [found.get(place) for place in range(len(tests))]


def judge_whole(test: PairedTest, p: float | None, count: int) -> Finding:
    """Judge a whole job by its corrected p-value, as one of `count` tests."""
    own = verdict(test.change, test.sign)
    summary = summarize(own, test.change, test.before, test.after, test.metric)
    if p is None and test.got_worse:
        advice = "A loss that cannot be tested fails: score more utterances, or set max_regression instead."
        return Finding(_RULE, False, f"{summary} {advice}")
    passed = p is None or p >= SIGNIFICANCE
    if p is not None and own == "worse" and count > 1:
        moved = movement(test.change, test.before, test.after, test.metric)
        summary = f"{f'The {moved}.' if passed else summary} {_correction(p, count)}"
    return Finding(_RULE, passed, " ".join([summary, *sampling_warnings(test.change)]))


def judge_slice(test: PairedTest, p: float | None, count: int) -> Iterator[Finding]:
    """Judge a slice, unless it has too few units for any test."""
    if p is not None and p < SIGNIFICANCE:
        summary = summarize("worse", test.change, test.before, test.after, test.metric)
        yield Finding(_RULE, False, f"{summary} {_correction(p, count)}", -p)
    elif p is not None:
        yield Finding(_RULE, True, "")


def _correction(p: float, count: int) -> str:
    finding = "significant" if p < SIGNIFICANCE else "within chance"
    size = p_value(p).replace("<", "< ") if p < 0.001 else f"= {p_value(p)}"
    return f"Corrected for {counted(count, 'test')}, that is {finding} (p {size})."

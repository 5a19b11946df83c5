"""Turning a gate's findings and tests into the checks that its judgement lists."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from werdict.errors import first_few
from werdict.model.formatting import counted, metric_noun
from werdict.model.schemas.comparison import GateCheck
from werdict.statistics import gate_tests
from werdict.statistics.gate_limits import Finding
from werdict.statistics.gate_tests import PairedTest

if TYPE_CHECKING:
    pass


# Of the slices that break one rule, so many get a check of their own.
MOST_LISTED = 20


class Scope(NamedTuple):
    """What a check is about: a dataset of a suite, a metric, and the key of some slices."""

    dataset: str | None
    metric: str | None = None
    by: str | None = None

    def check(self, finding: Finding, value: str | None = None, is_slice: bool = False) -> GateCheck:
        place = [self.dataset, f"{self.by} {_slice_name(value)}" if is_slice else None]
        prefix = ", ".join(filter(None, place))
        return {
            "rule": finding.rule,
            "passed": finding.passed,
            "reason": f"{prefix}: {finding.reason}" if prefix else finding.reason,
            "metric": self.metric,
            "dataset": self.dataset,
            "by": self.by,
            "slice": value,
        }


class PendingTests(NamedTuple):
    """Tests that wait for their correction: one of a whole job, or one for each of some slices."""

    scope: Scope
    tests: list[PairedTest]
    values: Sequence[str | None] = ()


def _slice_name(value: str | None) -> str:
    return "(none)" if value is None else value[:80]


def slice_checks(
    scope: Scope, findings: Sequence[tuple[str | None, Finding]], claim: str, note: str = ""
) -> Iterator[GateCheck]:
    """Give the worst of the slices that failed a check each, and sum up the others."""
    rule, noun = findings[0][1].rule, metric_noun(scope.metric or "")
    failed = sorted((one for one in findings if not one[1].passed), key=lambda one: -one[1].excess)
    for value, finding in failed[:MOST_LISTED]:
        yield scope.check(finding, value, is_slice=True)
    if more := len(failed[MOST_LISTED:]):
        reason = f"The {noun} also fails {rule} in {counted(more, 'more slice')} by {scope.by}."
        yield scope.check(Finding(rule, False, reason))
    if passed := len(findings) - len(failed):
        reason = f"The {noun} {claim} in {passed:,} of {counted(len(findings), 'slice')} by {scope.by}.{note}"
        yield scope.check(Finding(rule, True, reason))


def settle_tests(steps: Sequence[GateCheck | PendingTests]) -> Iterator[GateCheck]:
    """Correct the tests and turn them into checks.

    Whole jobs and slices are corrected apart, so that a rule by slice never makes a gate more lenient. Only a
    loss fails, so equal systems fail the first family 2.5% of the time. Slices get half of that, which
    leaves room below 5% for what the tests only approximate.
    """
    p_values, counts = {}, {}
    for of_slices in (False, True):
        family = [
            step for step in steps if isinstance(step, PendingTests) and bool(step.scope.by) == of_slices
        ]
        found = gate_tests.corrected([test for step in family for test in step.tests], 1 + of_slices)
        p_values[of_slices], counts[of_slices] = iter(found), len(found) - found.count(None)
    for step in steps:
        if not isinstance(step, PendingTests):
            yield step
        elif step.scope.by:
            yield from _settle_slices(step, [next(p_values[True]) for _ in step.tests], counts[True])
        else:
            yield step.scope.check(
                gate_tests.judge_whole(step.tests[0], next(p_values[False]), counts[False])
            )


def _settle_slices(step: PendingTests, p_values: Sequence[float | None], count: int) -> Iterator[GateCheck]:
    findings, weak = [], []
    for value, test, p in zip(step.values, step.tests, p_values, strict=True):
        own = list(gate_tests.judge_slice(test, p, count))
        findings += [(value, finding) for finding in own]
        if test.is_weak and all(finding.passed for finding in own):
            weak.append(_slice_name(value))
    note = ""
    if weak:
        listed = first_few(weak, len(weak))
        note = f" It got worse in {listed}, with too few units to tell from chance: set max_regression too."
    if findings:
        yield from slice_checks(step.scope, findings, "is not significantly worse", note)
    else:
        reason = f"No slice by {step.scope.by} has the two units that a test needs.{note}"
        yield step.scope.check(Finding("not_significantly_worse", not weak, reason))

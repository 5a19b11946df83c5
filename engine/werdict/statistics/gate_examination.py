"""Applying a gate's rules to one candidate, as a whole and slice by slice."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from werdict.analysis.grouping import Grouping, group
from werdict.analysis.measures import Measure, counts_errors, measure, measure_if_counted
from werdict.analysis.speakers import sliced
from werdict.errors import InputError
from werdict.model.alignments import INSERTION
from werdict.model.counts import errors_and_lengths
from werdict.model.formatting import metric_noun
from werdict.model.part import Parts
from werdict.model.schemas.comparison import GateCheck
from werdict.statistics import gate_tests
from werdict.statistics.gate_checks import PendingTests, Scope, slice_checks
from werdict.statistics.gate_limits import Finding, Quotient, apply_limits
from werdict.statistics.gate_rules import ListedRule
from werdict.statistics.paired import Matched

if TYPE_CHECKING:
    from werdict.results.result import Result


class Examination:
    """A candidate and its baseline, to which rules are applied one by one."""

    def __init__(self, candidate: "Result | None", baseline: "Result | None", dataset: str | None) -> None:
        self._candidate, self._baseline, self._dataset = candidate, baseline, dataset
        self._tested: set[Scope] = set()
        # The slice keys that rules have asked for in vain. Another dataset of the suite may have them.
        self.lacking: dict[str | None, InputError] = {}

    def apply(self, rule: ListedRule) -> list[GateCheck | PendingTests]:
        try:
            return list(self._apply(rule))
        except InputError as fault:
            fault.detail = f"{self._dataset}: {fault.detail}" if self._dataset else fault.detail
            raise

    def _apply(self, rule: ListedRule) -> Iterator[GateCheck | PendingTests]:
        candidate, baseline, scope = self._candidate, self._baseline, Scope(self._dataset, rule.metric)
        assert candidate
        after = _quotient(candidate, rule.metric)
        before = _quotient(baseline, rule.metric) if baseline else None
        is_silence = not after.whole and counts_errors(rule.metric, candidate.options.unit)
        limits_rate = any(
            limit is not None for limit in (rule.max_error_rate, rule.max_value, rule.min_value)
        )
        if not (after.whole and (not before or before.whole)) and (limits_rate or not is_silence):
            cause = ": its references are empty. On silence, set max_insertions" if is_silence else ""
            reason = f"The {'baseline' if after.whole else 'job'}'s {metric_noun(rule.metric)} is undefined"
            yield scope.check(Finding("defined", False, f"{reason}{cause}."))
            return
        matched = Matched(baseline, candidate, rule.metric) if baseline else None
        yield from map(scope.check, apply_limits(rule, after, before, candidate.metrics.insertions))
        if baseline and matched and rule.tests_significance and self._is_new(scope):
            whole = Matched(baseline, candidate, "insertions_per_utterance") if is_silence else matched
            yield PendingTests(scope, [gate_tests.whole_test(whole)])
        if not rule.by:
            return
        rows = sliced(candidate, rule.by)
        if baseline and rows is not candidate:
            matched = Matched(_by_the_same_speakers(baseline, rows), rows, rule.metric)
        if grouping := self._group(rule.by, rows, matched):
            yield from self._apply_by_slice(rule, scope._replace(by=rule.by), rows, grouping, matched)

    def _is_new(self, scope: Scope) -> bool:
        """A test that two rules ask for counts once in the correction."""
        is_new = scope not in self._tested
        self._tested.add(scope)
        return is_new

    def _group(self, by: str, result: Parts, matched: Matched | None) -> Grouping | None:
        try:
            if matched:
                return matched.group(by)
            return group(result.labels, errors_and_lengths(result.counts)[1], by)
        except InputError as fault:
            if fault.code != "unknown_slice_key":
                raise
            self.lacking[by] = fault
            return None

    def _apply_by_slice(
        self, rule: ListedRule, scope: Scope, result: Parts, grouping: Grouping, matched: Matched | None
    ) -> Iterator[GateCheck | PendingTests]:
        measures = matched.measures if matched else [measure(result, rule.metric)]
        measures[-1].require_sliceable(grouping, scope.by or "")
        if rule.limits_value or rule.limits_regression:
            insertions = result.counts[matched.candidate_rows if matched else slice(None), INSERTION]
            after = _quotients(measures[-1], grouping)
            before = _quotients(measures[0], grouping) if matched else [None] * len(after)
            found: dict[str, list[tuple[str | None, Finding]]] = {}
            columns = (grouping.values, after, before, np.bincount(grouping.codes, insertions).tolist())
            for value, new, old, inserted in zip(*columns, strict=True):
                for finding in apply_limits(rule, new, old, int(inserted)):
                    found.setdefault(finding.rule, []).append((value, finding))
            for findings in found.values():
                yield from slice_checks(scope, findings, f"is within {findings[0][1].rule}")
        if matched and rule.tests_significance and self._is_new(scope):
            yield PendingTests(scope, gate_tests.slice_tests(matched, grouping), grouping.values)


def _by_the_same_speakers(baseline: Parts, candidate: Parts) -> Parts:
    """Take the baseline's recordings apart by speaker, as the candidate's have been."""
    rows = sliced(baseline, "speaker")
    if set(rows.labels.ids) != set(candidate.labels.ids):
        detail = "The two jobs' references name different speakers."
        raise InputError("invalid_gate", detail, "Score both on the same references.", field="by")
    return rows


def _quotient(result: "Result", metric: str) -> Quotient:
    if found := measure_if_counted(result, metric):
        return Quotient(Fraction(found.numerators.sum().item()), Fraction(found.denominators.sum().item()))
    value = result.value(metric)
    return Quotient(Fraction(str(value or 0)), Fraction(value is not None))


def _quotients(found: Measure, grouping: Grouping) -> list[Quotient]:
    sums = (np.bincount(grouping.codes, column).tolist() for column in (found.numerators, found.denominators))
    return [Quotient(Fraction(part), Fraction(whole)) for part, whole in zip(*sums, strict=True)]

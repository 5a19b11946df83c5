"""Pass or fail a job, or a system's jobs on a suite of datasets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from werdict.analysis.grouping import Grouping, group
from werdict.analysis.measures import Measure, counts_errors, measure, measure_if_counted
from werdict.analysis.speakers import sliced
from werdict.errors import InputError, first_few
from werdict.model.alignments import INSERTION
from werdict.model.counts import errors_and_lengths
from werdict.model.formatting import counted, merged_warnings, metric_noun
from werdict.model.part import Parts
from werdict.model.schemas.comparison import GateCheck, Judgement
from werdict.statistics import gate_tests
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.gate_limits import Finding, Quotient, apply_limits
from werdict.statistics.gate_rules import GateRules, ListedRule, parse_rules
from werdict.statistics.gate_tests import PairedTest
from werdict.statistics.paired import Matched

if TYPE_CHECKING:
    from werdict.results.result import Result

Stored = Mapping[str, Any]
# Of the slices that break one rule, so many get a check of their own.
_LISTED = 20


class Run(NamedTuple):
    """A job as the API shows it, or None if there is none, and its result if it has succeeded."""

    job: Stored | None
    result: "Result | None" = None

    @classmethod
    def of(cls, result: "Result") -> Self:
        return cls(
            {"status": "succeeded", "result": result.to_dict(), "options": dict(result.options)}, result
        )


class Trial(NamedTuple):
    """What is judged on one set of references. In a suite, it has its dataset's name."""

    candidate: Run
    baseline: Run | None = None
    dataset: str | None = None


class _Scope(NamedTuple):
    dataset: str | None
    metric: str | None = None
    by: str | None = None

    def check(self, finding: Finding, value: str | None = None, is_slice: bool = False) -> GateCheck:
        place = [self.dataset, f"{self.by} {_named(value)}" if is_slice else None]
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


class _Tests(NamedTuple):
    """Tests that wait for their correction: one of a whole job, or one for each of some slices."""

    scope: _Scope
    tests: list[PairedTest]
    values: Sequence[str | None] = ()


def gate(candidate: "Result", baseline: "Result | None" = None, **rules: Any) -> Judgement:
    """Judge a result by a gate's rules, such as `max_error_rate="12%"` or `by="accent"`."""
    return judge(parse_rules(rules), [Trial(Run.of(candidate), Run.of(baseline) if baseline else None)])


def judge(rules: GateRules, trials: Iterable[Trial]) -> Judgement:
    """Apply a gate's rules; what cannot be judged fails. Raise InputError if a rule cannot apply."""
    listed = rules.listed()
    steps: list[GateCheck | _Tests] = []
    warnings: dict[str | None, list[str]] = {}
    # A key must slice some dataset, or a misspelt one would turn its rule off.
    unsliced: dict[str | None, InputError] = {}
    sliced_by: set[str | None] = set()
    for trial in trials:
        for rule in listed:
            rule.require_sound(trial.baseline is not None)
        own, judged = [rule for rule in listed if rule.applies_to(trial.dataset)], _Judged(trial)
        faults = list(_faults(trial)) or [Finding("covered", False, "No rule applies to it.")] * (not own)
        steps += map(_Scope(trial.dataset).check, faults)
        steps += [step for rule in own if not faults for step in judged.apply(rule)]
        sliced_by |= {rule.by for rule in own} - judged.lacking.keys()
        unsliced |= judged.lacking
        lacking = [f"There are no slices by {by!r}, so only the whole is judged." for by in judged.lacking]
        warnings[trial.dataset] = [*_warnings(trial), *lacking]
    for by in unsliced.keys() - sliced_by:
        raise unsliced[by]
    _require_datasets(listed, list(warnings))
    checks = list({tuple(check.values()): check for check in _settle(steps)}.values())
    return _judgement(checks, merged_warnings((name or "", own) for name, own in warnings.items()))


def refuse(rule: str, reason: str) -> Judgement:
    """Return the judgement on what cannot be put to trial at all."""
    return _judgement([_Scope(None).check(Finding(rule, False, reason))], [])


def _judgement(checks: list[GateCheck], warnings: list[str]) -> Judgement:
    failed = [check for check in checks if not check["passed"]]
    reasons = " ".join(check["reason"] for check in (failed or checks)[:_LISTED])
    return {
        "passed": not failed,
        "summary": f"{'Failed' if failed else 'Passed'}. {reasons}",
        "checks": checks,
        "warnings": warnings,
    }


def _require_datasets(rules: Sequence[ListedRule], names: Sequence[str | None]) -> None:
    """A misspelt name would turn its rule off."""
    known = list(filter(None, names))
    for unknown in (name for rule in rules for name in rule.datasets or () if name not in known):
        remedy = (
            f"The suite has {first_few(known, len(known), 20)}." if known else "Only a suite has datasets."
        )
        raise InputError("invalid_gate", f"A rule names the dataset {unknown!r}.", remedy, field="rules")


def _warnings(trial: Trial) -> list[str]:
    runs = {"Candidate": trial.candidate, "Baseline": trial.baseline}
    results = {name: run.job.get("result") for name, run in runs.items() if run and run.job}
    return merged_warnings((name, result["warnings"]) for name, result in results.items() if result)


def _faults(trial: Trial) -> Iterator[Finding]:
    """Find what fails under any rules. Gaps in the baseline count too: they would hide a regression."""
    runs = {"job": trial.candidate} | ({"baseline": trial.baseline} if trial.baseline else {})
    terms = {}
    for name, (stored, _) in runs.items():
        if stored is None:
            yield Finding("present", False, f"The {name.replace('job', 'candidate')} has no job on it.")
            continue
        if stored["status"] != "succeeded":
            cause = (stored.get("error") or {}).get("detail", "")
            reason = f"The {name} has not succeeded: its status is {stored['status']}. {cause}"
            yield Finding("succeeded", False, reason.rstrip())
            continue
        result, coverage = stored["result"], stored["result"]["coverage"]
        terms[name] = ComparisonKey(result["signature"], result["fingerprint"], stored.get("options") or {})
        if coverage["missing"]:
            share = f"{coverage['missing']:,} of {coverage['utterances']:,}"
            yield Finding("complete", False, f"The {name} is missing hypotheses for {share} references.")
        for suspicion in result.get("suspicions", ()):
            yield Finding("plausible", False, f"The {name}'s result cannot be trusted. {suspicion}")
    if len(terms) == 2:
        try:
            require_comparable(terms["baseline"], terms["job"])
        except InputError as refusal:
            yield Finding("comparable", False, f"{refusal.detail} {refusal.remedy}")


class _Judged:
    """A trial to which rules are applied one by one, if it has no fault."""

    def __init__(self, trial: Trial) -> None:
        self._candidate, self._dataset = trial.candidate.result, trial.dataset
        self._baseline = trial.baseline.result if trial.baseline else None
        self._tested: set[_Scope] = set()
        # The slice keys that rules have asked for in vain. Another dataset of the suite may have them.
        self.lacking: dict[str | None, InputError] = {}

    def apply(self, rule: ListedRule) -> list[GateCheck | _Tests]:
        try:
            return list(self._apply(rule))
        except InputError as fault:
            fault.detail = f"{self._dataset}: {fault.detail}" if self._dataset else fault.detail
            raise

    def _apply(self, rule: ListedRule) -> Iterator[GateCheck | _Tests]:
        candidate, baseline, scope = self._candidate, self._baseline, _Scope(self._dataset, rule.metric)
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
            yield _Tests(scope, [gate_tests.whole_test(whole)])
        if not rule.by:
            return
        rows = sliced(candidate, rule.by)
        if baseline and rows is not candidate:
            matched = Matched(_by_the_same_speakers(baseline, rows), rows, rule.metric)
        if grouping := self._group(rule.by, rows, matched):
            yield from self._apply_by_slice(rule, scope._replace(by=rule.by), rows, grouping, matched)

    def _is_new(self, scope: _Scope) -> bool:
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
        self, rule: ListedRule, scope: _Scope, result: Parts, grouping: Grouping, matched: Matched | None
    ) -> Iterator[GateCheck | _Tests]:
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
                yield from _slice_checks(scope, findings, f"is within {findings[0][1].rule}")
        if matched and rule.tests_significance and self._is_new(scope):
            yield _Tests(scope, gate_tests.slice_tests(matched, grouping), grouping.values)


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


def _named(value: str | None) -> str:
    return "(none)" if value is None else value[:80]


def _slice_checks(
    scope: _Scope, findings: Sequence[tuple[str | None, Finding]], claim: str, note: str = ""
) -> Iterator[GateCheck]:
    """Give the worst of the slices that failed a check each, and sum up the others."""
    rule, noun = findings[0][1].rule, metric_noun(scope.metric or "")
    failed = sorted((one for one in findings if not one[1].passed), key=lambda one: -one[1].excess)
    for value, finding in failed[:_LISTED]:
        yield scope.check(finding, value, is_slice=True)
    if more := len(failed[_LISTED:]):
        reason = f"The {noun} also fails {rule} in {counted(more, 'more slice')} by {scope.by}."
        yield scope.check(Finding(rule, False, reason))
    if passed := len(findings) - len(failed):
        reason = f"The {noun} {claim} in {passed:,} of {counted(len(findings), 'slice')} by {scope.by}.{note}"
        yield scope.check(Finding(rule, True, reason))


def _settle(steps: Sequence[GateCheck | _Tests]) -> Iterator[GateCheck]:
    """Correct the tests and turn them into checks.

    Whole jobs and slices are corrected apart, so that a rule by slice never makes a gate more lenient. Only a
    loss fails, so equal systems fail the first family 2.5% of the time. Slices get half of that, which
    leaves room below 5% for what the tests only approximate.
    """
    p_values, counts = {}, {}
    for of_slices in (False, True):
        family = [step for step in steps if isinstance(step, _Tests) and bool(step.scope.by) == of_slices]
        found = gate_tests.corrected([test for step in family for test in step.tests], 1 + of_slices)
        p_values[of_slices], counts[of_slices] = iter(found), len(found) - found.count(None)
    for step in steps:
        if not isinstance(step, _Tests):
            yield step
        elif step.scope.by:
            yield from _settle_slices(step, [next(p_values[True]) for _ in step.tests], counts[True])
        else:
            yield step.scope.check(
                gate_tests.judge_whole(step.tests[0], next(p_values[False]), counts[False])
            )


def _settle_slices(step: _Tests, p_values: Sequence[float | None], count: int) -> Iterator[GateCheck]:
    findings, weak = [], []
    for value, test, p in zip(step.values, step.tests, p_values, strict=True):
        own = list(gate_tests.judge_slice(test, p, count))
        findings += [(value, finding) for finding in own]
        if test.is_weak and all(finding.passed for finding in own):
            weak.append(_named(value))
    note = ""
    if weak:
        listed = first_few(weak, len(weak))
        note = f" It got worse in {listed}, with too few units to tell from chance: set max_regression too."
    if findings:
        yield from _slice_checks(step.scope, findings, "is not significantly worse", note)
    else:
        reason = f"No slice by {step.scope.by} has the two units that a test needs.{note}"
        yield step.scope.check(Finding("not_significantly_worse", not weak, reason))

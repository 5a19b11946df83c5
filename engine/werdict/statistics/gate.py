"""Pass or fail a job, or a system's jobs on a suite of datasets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from werdict.errors import InputError, first_few
from werdict.model.formatting import merged_warnings
from werdict.model.schemas.comparison import GateCheck, Judgement
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.gate_checks import MOST_LISTED, PendingTests, Scope, settle_tests
from werdict.statistics.gate_examination import Examination
from werdict.statistics.gate_limits import Finding
from werdict.statistics.gate_rules import GateRules, ListedRule, parse_rules

if TYPE_CHECKING:
    from werdict.results.result import Result

Stored = Mapping[str, Any]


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


def gate(candidate: "Result", baseline: "Result | None" = None, **rules: Any) -> Judgement:
    """Judge a result by a gate's rules, such as `max_error_rate="12%"` or `by="accent"`."""
    return judge(parse_rules(rules), [Trial(Run.of(candidate), Run.of(baseline) if baseline else None)])


def judge(rules: GateRules, trials: Iterable[Trial]) -> Judgement:
    """Apply a gate's rules; what cannot be judged fails. Raise InputError if a rule cannot apply."""
    listed = rules.listed()
    steps: list[GateCheck | PendingTests] = []
    warnings: dict[str | None, list[str]] = {}
    # A key must slice some dataset, or a misspelt one would turn its rule off.
    unsliced: dict[str | None, InputError] = {}
    sliced_by: set[str | None] = set()
    for trial in trials:
        for rule in listed:
            rule.require_sound(trial.baseline is not None)
        own = [rule for rule in listed if rule.applies_to(trial.dataset)]
        baseline = trial.baseline.result if trial.baseline else None
        judged = Examination(trial.candidate.result, baseline, trial.dataset)
        faults = list(_faults(trial)) or [Finding("covered", False, "No rule applies to it.")] * (not own)
        steps += map(Scope(trial.dataset).check, faults)
        steps += [step for rule in own if not faults for step in judged.apply(rule)]
        sliced_by |= {rule.by for rule in own} - judged.lacking.keys()
        unsliced |= judged.lacking
        lacking = [f"There are no slices by {by!r}, so only the whole is judged." for by in judged.lacking]
        warnings[trial.dataset] = [*_warnings(trial), *lacking]
    for by in unsliced.keys() - sliced_by:
        raise unsliced[by]
    _require_datasets(listed, list(warnings))
    checks = list({tuple(check.values()): check for check in settle_tests(steps)}.values())
    return _judgement(checks, merged_warnings((name or "", own) for name, own in warnings.items()))


def refuse(rule: str, reason: str) -> Judgement:
    """Return the judgement on what cannot be put to trial at all."""
    return _judgement([Scope(None).check(Finding(rule, False, reason))], [])


def _judgement(checks: list[GateCheck], warnings: list[str]) -> Judgement:
    failed = [check for check in checks if not check["passed"]]
    reasons = " ".join(check["reason"] for check in (failed or checks)[:MOST_LISTED])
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

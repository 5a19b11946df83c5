"""Pass or fail a job for CI, from jobs and a comparison as the API shows them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, ValidationError

from werdict.errors import InputError
from werdict.model.formatting import percent, points
from werdict.statistics.comparability import ComparisonKey, require_comparable

if TYPE_CHECKING:
    from werdict.model.schemas.comparison import GateCheck, Judgement

Stored = Mapping[str, Any]


def _read_limit(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    if isinstance(value, str) and value.rstrip().endswith("%"):
        # Through the exponent, because 0.7 / 100 is not the float nearest to 0.007.
        return f"{value.rstrip().removesuffix('%').strip()}e-2"
    return value


# At most 1, so that 12 meant as a percentage is refused and does not pass every job.
Limit = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False), BeforeValidator(_read_limit)]


class GateRules(BaseModel):
    """Limits are fractions, or text such as "12%". A value on its limit passes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    max_error_rate: Limit | None = Field(None, description="The highest error rate that passes.")
    max_regression: Limit | None = Field(
        None, description="How far the error rate may rise above the baseline's: 0.005 is half a point."
    )
    max_relative_regression: Limit | None = Field(
        None, description="The same, as a share of the baseline's error rate."
    )
    not_significantly_worse: StrictBool = Field(
        False, description="Fail on the verdict `worse`. It applies if a baseline has no other rule."
    )

    @property
    def limits_regression(self) -> bool:
        return self.max_regression is not None or self.max_relative_regression is not None

    @property
    def tests_significance(self) -> bool:
        """Whether a baseline, if there is one, is judged by a comparison."""
        return self.not_significantly_worse or not self.limits_regression


def parse_rules(values: Mapping[str, Any]) -> GateRules:
    """Build rules, or raise an InputError that names the one at fault."""
    try:
        return GateRules.model_validate(values)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        remedy = "Give a limit as a fraction from 0 to 1, such as 0.12, or with its sign, such as 12%."
        raise InputError("invalid_gate", f"{fault['msg']}.", remedy, field=str(fault["loc"][0])) from None


def needs_comparison(rules: GateRules, job: Stored, baseline: Stored | None) -> bool:
    """Whether `judge` will ask for the comparison of this baseline and job."""
    return baseline is not None and rules.tests_significance and not list(_faults(job, baseline))


def judge(
    rules: GateRules, job: Stored, baseline: Stored | None = None, comparison: Stored | None = None
) -> Judgement:
    """Apply a gate's rules; what cannot be judged fails. Raise InputError if no rule can apply."""
    if baseline is None and (rules.limits_regression or rules.not_significantly_worse):
        detail = "A rule about regression needs a baseline."
        raise InputError("invalid_gate", detail, "Name the job to compare with.", field="baseline")
    if baseline is None and rules.max_error_rate is None:
        raise InputError("invalid_gate", "The gate has no rule.", "Give max_error_rate, a baseline, or both.")
    checks = list(_faults(job, baseline)) or list(_apply(rules, job, baseline, comparison))
    failed = [check for check in checks if not check["passed"]]
    reasons = " ".join(check["reason"] for check in failed or checks)
    return {
        "passed": not failed,
        "summary": f"{'Failed' if failed else 'Passed'}. {reasons}",
        "checks": checks,
    }


def _check(rule: str, passed: bool, reason: str) -> GateCheck:
    return {"rule": rule, "passed": passed, "reason": reason}


def _unfinished(name: str, stored: Stored) -> str:
    cause = (stored.get("error") or {}).get("detail", "")
    return f"The {name} has not succeeded: its status is {stored['status']}. {cause}".rstrip()


def _faults(job: Stored, baseline: Stored | None) -> Iterator[GateCheck]:
    """Find what fails under any rules. Gaps in the baseline count too: they would hide a regression."""
    jobs = {"job": job} if baseline is None else {"job": job, "baseline": baseline}
    terms = {}
    for name, stored in jobs.items():
        if stored["status"] != "succeeded":
            yield _check("succeeded", False, _unfinished(name, stored))
            continue
        result, coverage = stored["result"], stored["result"]["coverage"]
        terms[name] = ComparisonKey(result["signature"], result["fingerprint"], stored.get("options") or {})
        for suspicion in result.get("suspicions", ()):
            yield _check("plausible", False, f"The {name}'s result cannot be trusted. {suspicion}")
        if coverage["missing"]:
            share = f"{coverage['missing']:,} of {coverage['utterances']:,}"
            yield _check("complete", False, f"The {name} is missing hypotheses for {share} references.")
        if result["metrics"]["error_rate"] is None:
            yield _check("defined", False, f"The {name}'s error rate is undefined: its references are empty.")
    if len(terms) == 2:
        try:
            require_comparable(terms["baseline"], terms["job"])
        except InputError as refusal:
            yield _check("comparable", False, f"{refusal.detail} {refusal.remedy}")


def _exact_rate(job: Stored) -> Fraction:
    # In floats, 0.07 - 0.05 is more than 0.02.
    metrics = job["result"]["metrics"]
    return Fraction(metrics["errors"], metrics["reference_length"])


def _apply(
    rules: GateRules, job: Stored, baseline: Stored | None, comparison: Stored | None
) -> Iterator[GateCheck]:
    rate = _exact_rate(job)
    if (limit := rules.max_error_rate) is not None:
        finding = f"The error rate is {percent(float(rate))}"
        yield _limited("max_error_rate", rate <= Fraction(str(limit)), finding, percent(limit))
    if baseline is None:
        return
    before = _exact_rate(baseline)
    rise = rate - before
    finding = (
        f"The error rate went from {percent(float(before))} to {percent(float(rate))} "
        f"({points(float(rise))} points)"
    )
    if (limit := rules.max_regression) is not None:
        yield _limited("max_regression", rise <= Fraction(str(limit)), finding, f"{points(limit)} points")
    if (limit := rules.max_relative_regression) is not None:
        allowed = before * Fraction(str(limit))
        wording = f"{percent(limit)} of the baseline's rate ({points(float(allowed))} points)"
        yield _limited("max_relative_regression", rise <= allowed, finding, wording)
    if rules.tests_significance:
        yield _check("not_significantly_worse", *_not_worse(comparison))


def _limited(rule: str, passed: bool, finding: str, limit: str) -> GateCheck:
    return _check(rule, passed, f"{finding}, {'within' if passed else 'above'} the limit of {limit}.")


def _not_worse(comparison: Stored | None) -> tuple[bool, str]:
    if comparison is None:
        return False, "The job has not been compared with the baseline."
    if comparison["status"] != "succeeded":
        return False, _unfinished("comparison", comparison)
    result = comparison["result"]
    if result["interval"] is None and result["difference"] > 0:
        advice = "A rise that cannot be tested fails: score more utterances, or set max_regression instead."
        return False, f"{result['summary']} {advice}"
    return result["verdict"] != "worse", " ".join([result["summary"], *result["warnings"]])

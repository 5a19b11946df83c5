"""A gate's limits on values and regressions. In floats 0.07 - 0.05 is more than 0.02, so all is exact."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from werdict.model.formatting import change_in, figure, metric_noun, percent
from werdict.model.metric_specs import require_output
from werdict.statistics.gate_rules import Rule


class Quotient(NamedTuple):
    """A metric's two sums in a job or a slice."""

    part: Fraction
    whole: Fraction

    @property
    def value(self) -> Fraction | None:
        return self.part / self.whole if self.whole else None


class Finding(NamedTuple):
    rule: str
    passed: bool
    reason: str
    # How far past its limit it is, to put the worst slices first.
    excess: float = 0


def apply_limits(rule: Rule, after: Quotient, before: Quotient | None, insertions: int) -> Iterator[Finding]:
    """Apply each limit of a rule. Where the metric is undefined, its faults are judged if it has any."""
    for name in ("max_error_rate", "max_value", "min_value"):
        if (limit := getattr(rule, name)) is not None:
            yield from _limit_value(rule.metric, name, _exact(limit), after)
    if rule.max_insertions is not None:
        finding = f"The number of insertions is {insertions:,}"
        limit = rule.max_insertions
        yield _limited("max_insertions", insertions - _exact(limit), finding, f"{limit:,.10g}")
    for name in ("max_regression", "max_relative_regression"):
        if before and (limit := getattr(rule, name)) is not None:
            yield from _limit_regression(rule.metric, name, _exact(limit), before, after)


def _exact(limit: float) -> Fraction:
    return Fraction(str(limit))


def _limited(rule: str, excess: Fraction, finding: str, limit: str, past: str = "above") -> Finding:
    reason = f"{finding}, {past if excess > 0 else 'within'} the limit of {limit}."
    return Finding(rule, excess <= 0, reason, float(excess))


def _limit_value(metric: str, rule: str, limit: Fraction, after: Quotient) -> Iterator[Finding]:
    sign, noun = require_output(metric).sign, metric_noun(metric)
    if (value := after.value) is not None:
        finding, past = f"The {noun} is {figure(float(value), metric)}", "above" if sign > 0 else "below"
        yield _limited(rule, sign * (value - limit), finding, figure(float(limit), metric), past)
    elif after.part:
        reason = f"The {noun} has no reference to go by, and yet {abs(float(after.part)):,.10g} insertions."
        yield Finding(rule, False, reason, float("inf"))


def _limit_regression(
    metric: str, rule: str, limit: Fraction, before: Quotient, after: Quotient
) -> Iterator[Finding]:
    sign, old, new = require_output(metric).sign, before.value, after.value
    is_relative = rule == "max_relative_regression"
    if old is not None and new is not None:
        finding = (
            f"The {metric_noun(metric)} went from {figure(float(old), metric)} to "
            f"{figure(float(new), metric)} ({change_in(float(new - old), metric)})"
        )
        allowed = abs(old) * limit if is_relative else limit
        wording = change_in(float(sign * allowed), metric)
        if is_relative:
            wording = f"{percent(float(limit))} of the baseline's rate ({wording})"
        yield _limited(rule, sign * (new - old) - allowed, finding, wording, "above" if sign > 0 else "past")
    elif old is None and new is None and (sign > 0 or before.part or after.part):
        old, new = abs(before.part), abs(after.part)
        finding = f"With no reference to go by, insertions went from {float(old):,.10g} to {float(new):,.10g}"
        # Any share of no words is none.
        allowed = old * limit if is_relative else Fraction(0)
        yield _limited(rule, new - old - allowed, finding, f"+{int(allowed):,}")

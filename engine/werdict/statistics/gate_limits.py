"""A gate's limits on values and regressions. In floats 0.07 - 0.05 is more than 0.02, so all is exact."""

import re
from collections.abc import Callable, Iterator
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


def _told_apart(one: Fraction, other: Fraction, metric: str, write: Callable[[float, str], str]) -> list[str]:
    """Write two figures, with more decimals if they differ but would read the same."""
    usual = texts = [write(float(value), metric) for value in (one, other)]
    scale = 1 if require_output(metric).format else 100
    for decimals in range(3, 16):
        if one == other or texts[0] != texts[1]:
            break
        numbers = (f"{float(abs(value) * scale):.{decimals}f}" for value in (one, other))
        texts = [
            re.sub(r"\d[\d.e-]*", number, text, count=1) for number, text in zip(numbers, usual, strict=True)
        ]
    return texts


def _limit_value(metric: str, rule: str, limit: Fraction, after: Quotient) -> Iterator[Finding]:
    sign, noun = require_output(metric).sign, metric_noun(metric)
    if (value := after.value) is not None:
        shown, allowed = _told_apart(value, limit, metric, figure)
        past = "above" if sign > 0 else "below"
        yield _limited(rule, sign * (value - limit), f"The {noun} is {shown}", allowed, past)
    elif after.part:
        reason = f"The {noun} has no reference to go by, and yet {abs(float(after.part)):,.10g} insertions."
        yield Finding(rule, False, reason, float("inf"))


def _limit_regression(
    metric: str, rule: str, limit: Fraction, before: Quotient, after: Quotient
) -> Iterator[Finding]:
    sign, old, new = require_output(metric).sign, before.value, after.value
    is_relative = rule == "max_relative_regression"
    if old is not None and new is not None:
        allowed = abs(old) * limit if is_relative else limit
        moved, wording = _told_apart(new - old, sign * allowed, metric, change_in)
        first, second = _told_apart(old, new, metric, figure)
        finding = f"The {metric_noun(metric)} went from {first} to {second} ({moved})"
        if is_relative:
            wording = f"{percent(float(limit))} of the baseline's rate ({wording})"
        yield _limited(rule, sign * (new - old) - allowed, finding, wording, "above" if sign > 0 else "past")
    elif old is None and new is None and (sign > 0 or before.part or after.part):
        old, new = abs(before.part), abs(after.part)
        finding = f"With no reference to go by, insertions went from {float(old):,.10g} to {float(new):,.10g}"
        # Any share of no words is none.
        allowed = old * limit if is_relative else Fraction(0)
        yield _limited(rule, new - old - allowed, finding, f"+{int(allowed):,}")

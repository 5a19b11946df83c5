"""The rules of a gate. The command reads them without loading NumPy."""

import tomllib
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from werdict.errors import InputError
from werdict.model.metric_specs import output_of, require_output

MOST_RULES = 50
_MOST_FILE_BYTES = 100_000
# The TOML parser takes memory by the square of a dotted key's length.
_MOST_DOTS_IN_A_LINE = 500
_LIMITS = ("max_error_rate", "max_value", "min_value", "max_regression", "max_relative_regression")
_Limit = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Name = Annotated[str, Field(min_length=1, max_length=200)]


class Rule(BaseModel):
    """Limits are fractions, or text such as "12%". A value on its limit passes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # First, because the limits are read on its scale.
    metric: _Name = Field("error_rate", description="The metric to judge, such as cer or keyword_recall.")
    by: _Name | None = Field(None, description="A key to slice by. Each slice must pass, and the whole.")
    max_error_rate: _Limit | None = Field(None, description="The highest error rate that passes.")
    max_value: _Limit | None = Field(None, description="The highest value that passes, if lower is better.")
    min_value: _Limit | None = Field(None, description="The lowest value that passes, if higher is better.")
    max_insertions: _Limit | None = Field(None, description="The most insertions that pass, as on silence.")
    max_regression: _Limit | None = Field(
        None, description="How much worse than the baseline's the metric may be: 0.005 is half a point."
    )
    max_relative_regression: _Limit | None = Field(
        None, description="How much worse the metric may be, as a share of the baseline's value."
    )
    not_significantly_worse: StrictBool = Field(
        False,
        description="Fail if significantly worse than the baseline. On unless a regression limit is set.",
    )

    @field_validator(*_LIMITS, "max_insertions", mode="before")
    @classmethod
    def _read_limit(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool):
            raise ValueError("it must be a number")
        if not (isinstance(value, str) and value.rstrip().endswith("%")):
            return value
        if _scale(info) != 1:
            raise ValueError("this one is not a percentage")
        # Through the exponent, because 0.7 / 100 is not the float nearest to 0.007.
        return f"{value.rstrip().removesuffix('%').strip()}e-2"

    @field_validator(*_LIMITS)
    @classmethod
    def _check_scale(cls, value: float | None, info: ValidationInfo) -> float | None:
        # So that 12 meant as a percentage is refused and does not pass every job.
        if value is not None and value > _scale(info):
            advice = (
                f". For {value:g} percent, write {value:g}%" if _scale(info) == 1 and value <= 100 else ""
            )
            raise ValueError(f"it must be at most {_scale(info):g}{advice}")
        return value

    @property
    def limits_regression(self) -> bool:
        return self.max_regression is not None or self.max_relative_regression is not None

    @property
    def limits_value(self) -> bool:
        limits = (self.max_error_rate, self.max_value, self.min_value, self.max_insertions)
        return any(limit is not None for limit in limits)

    @property
    def tests_significance(self) -> bool:
        """Whether a baseline, if there is one, is judged by a comparison."""
        implied = not self.limits_regression and require_output(self.metric).is_ratio
        return self.not_significantly_worse or implied

    def require_sound(self, has_baseline: bool) -> None:
        """Raise an InputError if the rule cannot apply, or could not fail."""
        output = require_output(self.metric)
        wrong_way = ["min_value"] if output.better == "lower" else ["max_error_rate", "max_value"]
        for name in wrong_way:
            if getattr(self, name) is not None:
                remedy = f"Use {'max_value' if output.better == 'lower' else 'min_value'}."
                detail = f"For {self.metric}, {output.better} is better."
                raise InputError("invalid_gate", detail, remedy, field=name)
        if not has_baseline and (self.limits_regression or self.not_significantly_worse):
            detail = "A rule about regression needs a baseline."
            raise InputError("invalid_gate", detail, "Name the job to compare with.", field="baseline")
        is_limited = self.limits_value or self.limits_regression
        if not has_baseline and not is_limited:
            remedy = "Give a limit such as max_error_rate, or a baseline, or both."
            raise InputError("invalid_gate", "The gate has no rule.", remedy)
        if not output.is_ratio and (self.not_significantly_worse or self.by or not is_limited):
            detail = f"{output.title} is not a quotient of sums, so it cannot be tested, or gated by slice."
            remedy = "Give a limit on its value, or max_regression."
            raise InputError("invalid_gate", detail, remedy, field="metric")


def _scale(info: ValidationInfo) -> float:
    if info.field_name == "max_insertions":
        return float("inf")
    output = output_of(info.data.get("metric", ""))
    return output.scale if output and info.field_name != "max_relative_regression" else 1


class ListedRule(Rule):
    datasets: list[_Name] | None = Field(
        None, min_length=1, max_length=100, description="In a suite, the datasets that it applies to."
    )

    def applies_to(self, dataset: str | None) -> bool:
        return self.datasets is None or dataset is None or dataset in self.datasets

    @classmethod
    def of(cls, rule: Rule) -> "ListedRule":
        return cls.model_construct(**{name: getattr(rule, name) for name in Rule.model_fields})


class GateRules(Rule):
    """One rule, a list of them in `rules`, or both."""

    rules: list[ListedRule] = Field([], max_length=MOST_RULES, description="Further rules. All must pass.")

    def listed(self) -> list[ListedRule]:
        own = ListedRule.of(self)
        return [own, *self.rules] if own.model_dump(exclude_defaults=True) or not self.rules else self.rules

    def metrics_on(self, dataset: str | None) -> list[str]:
        """Return the metrics that are judged on a suite's dataset, or on a lone job."""
        return list(dict.fromkeys(rule.metric for rule in self.listed() if rule.applies_to(dataset)))


def parse_rules(values: Mapping[str, Any], file: str | None = None) -> GateRules:
    """Build rules, or raise an InputError that names the one at fault."""
    try:
        return GateRules.model_validate(values)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
    place, detail = ".".join(map(str, fault["loc"])), f"{fault['msg'].removeprefix('Value error, ')}."
    remedy = "Give a limit as a fraction from 0 to 1, such as 0.12, or with its sign, such as 12%."
    if fault["type"] == "extra_forbidden" or not place.endswith(_LIMITS):
        remedy = f"A rule has the fields: {', '.join(ListedRule.model_fields)}."
    if file:
        raise InputError("invalid_gate", f"{place[:200]!r}: {detail}", remedy, file=file)
    raise InputError("invalid_gate", detail[:1].upper() + detail[1:], remedy, field=place)


def read_rule_file(content: bytes, name: str) -> list[ListedRule]:
    """Return the rules in a file of TOML or JSON, or raise an InputError that names the fault."""
    from werdict.formats import Upload, parse_json, read_text

    remedy = 'Write TOML, with a percentage in quotes as in "12%", or JSON.'
    if len(content) > _MOST_FILE_BYTES:
        raise InputError("invalid_gate", "This is too long to be a gate's rules.", remedy, file=name)
    text = read_text(Upload(name, content)).strip()
    if "".join(text[:100].split()).startswith(("{", "[{")) or name.lower().endswith(".json"):
        document = parse_json(text, file=name)
    elif any(line.count(".") > _MOST_DOTS_IN_A_LINE for line in text.split("\n")):
        raise InputError("invalid_gate", "A line is too long.", remedy, file=name)
    else:
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as fault:
            raise InputError("invalid_gate", f"{fault}.", remedy, file=name) from None
    if not document:
        raise InputError("invalid_gate", "The file has no rule.", "Add one, or leave it out.", file=name)
    return parse_rules({"rules": document} if isinstance(document, list) else document, name).listed()

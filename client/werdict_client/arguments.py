"""The types of what calls take."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Visibility = Literal["team", "organization"]
Role = Literal["reader", "writer", "admin"]
ExportFormat = Literal["csv", "jsonl", "json", "txt", "words", "html"]
ReportFormat = Literal["csv", "html"]


class Labels(TypedDict, total=False):
    name: str | None
    system: str | None
    checkpoint: str | None
    tags: Sequence[str]
    metadata: Mapping[str, Any]
    visibility: Visibility


class ReadSettings(TypedDict, total=False):
    format: str
    reference_format: str
    hypothesis_format: str
    encoding: str
    reference_encoding: str
    hypothesis_encoding: str
    ignore_extra_hypotheses: bool
    ignore_own_references: bool
    pair_by_position: bool
    id_column: str
    reference_column: str
    hypothesis_column: str
    speaker_column: str
    sheet: str
    tier: str
    channel: int | str
    score_speaker_labels: bool


class Ranking(TypedDict, total=False):
    metric: str
    checkpoints: Literal["highest", "best", "all"]


class Rule(TypedDict, total=False):
    """Limits are fractions, or text such as "12%"."""

    metric: str
    by: str | None
    max_error_rate: float | str | None
    max_value: float | str | None
    min_value: float | str | None
    max_insertions: float | None
    max_regression: float | str | None
    max_relative_regression: float | str | None
    not_significantly_worse: bool


class ListedRule(Rule, total=False):
    datasets: Sequence[str]


class GateRules(Rule, total=False):
    rules: Sequence[ListedRule]


class SystemChoice(TypedDict):
    system: str
    checkpoint: NotRequired[str | None]
    team: NotRequired[str | None]


class SuiteChanges(TypedDict, total=False):
    datasets: Sequence[str]
    description: str | None
    visibility: Visibility

"""The types of what calls take."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Visibility = Literal["team", "organization"]
Role = Literal["reader", "writer", "admin"]
ExportFormat = Literal["csv", "jsonl", "json", "txt", "words"]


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

"""The types of what calls take and give. Replies are the API's JSON, with times as RFC 3339 text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypeAlias, TypedDict

if TYPE_CHECKING:
    # For type checkers alone: running the client loads nothing of the engine.
    from werdict.formats.settings import Format
    from werdict.model.provenance import Reading
    from werdict.model.schemas import analysis as analysis
    from werdict.model.schemas.comparison import ComparisonResult, GateCheck
    from werdict.model.schemas.result import Coverage, MetricsDict, ResultDict, Sampling, UtteranceDict

Utterance: TypeAlias = "UtteranceDict"
ErrorAnalysis: TypeAlias = "analysis.ErrorAnalysis"
Slices: TypeAlias = "analysis.Slices"
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Visibility = Literal["team", "organization"]
Role = Literal["reader", "writer", "admin"]
ExportFormat = Literal["csv", "jsonl", "json", "txt", "words"]


class Labels(TypedDict, total=False):
    name: str | None
    system: str | None
    tags: Sequence[str]
    metadata: Mapping[str, Any]
    visibility: Visibility


class ReadSettings(TypedDict, total=False):
    format: "Format"
    reference_format: "Format"
    hypothesis_format: "Format"
    encoding: str
    ignore_extra_hypotheses: bool
    pair_by_position: bool
    id_column: str
    reference_column: str
    hypothesis_column: str
    speaker_column: str
    sheet: str


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    remedy: str
    field: NotRequired[str]
    file: NotRequired[str]
    line: NotRequired[int]
    request_id: NotRequired[str]


class Failure(TypedDict):
    code: str
    detail: str
    remedy: str


class _Work(TypedDict):
    id: str
    status: Status
    created_at: str
    finished_at: str | None
    error: Failure | None


class Job(_Work):
    progress: float
    team: str
    name: str | None
    system: str | None
    tags: list[str]
    metadata: dict[str, Any]
    visibility: Visibility
    dataset: str | None
    dataset_version: int | None
    utterances: int
    options: dict[str, Any]
    omitted_options: list[str]
    submitted_by: str | None
    rescored_from: str | None
    started_at: str | None
    result: "ResultDict | None"


class Comparison(_Work):
    baseline: str
    candidate: str
    result: "ComparisonResult | None"


class Gate(TypedDict):
    passed: bool
    summary: str
    checks: "list[GateCheck]"
    pending: bool
    job: str
    baseline: str | None
    comparison: str | None


class DatasetVersion(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: "list[Reading]"
    warnings: list[str]
    created_at: str


class Dataset(DatasetVersion):
    id: str
    team: str
    name: str
    visibility: Visibility
    versions: list[DatasetVersion]


class Score(TypedDict):
    job: str
    team: str
    system: str | None
    name: str | None
    metadata: dict[str, Any]
    created_at: str
    error_rate: float | None
    interval: list[float] | None
    sampling: "Sampling"
    coverage: "Coverage"
    metrics: "MetricsDict"
    warnings: list[str]


class RankedScore(Score):
    rank: int | None
    difference: float | None
    p_value: float | None
    tied_with_best: bool


class SignatureUse(TypedDict):
    signature: str
    jobs: int


class Leaderboard(TypedDict):
    dataset: str
    version: int
    signature: str | None
    signatures: list[SignatureUse]
    next_cursor: str | None
    items: list[RankedScore]


class Identity(TypedDict):
    key_id: str
    team: str
    role: Role
    operator: bool


class Team(TypedDict):
    name: str
    created_at: str


class Key(TypedDict):
    id: str
    team: str
    name: str | None
    role: Role
    operator: bool
    prefix: str
    created_at: str
    revoked_at: str | None


class NewKey(Key):
    key: str


class Event(TypedDict):
    action: str
    subject: str
    actor: dict[str, str | None] | None
    details: dict[str, Any]
    created_at: str

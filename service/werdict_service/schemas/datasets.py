"""Datasets, and their leaderboards and trends."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from werdict.model.provenance import Reading
from werdict.model.schemas.comparison import Standing
from werdict.model.schemas.result import Coverage, MetricsDict, Sampling
from werdict_service.schemas.arguments import Arguments, Paging
from werdict_service.schemas.inputs import Label, Utterance
from werdict_service.schemas.jobs import Period
from werdict_store.models import Visibility

MAX_RANKED = 100

_Version = Annotated[int, Field(ge=1, lt=2**31)]


class VersionView(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: list[Reading]
    warnings: list[str]
    created_at: datetime


class DatasetView(VersionView):
    """A dataset at one version. A job names it by its `id`, TEAM/NAME@VERSION."""

    id: str
    team: str
    name: str
    visibility: Visibility
    versions: list[VersionView]


class DatasetQuery(Paging):
    team: Label | None = None
    name: Label | None = None


class VersionQuery(Arguments):
    version: _Version | None = Field(None, description="The latest if left out.")


class DeletionQuery(Arguments):
    version: _Version | None = Field(None, description="Every version if left out.")


class ReferenceQuery(VersionQuery, Paging):
    pass


class ReferencePage(TypedDict):
    items: list[Utterance]
    next_cursor: str | None
    total: int


class DatasetChanges(Arguments):
    visibility: Visibility = Field(description="With `team`, every job on the dataset turns private too.")


class BoardQuery(VersionQuery):
    signature: str | None = Field(None, description="The rules to go by. The most used if left out.")


class LeaderboardQuery(BoardQuery):
    limit: int = Field(MAX_RANKED, ge=1, le=MAX_RANKED, description="How many of the best to rank.")


class TrendQuery(BoardQuery, Period, Paging):
    system: Label | None = Field(None, description="Every system if left out.")
    team: Label | None = None


class Score(TypedDict):
    """One job's result on a dataset."""

    job: str
    team: str
    system: str | None
    name: str | None
    metadata: dict[str, Any]
    created_at: datetime
    error_rate: float | None
    interval: list[float] | None
    sampling: Sampling
    coverage: Coverage
    metrics: MetricsDict
    warnings: list[str]


class RankedScore(Score, Standing):
    pass


class SignatureUse(TypedDict):
    signature: str
    jobs: int


class Board(TypedDict):
    """Scores are comparable only under one version and signature. `signatures` lists the choices."""

    dataset: str
    version: int
    signature: str | None
    signatures: list[SignatureUse]
    next_cursor: str | None


class Leaderboard(Board):
    items: list[RankedScore]


class Trend(Board):
    items: list[Score]

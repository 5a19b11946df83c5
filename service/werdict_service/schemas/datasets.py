"""Datasets, and their leaderboards and trends."""

from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from werdict.model.provenance import Reading
from werdict.model.schemas.comparison import Standing
from werdict.model.schemas.result import Coverage, MetricsDict, Sampling
from werdict_service.schemas.arguments import MAX_PAGE_SIZE, Arguments, Changes, Metric, Paging, Waiting
from werdict_service.schemas.inputs import GivenOptions, Label, Utterance
from werdict_service.schemas.jobs import Period
from werdict_store.models import Visibility

MAX_RANKED = 100

Checkpoints = Literal["highest", "best", "all"]
Version = Annotated[int, Field(ge=1, lt=2**31)]


class VersionView(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: list[Reading]
    warnings: list[str]
    created_at: datetime
    created_by: str | None


class DatasetView(VersionView):
    """A dataset at one version. A job names it by its `id`, TEAM/NAME@VERSION.

    `options` are its rules, or the defaults if `has_rules` is false. `omitted_options` are too long to show.
    """

    id: str
    team: str
    name: str
    visibility: Visibility
    options: dict[str, Any]
    omitted_options: list[str]
    has_rules: bool
    versions: list[VersionView]


class StoredVersion(DatasetView):
    """It is `unchanged` where nothing differed from the latest version. `notices` say what was done."""

    unchanged: NotRequired[bool]
    notices: NotRequired[list[str]]


class DatasetQuery(Paging):
    team: Label | None = None
    name: Label | None = None


class VersionQuery(Arguments):
    version: Version | None = Field(None, description="The latest if left out.")


class DeletionQuery(Arguments):
    version: Version | None = Field(None, description="Every version if left out.")


class ReferenceQuery(VersionQuery, Paging):
    pass


class ReferencePage(TypedDict):
    items: list[Utterance]
    next_cursor: str | None
    total: int


class DatasetChanges(Changes):
    """What is given is replaced whole."""

    visibility: Visibility = Field(
        "team", description="With `team`, every job on the dataset turns private too."
    )
    options: GivenOptions = Field({}, description="Its rules. An empty object removes them.")


class BoardQuery(VersionQuery, Waiting):
    signature: str | None = Field(None, description="Only jobs under these rules. The dataset's if left out.")


class RankingQuery(Waiting):
    metric: Metric = "error_rate"
    checkpoints: Checkpoints = Field("highest", description="Which of a system's checkpoints get a row.")
    limit: int = Field(MAX_RANKED, ge=1, le=MAX_RANKED, description="How many of the best to rank.")


class LeaderboardQuery(BoardQuery, RankingQuery):
    pass


class BoardExport(Arguments):
    format: Literal["csv", "html"] = "csv"


class LeaderboardExport(LeaderboardQuery, BoardExport):
    pass


class TrendQuery(BoardQuery, Period, Paging):
    system: Label | None = Field(None, description="Every system if left out.")
    team: Label | None = None
    fill: bool = Field(False, description="Score the runs that have no score on this version and rules.")
    newest_first: bool = False
    order: Literal["time", "checkpoint"] = Field(
        "time", description="By `checkpoint`, each one's latest run."
    )


class TrendExport(TrendQuery):
    limit: int = Field(MAX_PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)
    format: Literal["csv"] = "csv"


class RunView(TypedDict):
    """A run and its job. `created_at` is the run's time, and `derived_from` is set if it was scored again."""

    job: str
    derived_from: str | None
    team: str
    system: str | None
    checkpoint: str | None
    name: str | None
    created_at: datetime


class UnrankedRun(RunView):
    reason: str


class RunningCosts(TypedDict):
    rtfx: float | None
    cost_per_hour: float | None


class Score(RunView, RunningCosts):
    """One run's result on a dataset."""

    metadata: dict[str, Any]
    error_rate: float | None
    interval: list[float] | None
    sampling: Sampling
    coverage: Coverage
    metrics: MetricsDict
    mostly_characters: bool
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
    pending: list[RunView]
    unranked: list[UnrankedRun]
    next_cursor: str | None


class Leaderboard(Board):
    """The `value`, `interval` and standing of each item are those of the `metric`."""

    metric: str
    checkpoints: Checkpoints
    items: list[RankedScore]


class Trend(Board):
    """`unscored` counts the runs of this page that `fill` would score."""

    unscored: int
    items: list[Score]

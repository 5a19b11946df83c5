"""Suites, and their leaderboards and gates."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from werdict.model.schemas.comparison import Judgement
from werdict.statistics.gate_rules import GateRules
from werdict_service.schemas.arguments import Arguments, Changes
from werdict_service.schemas.datasets import BoardExport, Checkpoints, RankingQuery, RunView, UnrankedRun
from werdict_service.schemas.inputs import DatasetReference, Description, Label
from werdict_store.catalog.teams import NAME_RULE, Name
from werdict_store.models import Visibility

MAX_DATASETS = 50

_Datasets = Annotated[
    list[DatasetReference],
    Field(min_length=1, max_length=MAX_DATASETS, description="Each as [TEAM/]NAME[@VERSION]."),
]


class SuiteBody(Arguments):
    repeatable = frozenset({"datasets"})

    name: Name = Field(description=NAME_RULE)
    datasets: _Datasets
    description: Description | None = None
    visibility: Visibility = "team"


class SuiteChanges(Changes):
    """What is given is replaced whole."""

    repeatable = frozenset({"datasets"})

    datasets: _Datasets = []  # noqa: RUF012
    description: Description | None = None
    visibility: Visibility = "team"


class SuiteDataset(TypedDict):
    """`name` is its name in the suite, and `dataset` the id of the version that is used now."""

    name: str
    dataset: str
    utterances: int
    visibility: Visibility


class SuiteView(TypedDict):
    """`members` are the datasets that you can read. `unavailable` counts the private and the deleted."""

    id: str
    team: str
    name: str
    description: str | None
    visibility: Visibility
    created_at: datetime
    datasets: list[str]
    members: list[SuiteDataset]
    unavailable: int


class SuiteBoardExport(RankingQuery, BoardExport):
    pass


class SuiteColumn(TypedDict):
    name: str
    dataset: str
    signature: str | None
    # False where the metric is undefined for every system, as the error rate is on silence.
    in_average: bool


class SuiteScore(TypedDict):
    """`datasets` and `jobs` go by the columns' names. A system that lacks one has no `average` or `rank`."""

    rank: int | None
    team: str
    system: str
    checkpoint: str | None
    average: float | None
    interval: list[float] | None
    difference: float | None
    p_value: float | None
    tied_with_best: bool
    rtfx: float | None
    cost_per_hour: float | None
    datasets: dict[str, float | None]
    jobs: dict[str, str]


class SuiteLeaderboard(TypedDict):
    suite: str
    metric: str
    checkpoints: Checkpoints
    columns: list[SuiteColumn]
    items: list[SuiteScore]
    pending: list[RunView]
    unranked: list[UnrankedRun]
    warnings: list[str]
    next_cursor: str | None


class SystemChoice(Arguments):
    system: Label
    checkpoint: Label | None = Field(None, coerce_numbers_to_str=True, description="Its highest if left out.")
    team: Label | None = Field(None, description="Your own, or else the only one with such a system.")


class SuiteGateBody(Arguments, GateRules):
    """A job gate's rules. Each dataset must pass."""

    strict_json = False

    candidate: SystemChoice = Field(description='As in {"system": "asr", "checkpoint": "9000"}.')
    baseline: SystemChoice | None = Field(None, description="The system and checkpoint to compare with.")


class JudgedSystem(TypedDict):
    """`jobs` go by the names of the datasets."""

    team: str
    system: str
    checkpoint: str | None
    jobs: dict[str, str]


class SuiteGateView(Judgement):
    """While `pending`, some work has not ended, and `passed` is false."""

    pending: bool
    suite: str
    candidate: JudgedSystem
    baseline: JudgedSystem | None

"""Jobs and their history."""

from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from werdict.model.schemas.result import ResultDict
from werdict_service.schemas.arguments import Arguments, Changes, Paging
from werdict_service.schemas.inputs import Checkpoint, DatasetReference, GivenOptions, JobLabels, Label, Tags
from werdict_store.catalog.history import Order
from werdict_store.models import Status, Visibility


def _in_utc(moment: datetime) -> datetime:
    if not 1 < moment.year < 9999:
        raise ValueError("The year is out of range")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Failure(TypedDict):
    """Why work failed."""

    code: str
    detail: str
    remedy: str


class JobView(TypedDict):
    """`options` leaves out the long ones, which `omitted_options` names.

    `run_at` is when its hypotheses were first submitted, which for a rescore is before `created_at`.
    """

    id: str
    status: Status
    progress: float
    team: str
    name: str | None
    system: str | None
    checkpoint: str | None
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
    derived_from: str | None
    created_at: datetime
    run_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    error: Failure | None
    result: ResultDict | None


class JobChanges(JobLabels, Changes):
    """Each label that is given replaces the old one whole."""


class Rescore(JobLabels, Changes):
    """What is not given stays as in the old job, except that the new one is private unless it says so."""

    options: GivenOptions = Field({}, description="The options to change. The others stay.")
    dataset: DatasetReference | None = None
    ignore_extra_hypotheses: bool = Field(False, description="Leave out hypotheses that the dataset lacks.")


class Period(Arguments):
    since: Moment | None = Field(None, description="Jobs from this date or time on. UTC unless it says.")
    until: Moment | None = Field(None, description="Jobs before this date or time. UTC unless it says.")


class HistoryQuery(Period, Paging):
    repeatable = frozenset({"tag"})

    team: Label | None = None
    system: Label | None = None
    checkpoint: Checkpoint | None = None
    dataset: DatasetReference | None = None
    tag: Tags = Field([], description="Jobs with all of these tags.")
    status: Status | None = None
    visibility: Visibility | None = None
    name: Label | None = Field(
        None, description="Beginnings of words in the job's name (or else its system), or of its id."
    )
    any_case: bool = Field(False, description="Match `system`, `tag` and `dataset` in any case.")
    fingerprint: Label | None = Field(None, description="Jobs on these references.")
    signature: str | None = Field(None, description="Jobs that were scored under these rules.")
    derived: bool = Field(False, description="Also list the jobs that were rescored automatically.")
    sort: Order = Field("-created_at", description="`created_at` or `error_rate`; after `-`, highest first.")

"""Comparisons and gates."""

from datetime import datetime
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from werdict.model.schemas.comparison import (
    ChangedSlice,
    ChangedUtterance,
    ChangedWord,
    ComparisonResult,
    Direction,
    Judgement,
)
from werdict.statistics.gate_rules import GateRules
from werdict_service.schemas.arguments import Arguments, Metric, Paging, Waiting
from werdict_service.schemas.inputs import Label
from werdict_service.schemas.jobs import Failure
from werdict_store.models import Status


class ComparisonBody(Arguments):
    baseline: Label = Field(description="The id of the job to compare with.")
    candidate: Label = Field(description="The id of the job in question.")
    metric: Metric = "error_rate"


class StandIn(TypedDict):
    """A job that was scored again to be comparable, and the derived job that stands in for it."""

    role: Literal["baseline", "candidate"]
    original: str
    job: str
    notice: str


class ComparisonView(TypedDict):
    id: str
    status: Status
    baseline: str
    candidate: str
    metric: str
    derived: list[StandIn]
    created_at: datetime
    finished_at: datetime | None
    error: Failure | None
    result: ComparisonResult | None


class ComparisonQuery(Paging):
    job: Label | None = Field(None, description="Comparisons with this job on either side.")


class ChangesListing(Paging):
    change: Direction = Field(
        "any", description="`worse`, `better`, `unchanged`, or `any` for the first two."
    )


class SliceListing(Paging):
    by: Label = Field("length", description="One of the keys in the comparison's `slices`.")


class ChangedPage(TypedDict):
    """`total` counts the items of every page."""

    total: int
    next_cursor: str | None


class ChangedUtterancePage(ChangedPage):
    items: list[ChangedUtterance]


class ChangedWordPage(ChangedPage):
    items: list[ChangedWord]


class ChangedSlicePage(ChangedPage):
    items: list[ChangedSlice]


class ComparisonExport(Arguments):
    format: Literal["csv", "html"] = "csv"
    table: Literal["summary", "slices", "utterances", "words", "tests"] = Field(
        "summary", description="The table to give in the format `csv`."
    )


class GateQuery(Waiting):
    format: Literal["json", "markdown", "junit", "csv", "html"] = Field(
        "json", description="The format of the judgement. While work is pending, the reply is JSON."
    )


class GateBody(Arguments, GateRules):
    """Limits are fractions from 0 to 1, or text such as "12%". A value on its limit passes."""

    strict_json = False

    baseline: Label | None = Field(None, description="The id of the job to compare with.")


class GateView(Judgement):
    """While `pending`, some work has not ended, and `passed` is false."""

    pending: bool
    job: str
    baseline: str | None
    comparison: str | None
    derived: list[StandIn]

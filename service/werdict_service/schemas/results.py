"""Looking into a finished job."""

from typing import Literal, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from werdict.analysis.query import UtteranceQuery
from werdict.exports import ExportFormat
from werdict.model.schemas.analysis import Slices
from werdict.model.schemas.result import StripCell, UtteranceDict
from werdict_service.schemas.arguments import MAX_PAGE_SIZE, Arguments, Metric, Paging


class UtteranceListing(Paging, UtteranceQuery):
    alignment_limit: int | None = Field(None, ge=0, lt=2**31, description="Steps to give of each alignment.")


class UtterancePage(TypedDict):
    """`total` counts all that pass the filters."""

    items: list[UtteranceDict]
    next_cursor: str | None
    total: int


class AlignmentWindow(Arguments):
    alignment_start: int = Field(0, ge=0, lt=2**31, description="The first step to give, counted from 0.")
    alignment_limit: int | None = Field(None, ge=0, lt=2**31, description="Steps to give. All if left out.")


class UtteranceDetail(UtteranceDict):
    """`error_strip` shows where the errors lie in the whole alignment."""

    error_strip: list[StripCell]


class ErrorsQuery(Arguments):
    limit: int = Field(20, ge=1, le=MAX_PAGE_SIZE, description="The length of each list.")


class MetricQuery(Arguments):
    metric: Metric = "error_rate"


class SlicesQuery(Paging, MetricQuery):
    by: str | None = Field(
        None,
        description="`speaker`, `recording`, `length` or a metadata key; by default, the first it has.",
    )


class SlicePage(Slices):
    """`keys` are those that this job can be sliced by."""

    next_cursor: str | None
    keys: list[str]


class ExportQuery(MetricQuery):
    format: Literal[ExportFormat, "html"] = "csv"
    table: str | None = Field(
        None, max_length=200, description="For `csv`: `slices`, `keywords` or another table."
    )
    by: str | None = Field(None, description="For the table `slices`. Every key if left out.")

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        if self.table and self.format != "csv":
            raise ValueError("`table` goes with the format `csv`")
        return self

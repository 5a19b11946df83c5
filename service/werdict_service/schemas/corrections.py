"""Suspects, reviews, corrections and the changes between versions."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from werdict.formats import ReadSettings
from werdict.model.schemas.suspects import Suspect
from werdict_service.schemas.arguments import Arguments, Paging, Waiting
from werdict_service.schemas.datasets import RunView, Version, VersionQuery, VersionView
from werdict_service.schemas.inputs import Description, File, Label


class Publication(Arguments):
    description: Description | None = Field(None, description="A note on the new version.")


class Correction(Arguments):
    id: str | int = Field(description="The utterance's id or, in a dataset without ids, its position from 1.")
    reference: str = Field(description="Its whole corrected text.")
    note: Description | None = Field(None, description="The reason, kept with the change.")


class CorrectionsBody(Publication):
    utterances: list[Correction] = Field(
        min_length=1, description="Each has an `id`, a `reference` and a `note`."
    )


class CorrectionFields(Publication, ReadSettings):
    note: Description | None = Field(None, description="Why, for every correction in the files.")


class CorrectionsUpload(CorrectionFields):
    reference: list[File]


class ReviewBody(Arguments):
    """With a `reference` it accepts that text, and without one it dismisses the place."""

    repeatable = frozenset({"span"})

    id: str = Field(min_length=1, description="The suspect's `id`.")
    place: Label = Field(description="The suspect's `place`.")
    reference: str | None = Field(
        None, description="The corrected text: all of it, or what is to replace `span`."
    )
    span: Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=2, max_length=2)] | None = None
    note: Description | None = Field(None, description="The reason, kept with the change.")


class ReviewView(TypedDict):
    """A decision on a suspect. `before` and `after` show an accepted change with the text around it."""

    id: str
    place: str
    utterance: str
    decision: Literal["accepted", "dismissed"]
    before: str | None
    after: str | None
    note: str | None
    by: str | None
    created_at: datetime


class SuspectsQuery(VersionQuery, Waiting, Paging):
    pass


class SuspectView(Suspect):
    """`dataset` is the id of the version whose text `span` counts in."""

    dataset: str
    review: ReviewView | None


class SuspectPage(TypedDict):
    """`systems` are those that voted, and `pending` the runs that are still being scored."""

    dataset: str
    version: int
    systems: list[str]
    pending: list[RunView]
    items: list[SuspectView]
    total: int
    next_cursor: str | None


class ChangesQuery(VersionQuery, Paging):
    since: Version | None = Field(
        None, description="The version to compare with. The one before if left out."
    )


class NoteView(TypedDict):
    """Who corrected an utterance in one version, and why."""

    version: int
    by: str | None
    note: str | None


class ReferenceChange(TypedDict):
    """A text is null in the version that lacks the utterance. `labels` names what else differs."""

    id: str
    before: str | None
    after: str | None
    labels: list[str]
    notes: list[NoteView]


class ChangePage(TypedDict):
    """`versions` are those that brought the changes."""

    since: int
    version: int
    versions: list[VersionView]
    items: list[ReferenceChange]
    total: int
    next_cursor: str | None

"""The bodies that bring transcripts in: jobs and datasets, as JSON or as files."""

from typing import Annotated, Any, NotRequired

import orjson
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    SkipValidation,
    StringConstraints,
    WithJsonSchema,
    with_config,
)
from typing_extensions import TypedDict

from werdict.formats import ReadSettings
from werdict.model.corpus import Scalar
from werdict.model.options import Options
from werdict_service.schemas.arguments import Arguments
from werdict_store.catalog.teams import NAME_RULE, Name
from werdict_store.models import Visibility

MAX_METADATA_BYTES = 16_384


def _small(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(orjson.dumps(metadata)) > MAX_METADATA_BYTES:
        raise ValueError(f"The metadata is larger than {MAX_METADATA_BYTES:,} bytes")
    return metadata


Label = Annotated[str, StringConstraints(min_length=1, max_length=200)]
# A training step is often sent as a number.
Checkpoint = Annotated[Label, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
# A comma parts tags in forms and filters.
Tag = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern="^[^,]*$")
]
Tags = Annotated[list[Tag], Field(max_length=50), AfterValidator(lambda tags: list(dict.fromkeys(tags)))]
Metadata = Annotated[dict[str, Any], AfterValidator(_small)]
# Checked only once merged with those of a dataset or an earlier job, on which they may depend.
GivenOptions = Annotated[
    dict[str, Any],
    GetPydanticSchema(
        get_pydantic_json_schema=lambda _, describe: describe(Options.__pydantic_core_schema__)
    ),
]
DatasetReference = Annotated[
    str, Field(min_length=1, max_length=220, description="A stored dataset, as [TEAM/]NAME[@VERSION].")
]
Description = Annotated[str, StringConstraints(max_length=2_000)]
File = Annotated[Any, WithJsonSchema({"type": "string", "format": "binary"})]


Span = TypedDict("Span", {"class": str, "start": int, "end": int, "text": NotRequired[str]})
Span.__doc__ = "An entity in the reference. It counts characters from 0, up to but not including `end`."


@with_config(ConfigDict(extra="forbid"))
class Utterance(TypedDict):
    """Without ids, the position is the id. With a dataset, give no reference; in one, no hypothesis."""

    id: NotRequired[str | int]
    reference: NotRequired[str]
    references: NotRequired[list[str]]
    hypothesis: NotRequired[str]
    speaker: NotRequired[str | int | None]
    recording: NotRequired[str | int | None]
    start: NotRequired[float | None]
    end: NotRequired[float | None]
    audio: NotRequired[str | None]
    keywords: NotRequired[list[str] | dict[str, float] | None]
    entities: NotRequired[list[Span] | None]
    metadata: NotRequired[dict[str, Scalar] | None]


# The engine's readers check these a column at a time, which is many times faster.
_Utterances = SkipValidation[list[Utterance] | None]
_Text = SkipValidation[str | None]


class JobLabels(Arguments):
    """What a job is found by. None of it changes the score."""

    repeatable = frozenset({"tags"})
    json_valued = frozenset({"metadata", "options"})

    name: Label | None = None
    system: Label | None = Field(None, description="The recognizer. Trends and leaderboards go by it.")
    checkpoint: Checkpoint | None = Field(
        None, description="Which state of the system, such as a training step."
    )
    tags: Tags = Field([], description="Up to 50 tags, without commas.")
    metadata: Metadata = Field({}, description="Any JSON object. Comparisons show its `cost_per_hour`.")
    visibility: Visibility = Field("team", description="Who may read it: `team` or `organization`.")


class JobFields(JobLabels, ReadSettings):
    options: GivenOptions = Field({}, description="On a dataset, the changes to its rules.")
    dataset: DatasetReference | None = None


class JobBody(JobFields):
    """Give `reference` and `hypothesis`, or `utterances`."""

    reference: _Text = None
    hypothesis: _Text = None
    utterances: _Utterances = None


class JobUpload(JobFields):
    """Give `reference` and `hypothesis`, or one table `pairs`. `options` and `metadata` are JSON."""

    reference: tuple[File, ...] = ()
    hypothesis: tuple[File, ...] = ()
    pairs: tuple[File, ...] = ()
    speakers: tuple[File, ...] = ()
    labels: tuple[File, ...] = ()
    entities: tuple[File, ...] = ()
    glm: File = None


class DatasetFields(Arguments, ReadSettings):
    json_valued = frozenset({"options"})

    name: Name = Field(description=NAME_RULE)
    description: Description | None = Field(None, description="A note on this version.")
    visibility: Visibility | None = Field(
        None, description="Who may read a new dataset. An upload does not change it for one that exists."
    )
    options: GivenOptions = Field({}, description="Its rules, which jobs on it take. If left out, they stay.")
    allow_fewer: bool = Field(False, description="Accept a version that drops many utterances.")
    drop_labels: bool = Field(False, description="Do not carry speakers, times and metadata over by id.")


class DatasetBody(DatasetFields):
    """Give `utterances`, or one text as `reference`."""

    reference: _Text = None
    utterances: _Utterances = None


class DatasetUpload(DatasetFields):
    reference: list[File]
    speakers: tuple[File, ...] = ()
    labels: tuple[File, ...] = ()
    entities: tuple[File, ...] = ()

"""The shapes of a result and its utterances as JSON. docs/metrics.md explains each field."""

from typing import TYPE_CHECKING, Literal, NotRequired

# pydantic makes a schema only from this TypedDict on Python 3.11.
from typing_extensions import TypedDict

from werdict.model.corpus import Scalar, Sound
from werdict.model.metric_specs import EXTRA_OUTPUTS, ON_REQUEST_OUTPUTS
from werdict.model.options import Domain
from werdict.model.provenance import Reading
from werdict.model.step_kinds import Operation, StyleKind

SamplingUnit = Literal["speaker", "recording", "utterance", "stretch"]


class Sampling(TypedDict):
    """What was taken as independent evidence, and how many there were."""

    unit: SamplingUnit
    units: int


class Estimate(TypedDict):
    """The interval is the low and the high bound, or null with fewer than two units."""

    interval: list[float] | None
    sampling: Sampling


class _CoreMetrics(TypedDict):
    reference_length: int
    hypothesis_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    error_rate: float | None
    accuracy: float | None
    mer: float | None
    wip: float | None
    wil: float | None
    ser: float | None
    wer: NotRequired[float | None]


if TYPE_CHECKING:
    MetricsDict = _CoreMetrics
else:
    # The extra outputs come from the table of metrics, which a type checker cannot follow.
    MetricsDict = TypedDict(
        "MetricsDict",
        _CoreMetrics.__annotations__
        | dict.fromkeys(EXTRA_OUTPUTS | ON_REQUEST_OUTPUTS, NotRequired[float | None]),
    )
    MetricsDict.__doc__ = "Counts, and rates as fractions. An undefined rate is null."


class Coverage(TypedDict):
    """How many utterances were scored, and how many of them had no hypothesis."""

    utterances: int
    missing: int
    ignored_hypotheses: NotRequired[int]


RatingLabel = Literal["excellent", "good", "acceptable", "moderate", "poor"]


class Rating(TypedDict):
    """A rule of thumb for a word error rate. Bounds are fractions."""

    label: RatingLabel
    basis: Literal["rule of thumb"]
    domain: Domain | None
    usual_range: list[float] | None
    pass_mark: float | None
    under_pass_mark: bool | None
    language_range: list[float] | None


class SpeakerCounts(TypedDict):
    cpwer: float | None
    errors: int
    reference_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int


class SpeakerMatch(SpeakerCounts):
    """A speaker of each side. One is null where the other was left without a partner."""

    reference: str | None
    hypothesis: str | None


class _Causes(SpeakerCounts):
    from_words: NotRequired[float | None]
    from_speakers: NotRequired[float | None]


class RecordingSpeakers(_Causes):
    recording: str | None
    matching: list[SpeakerMatch]


class SpeakerReport(_Causes):
    """cpWER, with the best matching of speakers in each recording. A list of jobs leaves those out."""

    recordings: NotRequired[list[RecordingSpeakers]]


class Speed(TypedDict):
    """From the columns `duration` and `time`. RTFx is the seconds of audio recognized in one second."""

    audio_seconds: float | None
    processing_seconds: float | None
    rtfx: float | None


class Style(TypedDict):
    """The differences of writing that were forgiven, and what the same job scores under `standard`."""

    differences: int
    kinds: dict[str, int]
    standard_error_rate: float | None


class Overlap(TypedDict):
    """The stretches in which speakers overlap, and how far the search for their best order went."""

    stretches: int
    exhaustive: int
    bounded: int


class ResultDict(TypedDict):
    """A job's `result`."""

    verified: bool
    signature: str
    fingerprint: str
    warnings: list[str]
    coverage: Coverage
    metrics: MetricsDict
    interval: list[float] | None
    sampling: Sampling
    rating: Rating | None
    inputs: list[Reading]
    # The language that was given or detected.
    language: NotRequired[str]
    style: NotRequired[Style]
    # Set where words were scored, but most were single characters of a script without spaces.
    mostly_characters: NotRequired[bool]
    metric_signatures: NotRequired[dict[str, str]]
    suspicions: NotRequired[list[str]]
    excess_errors: NotRequired[int]
    speed: NotRequired[Speed]
    speakers: NotRequired[SpeakerReport]
    overlap: NotRequired[Overlap]
    timeline: NotRequired[bool]


class StepDict(TypedDict):
    """One column of an alignment. A raw spelling is given only where it differs."""

    op: Operation
    reference: str | None
    hypothesis: str | None
    raw_reference: NotRequired[str]
    raw_hypothesis: NotRequired[str]
    # The kind of a forgiven difference. The first step of it has all that the system wrote.
    style: NotRequired[StyleKind]
    # Seconds, where the input has them: the word's own, or else those of its turn or cue.
    start: NotRequired[float]
    end: NotRequired[float]


class UtteranceDict(Sound):
    """`alignment` holds the steps from `alignment_start` on, of `alignment_length` in all."""

    id: str
    reference: str
    hypothesis: str
    metrics: MetricsDict
    alignment: list[StepDict]
    alignment_start: int
    alignment_length: int
    speaker: NotRequired[str]
    metadata: NotRequired[dict[str, Scalar]]
    missing: NotRequired[bool]
    references: NotRequired[list[str]]
    chosen_reference: NotRequired[int]
    # The start and end of each run of steps that the filters are about, such as a word's occurrences.
    matches: NotRequired[list[list[int]]]


class StripCell(TypedDict):
    """The errors in `length` steps of an alignment, from step `start` on."""

    start: int
    length: int
    substitutions: int
    deletions: int
    insertions: int

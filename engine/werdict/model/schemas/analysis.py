"""The shapes of the error analysis and the slices as JSON. docs/analysis.md explains each field."""

from typing import Literal

from typing_extensions import TypedDict

from werdict.model.options import Unit
from werdict.model.schemas.result import Estimate, MetricsDict, Sampling

# These names, and the order of the kinds, are stored: never change them.
WordKind = Literal["name", "number", "filler", "negation", "other"]
Flag = Literal["insertion_run", "loop", "empty_reference", "deletion_run"]


class Substitution(TypedDict):
    reference: str
    hypothesis: str
    count: int


class WordCount(TypedDict):
    word: str
    count: int


class WordAccuracy(TypedDict):
    """`count` is how often the references hold the word, and `accuracy` the share of those that were hits."""

    word: str
    count: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    accuracy: float | None


class MissedWord(WordAccuracy):
    """`heard_as` has the words that were most often substituted for it."""

    heard_as: list[WordCount]


class KindErrors(TypedDict):
    """The errors on one kind of word, and their base: the reference words of that kind."""

    kind: WordKind
    reference_length: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    error_rate: float | None
    words: list[MissedWord]


class FlagExample(TypedDict):
    """`length` tokens of an utterance, from step `start` of its alignment, and the first of them as text."""

    id: str
    start: int
    length: int
    text: str


class FlagSummary(TypedDict):
    """Likely hallucinations or drop-outs of one sort, with the longest as examples."""

    flag: Flag
    description: str
    count: int
    utterances: int
    tokens: int
    examples: list[FlagExample]


class DetectionScore(TypedDict):
    reference_count: int
    hypothesis_count: int
    hits: int
    recall: float | None
    precision: float | None
    f1: float | None


class KeywordScore(DetectionScore):
    keyword: str


class MarkScore(DetectionScore):
    mark: str


EntityErrors = TypedDict(
    "EntityErrors",
    {
        "class": str,
        "reference_length": int,
        "substitutions": int,
        "deletions": int,
        "insertions": int,
        "errors": int,
        "error_rate": float | None,
    },
)


class UnknownWord(TypedDict):
    """A reference word that is not in the recognizer's vocabulary."""

    word: str
    count: int
    errors: int


class ConceptErrors(TypedDict):
    concept: str
    reference_count: int
    substitutions: int
    deletions: int
    insertions: int


class ErrorAnalysis(TypedDict):
    """Each list has the worst first. A list is null if the job did not ask for its metric."""

    unit: Unit
    substitutions: list[Substitution]
    deletions: list[WordCount]
    insertions: list[WordCount]
    words: list[WordAccuracy]
    never_right: list[WordCount]
    kinds: list[KindErrors]
    kinds_note: str
    flags: list[FlagSummary]
    keywords: list[KeywordScore] | None
    out_of_vocabulary: list[UnknownWord] | None
    concepts: list[ConceptErrors] | None
    punctuation: list[MarkScore] | None
    entities: list[EntityErrors] | None


class MetricEstimate(Estimate):
    """One metric of a whole job, with its interval."""

    metric: str
    value: float | None


class Slice(TypedDict):
    """The utterances that share a value; null stands for those that have none."""

    value: str | None
    utterances: int
    metrics: MetricsDict
    interval: list[float] | None
    sampling: Sampling
    small: bool


class Gap(TypedDict):
    """The slices with the best and the worst value of the metric, and how far apart those are."""

    best: str
    worst: str
    difference: float
    small: bool


class Slices(TypedDict):
    """`items` may be a page of the `total` slices; `gap` is always taken over all."""

    by: str
    metric: str
    items: list[Slice]
    total: int
    gap: Gap | None

"""The table of metrics: what asks for each, what it costs, and how its figures are shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, Self, overload

from werdict.errors import InputError


class MetricSpec(NamedTuple):
    """One computation, which may give several figures."""

    # Its key in a part's tallies. Tallies are stored: never rename one.
    key: str
    # Its subclass of Metric, under werdict.metrics. It is imported only when a job needs it.
    implementation: str
    # Its name in `extra_metrics`, or None if the option named by `key` asks for it.
    name: str | None = None
    # Its time, as a multiple of that of plain scoring.
    cost: int = 0
    needs_characters: bool = False
    # Whether its counts belong to whole recordings, which then are never split across parts.
    by_recording: bool = False
    # Whether it is reported unasked where both sides name their speakers.
    follows_speakers: bool = False
    # The field of the error analysis that lists its entries.
    analysis_field: str | None = None
    # The options and columns, beyond the signature, that two jobs must share to be compared on it.
    defined_by: tuple[str, ...] = ()


class _Figures(Protocol):
    def figure(self, name: str) -> float | None: ...


@dataclass
class Output:
    """One figure of a result. In ExtraOutputs it is also an attribute of Metrics."""

    title: str
    description: str
    metric: MetricSpec | None = None
    better: Literal["lower", "higher"] = "lower"
    # A format specification, or None for a fraction that is shown in percent.
    format: str | None = None
    # Whether it is a quotient of two sums over the utterances, as slices and intervals need.
    is_ratio: bool = True
    # Whether it lies between 0 and 1 whatever the hypothesis, so that its interval does too.
    is_share: bool = False
    # The largest limit that a gate takes for it.
    scale: float = 1

    @property
    def sign(self) -> int:
        """1 if a rise is a loss, and -1 if it is a gain."""
        return 1 if self.better == "lower" else -1

    @property
    def has_slices(self) -> bool:
        """Whether a slice has a value of it. WIP and WIL are no ratios, but follow from a slice's counts."""
        return self.is_ratio or self.metric is None

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, figures: None, owner: type) -> Self: ...

    @overload
    def __get__(self, figures: _Figures, owner: type) -> float | None: ...

    def __get__(self, figures: _Figures | None, owner: type) -> Self | float | None:
        return self if figures is None else figures.figure(self._name)


_CER = MetricSpec("cer", "cer.CharacterErrorRate", "cer", cost=2, needs_characters=True)
_BLEU = MetricSpec("bleu", "bleu_chrf.Bleu", "bleu", cost=2)
_CHRF = MetricSpec("chrf", "bleu_chrf.Chrf", "chrf", cost=5)
_METEOR = MetricSpec("meteor", "meteor.Meteor", "meteor", cost=8)
_CPWER = MetricSpec(
    "speakers", "cpwer.metric.Cpwer", "cpwer", cost=2, by_recording=True, follows_speakers=True
)
_PUNCTUATION = MetricSpec(
    "punctuation", "written.punctuation.Punctuation", "punctuation", cost=1, analysis_field="punctuation"
)
_CASE = MetricSpec("case", "written.case.Case", "case", cost=1)
_TCPWER = MetricSpec(
    "tcpwer", "timed.metrics.Tcpwer", "tcpwer", cost=3, by_recording=True, defined_by=("collar",)
)
_TCORCWER = MetricSpec(
    "tcorcwer", "timed.metrics.Tcorcwer", "tcorcwer", cost=400, by_recording=True, defined_by=("collar",)
)
_WDER = MetricSpec("wder", "attribution.Wder", "wder", cost=1, by_recording=True)
_ENTITIES = MetricSpec(
    "entities", "written.entities.Entities", cost=1, analysis_field="entities", defined_by=("entities",)
)
_KEYWORDS = MetricSpec(
    "keywords", "keywords.KeywordMetrics", analysis_field="keywords", defined_by=("keywords",)
)
_OOV = MetricSpec("vocabulary", "oov.OutOfVocabulary", analysis_field="out_of_vocabulary")
_CONCEPTS = MetricSpec(
    "concepts", "concepts.ConceptErrorRate", analysis_field="concepts", defined_by=("concepts",)
)


class ExtraOutputs:
    """The figures that a job has only if it asks for them, in the order in which they are shown."""

    cer = Output("CER", "The error rate when characters are counted.", _CER)
    bleu = Output(
        "BLEU", "Phrases in common, from 0 to 100.", _BLEU, "higher", ".2f", is_ratio=False, scale=100
    )
    chrf = Output(
        "chrF",
        "Letter sequences in common, from 0 to 100.",
        _CHRF,
        "higher",
        ".2f",
        is_ratio=False,
        scale=100,
    )
    meteor = Output(
        "METEOR", "Words and stems in common, from 0 to 1.", _METEOR, "higher", ".4f", is_share=True
    )
    cpwer = Output("cpWER", "The error rate when a word must also have the right speaker.", _CPWER)
    tcpwer = Output("tcpWER", "As cpWER, but a word must also come at the right time.", _TCPWER)
    tcorcwer = Output(
        "tcORC-WER", "Words must come at the right time, and each turn whole, from any speaker.", _TCORCWER
    )
    wder = Output("WDER", "Aligned words that were given to the wrong speaker.", _WDER, is_share=True)
    punctuation_precision = Output(
        "Punctuation precision",
        "Of the marks written, the share that is right.",
        _PUNCTUATION,
        "higher",
        is_share=True,
    )
    punctuation_recall = Output(
        "Punctuation recall",
        "Of the reference's marks, the share that was found.",
        _PUNCTUATION,
        "higher",
        is_share=True,
    )
    punctuation_f1 = Output(
        "Punctuation F1", "The harmonic mean of recall and precision.", _PUNCTUATION, "higher", is_share=True
    )
    punctuation_error_rate = Output(
        "Punctuation error rate",
        "Wrong, missing and extra marks, as a share of all.",
        _PUNCTUATION,
        is_share=True,
    )
    case_precision = Output(
        "Case precision",
        "Of the words written with a capital, the share that is right.",
        _CASE,
        "higher",
        is_share=True,
    )
    case_recall = Output(
        "Case recall",
        "Of the words that need a capital, the share that is right.",
        _CASE,
        "higher",
        is_share=True,
    )
    case_f1 = Output("Case F1", "The harmonic mean of recall and precision.", _CASE, "higher", is_share=True)
    entity_error_rate = Output("Entity error rate", "The error rate inside the tagged spans.", _ENTITIES)
    b_wer = Output("B-WER", "Biased: the error rate on the keywords alone.", _KEYWORDS)
    u_wer = Output("U-WER", "Unbiased: the error rate on all other words.", _KEYWORDS)
    weighted_wer = Output("Weighted WER", "Each error counts by its keyword's weight.", _KEYWORDS)
    keyword_recall = Output(
        "Keyword recall",
        "Of the keywords said, the share that was found.",
        _KEYWORDS,
        "higher",
        is_share=True,
    )
    keyword_precision = Output(
        "Keyword precision",
        "Of the keywords written, the share that was said.",
        _KEYWORDS,
        "higher",
        is_share=True,
    )
    keyword_f1 = Output(
        "Keyword F1", "The harmonic mean of recall and precision.", _KEYWORDS, "higher", is_share=True
    )
    oov_rate = Output("OOV rate", "Reference words that are not in the vocabulary.", _OOV, is_share=True)
    oov_error_share = Output("OOV share of errors", "Errors that fall on such words.", _OOV, is_share=True)
    concept_error_rate = Output(
        "Concept error rate", "The error rate on concepts, however they are phrased.", _CONCEPTS
    )


EXTRA_OUTPUTS = {name: output for name, output in vars(ExtraOutputs).items() if isinstance(output, Output)}
# These follow from an alignment's counts, so every job has them.
CORE_OUTPUTS = {
    "error_rate": Output(
        "Error rate", "Substitutions, deletions and insertions over the reference's length."
    ),
    "accuracy": Output("Accuracy", "One minus the error rate. It can fall below zero.", better="higher"),
    "mer": Output("MER", "Match error rate: the share of the alignment that is wrong.", is_share=True),
    "wip": Output("WIP", "Word information preserved: one minus WIL.", better="higher", is_ratio=False),
    "wil": Output("WIL", "Word information lost: misses on both sides count.", is_ratio=False),
    "ser": Output("SER", "Sentence error rate: utterances with any error.", is_share=True),
}
# Every job has these too, but they are worked out only when something names them as its `metric`.
ON_REQUEST_OUTPUTS = {
    "hallucination_rate": Output(
        "Hallucination rate", "Utterances with a likely hallucination.", is_share=True
    ),
    "insertions_per_utterance": Output(
        "Insertion count per utterance", "It is defined on silence too.", format=".3f", scale=float("inf")
    ),
}
OUTPUTS: Mapping[str, Output] = CORE_OUTPUTS | EXTRA_OUTPUTS
_NAMED = {**OUTPUTS, **ON_REQUEST_OUTPUTS, "wer": Output("WER", "The error rate when words are counted.")}
METRICS = tuple(dict.fromkeys(output.metric for output in OUTPUTS.values() if output.metric))
# Before the name of a class of entities, it names that class's error rate: `entity:PERSON`.
ENTITY_PREFIX = "entity:"
# The values of the option `extra_metrics`.
NAMED_METRICS = {metric.name: metric for metric in METRICS if metric.name}


def metric_title(name: str) -> str:
    """Return the title of a value of `extra_metrics`."""
    return OUTPUTS[name].title if name in OUTPUTS else name.capitalize()


def output_of(name: str) -> Output | None:
    """Return the row of a value of `metric`."""
    if (label := name.removeprefix(ENTITY_PREFIX)) not in (name, ""):
        return Output(f"{label} error rate", "The error rate inside the spans of this class.", _ENTITIES)
    return _NAMED.get(name)


def require_output(name: str) -> Output:
    """Return the row of a value of `metric`, or raise an InputError that lists the names."""
    if output := output_of(name):
        return output
    detail = f"There is no metric {name!r:.80}."
    raise InputError(
        "invalid_metric", detail, f"Choose one of: {', '.join(_NAMED)}, {ENTITY_PREFIX}CLASS.", field="metric"
    )


def metric_choices(metrics: Mapping[str, object]) -> list[str]:
    """Return the values of `metric` that suit a job with these `metrics`."""
    own = [name for name in OUTPUTS if name in metrics and (name != "cer" or "wer" in metrics)]
    return [*own, *(name for name in metrics if name.startswith(ENTITY_PREFIX)), *ON_REQUEST_OUTPUTS]


def ranking_choices(metrics: Iterable[str] = ()) -> list[str]:
    """Return every value of `metric` that a rescore can give, and the entity classes among these."""
    return [*OUTPUTS, *(name for name in metrics if name.startswith(ENTITY_PREFIX)), *ON_REQUEST_OUTPUTS]


def with_metric(extra_metrics: Iterable[str], metric: str) -> list[str]:
    """Return the option `extra_metrics` with what is needed to compute a metric."""
    spec = require_output(metric).metric
    return list(dict.fromkeys([*extra_metrics, *([spec.name] if spec and spec.name else [])]))

"""Score a part of a job, or a whole corpus in this process."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from werdict.alignment.aligner import Aligner
from werdict.alignment.overlap.guides import find_anchors
from werdict.alignment.rows import align_rows
from werdict.alignment.speaking import Conversation
from werdict.analysis.speakers import speaker_tally
from werdict.analysis.tallies import analysis_tally
from werdict.kernels.interleaving import Words
from werdict.metrics.base import Measurement
from werdict.metrics.registry import load_metric, requested_metrics
from werdict.model.alignments import STYLE_KINDS, Alignments, Counts, Tokens
from werdict.model.collector import collector_paused
from werdict.model.corpus import Corpus, Labels, Segment, Transcripts
from werdict.model.counts import Metrics, Ratio, errors_of
from werdict.model.edits import Edits
from werdict.model.environment import environment_limits
from werdict.model.limits import DEFAULT_LIMITS, Limits
from werdict.model.options import DetectedOptions, Options, Unit
from werdict.model.provenance import Provenance
from werdict.model.tally import Tally
from werdict.results.result import Result
from werdict.results.saved import pickled_part
from werdict.scoring.partition import cut
from werdict.scoring.summary import part_totals
from werdict.scoring.threads import share_out
from werdict.scoring.validation import settle_speakers, validate
from werdict.text.language_detection import settle_language
from werdict.text.tokenizer import Tokenizer

# Parts share a tokenizer up to this many words: ids then stay code points, which verification reads fastest.
_SHARED_WORDS = 100_000
# The switches that a job may have and `standard` does not take, or that would restyle under it.
_BEYOND_STANDARD = ("merge_compounds", "keep_fillers", "delete_hyphens", "keep_ascii_words")


def _with_ids_as(alignments: Alignments, kind: DTypeLike) -> Alignments:
    sides = (alignments.reference, alignments.hypothesis)
    reference, hypothesis = (Tokens(side.ids.astype(kind), side.offsets) for side in sides)
    return replace(alignments, reference=reference, hypothesis=hypothesis)


class ScoredPart:
    """Some rows of a corpus, aligned on construction. All else is computed on first use."""

    def __init__(
        self, whole: Corpus, rows: range, options: Options, tokenizer: Tokenizer, verify: bool, limits: Limits
    ) -> None:
        self._whole, self._rows = whole, rows
        self._rescored: dict[object, ScoredPart] = {}
        self.options, self.tokenizer, self.verified = options, tokenizer, verify
        self.aligner = Aligner(
            options, tokenizer, verify, limits, whole.reference.markup or whole.hypothesis.markup
        )
        scored, self._overlap, self.dealt = align_rows(self.aligner, whole, rows, self._id_of)
        self._alignments, self._minimum = scored
        if options.unit == "character":
            # Fresh memory is dear, and most callers want only the counts.
            self._alignments = _with_ids_as(
                self._alignments, np.min_scalar_type(len(self._alignments.vocabulary))
            )

    @property
    def alignments(self) -> Alignments:
        if self._alignments.hypothesis.ids.dtype != np.int32:
            self._alignments = _with_ids_as(self._alignments, np.int32)
        return self._alignments

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return pickled_part(self)

    def _id_of(self, row: int) -> str:
        return self._whole.reference.ids_or_positions([self._rows[row]])[0]

    def in_unit(self, unit: Unit) -> "ScoredPart":
        """Return the same rows, scored by word or by character."""
        return self if unit == self.options.unit else self.under(unit=unit)

    def under(self, **changes: object) -> "ScoredPart":
        """Return the same rows, scored with some options changed."""
        if (key := tuple(changes.items())) not in self._rescored:
            self._rescored[key] = self._scored_again(changes)
        return self._rescored[key]

    def _scored_again(self, changes: dict[str, object]) -> "ScoredPart":
        options = self.options.model_copy(update={**changes, "extra_metrics": ()})
        tokenizer = self.tokenizer if changes.keys() == {"unit"} else Tokenizer(options)
        # Its words are not shown, so their length needs no bound.
        limits = replace(self.aligner.limits, max_word_length=sys.maxsize)
        return ScoredPart(self._whole, self._rows, options, tokenizer, self.verified, limits)

    @property
    def excess(self) -> int | None:
        """Under sclite's costs: how many more errors there are than the fewest possible."""
        return None if self._minimum is None else int((errors_of(self.counts) - self._minimum).sum())

    def _style_tally(self) -> Tally:
        """Count the differences that were forgiven, and the errors of the same rows under `standard`."""
        changes: dict[str, object] = {"normalizer": "standard", **dict.fromkeys(_BEYOND_STANDARD, False)}
        if isinstance(self.options, DetectedOptions) and not (
            self.options.drop_fillers or self.options.segmenter == "dictionary"
        ):
            changes["language"] = None
        standard = Metrics.pooled(self._scored_again(changes).counts, self.options.unit)
        kinds: list[int] = (
            self.alignments.differences.table[:, -1].tolist() if self.alignments.differences else []
        )
        return {
            "kinds": {STYLE_KINDS[kind]: count for kind, count in Counter(kinds).items()},
            "standard_errors": standard.errors,
            "standard_length": standard.reference_length,
        }

    @property
    def size(self) -> int:
        return len(self._rows)

    @property
    def counts(self) -> Counts:
        return self._alignments.counts

    @cached_property
    def corpus(self) -> Corpus:
        return self.dealt or self._whole.take(self._rows)

    @cached_property
    def labels(self) -> Labels:
        return self.corpus.labels()

    @cached_property
    def edits(self) -> Edits:
        return Edits(self.alignments)

    @cached_property
    def conversation(self) -> Conversation:
        return Conversation(self.corpus, self.alignments, self.tokenizer, self.options.unit)

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        # Of the whole job: a part whose own utterances list no keyword still has words that count to U-WER.
        specs = requested_metrics(self._whole, self.options)
        with collector_paused():
            found = {spec.key: load_metric(spec).measure(self) for spec in specs}
        # The metrics shared those alignments, and nothing else needs their memory.
        self._rescored.clear()
        return found

    @property
    def metric_totals(self) -> Tally:
        return {key: found.totals for key, found in self.measurements.items()}

    @cached_property
    def totals(self) -> Tally:
        return self.add_up()

    def add_up(self) -> Tally:
        excess = {} if self.excess is None else {"excess_errors": self.excess}
        style = {"style": self._style_tally()} if self.options.restyles else {}
        return (
            part_totals(self)
            | ({"overlap": self._overlap} if self._overlap else {})
            | style
            | self.metric_totals
            | excess
        )

    @property
    def ratios(self) -> dict[str, Ratio]:
        return {name: ratio for found in self.measurements.values() for name, ratio in found.ratios.items()}

    @cached_property
    def analysis(self) -> Tally:
        measured = self.measurements.items()
        found = {key: one.analysis for key, one in measured if one.analysis is not None}
        if self.totals.get("turn_speakers"):
            outputs = {name: counts for _, one in measured for name, counts in one.by_speaker.items()}
            found["turn_speakers"] = speaker_tally(self.conversation, outputs)
        return analysis_tally(self) | found


def score_part(
    corpus: Corpus, options: Options, verify: bool = True, limits: Limits = DEFAULT_LIMITS
) -> ScoredPart:
    """Score one part with a tokenizer of its own, so that what is stored holds no other job's words."""
    options = settle_language(options, corpus.reference.texts)
    return ScoredPart(corpus, range(len(corpus)), options, Tokenizer(options), verify, limits)


def score_corpus(
    corpus: Corpus,
    options: Options,
    provenance: Provenance | Callable[[], Provenance],
    verify: bool = True,
    limits: Limits | None = None,
    cuts: Sequence[range] | None = None,
    reporting: bool = False,
) -> Result:
    """Validate a corpus and score it on this process's cores. `cuts` gives the rows of each part.

    With `reporting`, what a report needs beyond the counts is worked out on those cores too.
    """
    limits = limits or environment_limits()
    options = settle_language(options, corpus.reference.texts)
    validate(corpus, options, limits, aligning_now=cuts is not None)
    corpus = settle_speakers(corpus, options, limits)

    def scored(share: Iterable[range]) -> Iterator[ScoredPart]:
        tokenizer = Tokenizer(options)
        for rows in share:
            if len(tokenizer.word_vocabulary) > _SHARED_WORDS:
                tokenizer = Tokenizer(options)
            part = ScoredPart(corpus, rows, options, tokenizer, verify, limits)
            if reporting:
                # Not by reading the property, whose lock in Python 3.11 would let one thread in at a time.
                part.totals = part.add_up()
            yield part

    parts = share_out(scored, cuts or cut(corpus, options))
    if any(load_metric(spec).may_refuse for spec in requested_metrics(corpus, options)):
        for part in parts:
            _ = part.measurements
    return Result(options, parts, provenance)


def warm_up() -> None:
    """Load or compile the kernels and the default rules, so that the first job does not wait for them."""
    corpus = Corpus(
        Transcripts(["Warming up, uh, café: 21.", "a"]), Transcripts(["warmingup twenty one", "a"])
    )
    for options in (Options(unit="character"), Options()):
        part = score_part(corpus, options)
        Result(options, [part], Provenance("")).to_dict()
        _ = part.analysis


def compile_kernels() -> None:
    """Compile every kernel, also those that otherwise compile when a job first needs them."""
    warm_up()
    corpus = Corpus(Transcripts(["{ a / b }"], markup=True), Transcripts(["c"]))
    for options in (Options(glm="C => A"), Options(alignment="sclite")):
        score_part(corpus, options)
    turns = [Segment("one two", "a", 0.0, 2.0), Segment("three", "b", 1.0, 2.0)]
    talk = Transcripts(["one two three"], segments=[turns])
    _ = score_part(Corpus(talk, talk), Options(extra_metrics=("tcpwer", "tcorcwer"))).totals
    find_anchors(Words(ids := np.zeros(2, np.int32), ids), np.array([0, 2]), ids)

"""Score a part of a job, or a whole corpus in this process."""

from collections.abc import Callable, Sequence
from functools import cached_property

from werdict.admission import check_requirements
from werdict.alignments import Alignments, Counts
from werdict.analysis.mistakes import Mistakes
from werdict.analysis.tallies import analysis_tally
from werdict.corpus import Corpus, Labels, Transcripts
from werdict.cutting import cut
from werdict.extras.terms import Terms, score_terms
from werdict.lexicon import Lexicon
from werdict.limits import DEFAULT_LIMITS, Limits
from werdict.options import Options, Unit
from werdict.provenance import Provenance
from werdict.references import align_closest
from werdict.result import Result
from werdict.scorer import Scorer
from werdict.tally import Tally
from werdict.totals import part_totals
from werdict.verification import errors_of

# Parts share a lexicon up to this many words, so that ids stay code points, which verification reads fastest.
_SHARED_WORDS = 100_000


class ScoredPart:
    """Some rows of a corpus, aligned on construction. All else is computed on first use."""

    def __init__(
        self, whole: Corpus, rows: range, options: Options, lexicon: Lexicon, verify: bool, limits: Limits
    ) -> None:
        self._whole, self._rows = whole, rows
        self.options, self.lexicon, self.verified = options, lexicon, verify
        references, hypotheses, name_row = whole.reference, whole.hypothesis, self._id_of
        self.scorer = scorer = Scorer(
            options, lexicon, verify, limits, references.markup or hypotheses.markup
        )
        span = slice(rows.start, rows.stop)
        if references.alternatives and any(references.alternatives[span]):
            hypothesis = scorer.read(hypotheses.texts[span], "hypothesis", hypotheses, name_row)
            scored = align_closest(scorer, self.corpus.reference, hypothesis, name_row)
        else:
            reference = scorer.read(references.texts[span], "reference", references, name_row)
            hypothesis = scorer.read(hypotheses.texts[span], "hypothesis", hypotheses, name_row)
            scored = scorer.align(reference, hypothesis, name_row)
        self.alignments: Alignments = scored.alignments
        self._minimum = scored.minimum

    def _id_of(self, row: int) -> str:
        return self._whole.reference.ids_or_positions([self._rows[row]])[0]

    def in_unit(self, unit: Unit) -> "ScoredPart":
        """The same rows, scored by word or by character."""
        if unit == self.options.unit:
            return self
        options = self.options.model_copy(update={"unit": unit, "extra_metrics": ()})
        return ScoredPart(self._whole, self._rows, options, self.lexicon, self.verified, self.scorer.limits)

    @property
    def excess(self) -> int | None:
        """Under sclite's costs: how many more errors there are than the fewest possible."""
        return None if self._minimum is None else int((errors_of(self.counts) - self._minimum).sum())

    @property
    def size(self) -> int:
        return len(self._rows)

    @property
    def counts(self) -> Counts:
        return self.alignments.counts

    @cached_property
    def corpus(self) -> Corpus:
        return self._whole.take(self._rows)

    @cached_property
    def labels(self) -> Labels:
        return self.corpus.labels()

    @cached_property
    def mistakes(self) -> Mistakes:
        return Mistakes(self.alignments)

    @cached_property
    def terms(self) -> Terms:
        return score_terms(self)

    @cached_property
    def totals(self) -> Tally:
        return part_totals(self)

    @cached_property
    def analysis(self) -> Tally:
        return analysis_tally(self)


def score_part(
    corpus: Corpus, options: Options, verify: bool = True, limits: Limits = DEFAULT_LIMITS
) -> ScoredPart:
    """Its lexicon is its own, so what is stored of it holds no other job's words."""
    return ScoredPart(corpus, range(len(corpus)), options, Lexicon(options), verify, limits)


def score_corpus(
    corpus: Corpus,
    options: Options,
    provenance: Provenance | Callable[[], Provenance],
    verify: bool = True,
    limits: Limits = DEFAULT_LIMITS,
    cuts: Sequence[range] | None = None,
) -> Result:
    check_requirements(corpus, options)
    parts, lexicon = [], Lexicon(options)
    for rows in cuts or cut(corpus, options):
        if len(lexicon.word_vocabulary) > _SHARED_WORDS:
            lexicon = Lexicon(options)
        parts.append(ScoredPart(corpus, rows, options, lexicon, verify, limits))
    return Result(options, parts, provenance)


def warm_up() -> None:
    """Load or compile the kernels and the default rules, so that the first job does not wait for them."""
    corpus = Corpus(Transcripts(["Warming up, café."]), Transcripts(["warning"]))
    for options in (Options(unit="character"), Options()):
        part = score_part(corpus, options)
        Result(options, [part], Provenance("")).to_dict()
        _ = part.analysis


def compile_kernels() -> None:
    """Also those for markup, which otherwise compile when a job first needs them."""
    warm_up()
    corpus = Corpus(Transcripts(["{ a / b }"], markup=True), Transcripts(["c"]))
    for options in (Options(glm="C => A"), Options(alignment="sclite")):
        score_part(corpus, options)

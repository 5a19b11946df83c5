"""Score a part of a job, or a whole corpus in this process."""

from collections.abc import Callable
from functools import cached_property

from werdict.admission import longest_row, too_many_tokens
from werdict.aligner import align
from werdict.alignments import Alignments, Counts, Tokens
from werdict.analysis.tallies import analysis_tally
from werdict.corpus import Corpus, Labels, Transcripts
from werdict.cutting import cut
from werdict.lexicon import Lexicon
from werdict.limits import DEFAULT_LIMITS, Limits
from werdict.options import Options
from werdict.provenance import Provenance
from werdict.result import Result
from werdict.tally import Tally
from werdict.totals import part_totals
from werdict.verification import verify as verify_alignments

# Parts share a lexicon up to this many words, which keeps every id a valid code point for verification.
_SHARED_WORDS = 100_000


class ScoredPart:
    """Some rows of a corpus, aligned on construction. All else is computed on first use."""

    def __init__(
        self, whole: Corpus, rows: range, options: Options, lexicon: Lexicon, verify: bool, limits: Limits
    ) -> None:
        self._whole, self._rows, self._limits = whole, rows, limits
        self.options, self.lexicon = options, lexicon
        reference = self._tokens("reference", whole.reference)
        hypothesis = self._tokens("hypothesis", whole.hypothesis)
        vocabulary = lexicon.word_vocabulary if options.unit == "word" else lexicon.character_vocabulary
        self.alignments: Alignments = align(vocabulary, reference, hypothesis, options.alignment)
        if verify:
            verify_alignments(self.alignments, self._id_of)
        self.verified = verify

    def _id_of(self, row: int) -> str:
        return self._whole.reference.ids_or_positions([self._rows[row]])[0]

    def _tokens(self, side: str, transcripts: Transcripts) -> Tokens:
        tokens = self.lexicon.words(transcripts.texts[self._rows.start : self._rows.stop])
        if self.options.unit == "character":
            tokens = self.lexicon.characters(tokens)
        if len(tokens.ids) > self._limits.max_tokens:
            row, length = longest_row(tokens)
            if length > self._limits.max_tokens:
                raise too_many_tokens(side, self._id_of(row), length, self._limits)
        return tokens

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
) -> Result:
    parts, lexicon = [], Lexicon(options)
    for rows in cut(corpus, options):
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

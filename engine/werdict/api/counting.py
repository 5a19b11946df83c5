"""Only the counts of a batch. With no result to keep, one tokenizer can serve call after call."""

from werdict.api.columns import refuse_bad_text
from werdict.api.score import PART_ROWS, score
from werdict.api.short_pair import align_pair
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.counts import Metrics
from werdict.model.environment import environment_limits
from werdict.model.options import Options
from werdict.scoring.pipeline import ScoredPart
from werdict.scoring.validation import validate
from werdict.text.language_detection import settle_language
from werdict.text.tokenizer import Tokenizer

# A tokenizer is kept up to this size, since every call costs a little for each piece and word that it knows.
_MOST_ENTRIES = 40_000
_MOST_CALLS = 10_000
_MOST_TOKENIZERS = 8
# By language and unit: the options, their tokenizer, and how often that was used.
_idle: dict[tuple[str | None, str], tuple[Options, Tokenizer, int]] = {}


def count(references: list[str], hypotheses: list[str], options: Options, verify: bool) -> Metrics:
    """Return the pooled counts that `score` would give. The extra metrics may be left out."""
    if not 0 < len(references) <= PART_ROWS:
        return score(references, hypotheses, verify=verify, options=options).metrics
    try:
        if len(references) == 1 and (pair := align_pair(references[0], hypotheses[0], options, verify)):
            return Metrics.of_one(pair.counts, options.unit)
        corpus = Corpus(Transcripts(references), Transcripts(hypotheses))
        return _count_part(corpus, settle_language(options, references), verify)
    except (AttributeError, TypeError, ValueError):
        refuse_bad_text(references=references, hypotheses=hypotheses)
        raise


def _count_part(corpus: Corpus, options: Options, verify: bool) -> Metrics:
    limits, key = environment_limits(), (options.language, options.unit)
    # Taken out while in use, so that no other thread gets it, and a call that fails does not put it back.
    known, tokenizer, calls = _idle.pop(key, (None, None, 0))
    if tokenizer is None or vars(known) != vars(options):
        validate(corpus, options, limits, aligning_now=True)
        tokenizer, calls = Tokenizer(options), 0
    counts = ScoredPart(corpus, range(len(corpus)), options, tokenizer, verify, limits).counts
    if len(_idle) >= _MOST_TOKENIZERS:
        _idle.clear()
    if len(tokenizer.pieces) + len(tokenizer.word_vocabulary) < _MOST_ENTRIES and calls < _MOST_CALLS:
        _idle[key] = options, tokenizer, calls + 1
    return Metrics.pooled(counts, options.unit)

"""Score a small batch with a tokenizer that is kept between calls, so that it knows most words already."""

from dataclasses import replace

import numpy as np

from werdict.api.columns import refuse_bad_text
from werdict.model.alignments import Alignments, Tokens
from werdict.model.corpus import Corpus, Transcripts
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
# By normalizer, language and unit: the options, their tokenizer, and how often that was used.
_idle: dict[tuple[str, str | None, str], tuple[Options, Tokenizer, int]] = {}


def score_batch(references: list[str], hypotheses: list[str], options: Options, verify: bool) -> ScoredPart:
    """Return a part of which only the options, counts and alignments may be read."""
    try:
        corpus, limits = Corpus(Transcripts(references), Transcripts(hypotheses)), environment_limits()
        options = settle_language(options, references)
        key = options.normalizer, options.language, options.unit
        # Taken out while in use, so that no other thread gets it, and a call that fails does not put it back.
        known, tokenizer, calls = _idle.pop(key, (None, None, 0))
        if tokenizer is None or (known is not options and vars(known) != vars(options)):
            validate(corpus, options, limits, aligning_now=True)
            tokenizer, calls = Tokenizer(options), 0
        part = ScoredPart(corpus, range(len(references)), options, tokenizer, verify, limits)
    except (AttributeError, TypeError, ValueError):
        refuse_bad_text(references=references, hypotheses=hypotheses)
        raise
    if len(_idle) >= _MOST_TOKENIZERS:
        _idle.clear()
    if len(tokenizer.pieces) + len(tokenizer.word_vocabulary) < _MOST_ENTRIES and calls < _MOST_CALLS:
        _idle[key] = options, tokenizer, calls + 1
    return part


def own_alignments(part: ScoredPart) -> Alignments:
    """Return a part's alignments with a vocabulary that holds no other call's words."""
    found = part.alignments
    used, ids = np.unique(np.concatenate([found.reference.ids, found.hypothesis.ids]), return_inverse=True)
    reference, hypothesis = np.split(ids.astype(np.int32), [len(found.reference.ids)])
    return replace(
        found,
        vocabulary=[found.vocabulary[token] for token in used.tolist()],
        reference=Tokens(reference, found.reference.offsets),
        hypothesis=Tokens(hypothesis, found.hypothesis.offsets),
    )

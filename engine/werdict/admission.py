"""Refuse at once what could not be scored later."""

import numpy as np

from werdict.alignments import Tokens
from werdict.corpus import Corpus, Transcripts
from werdict.errors import LimitError
from werdict.limits import Limits
from werdict.options import Options
from werdict.text.normalizer import normalizer_for


def too_many_tokens(side: str, utterance_id: str, tokens: int, limits: Limits) -> LimitError:
    return LimitError(
        "too_many_tokens",
        f"The {side} of utterance {utterance_id!r} has {tokens:,} tokens or more, "
        f"over the limit of {limits.max_tokens:,} (WERDICT_MAX_TOKENS).",
        "Split it into shorter utterances.",
        field=side,
    )


def longest_row(tokens: Tokens) -> tuple[int, int]:
    """The row with the most tokens, and their number."""
    lengths = np.diff(tokens.offsets)
    row = int(lengths.argmax())
    return row, int(lengths[row])


def admit(corpus: Corpus, options: Options, limits: Limits) -> None:
    """Raise an InputError for options that cannot be met, or an utterance past the token limit."""
    normalizer_for(options)
    for side, transcripts in (("reference", corpus.reference), ("hypothesis", corpus.hypothesis)):
        if max(map(len, transcripts.texts), default=0) > limits.max_tokens:
            _check_lengths(side, transcripts, options, limits)


def _check_lengths(side: str, transcripts: Transcripts, options: Options, limits: Limits) -> None:
    # Rules that need a whole utterance are slow and move a count little: the worker has the last word.
    normalize = normalizer_for(options).normalize
    for row, text in enumerate(transcripts.texts):
        tokens = start = 0
        while len(text) > limits.max_tokens and start < len(text):
            # A stretch at a time, so that the work is bounded by the limit and not by the input.
            end = text.find(" ", start + limits.max_tokens, start + 2 * limits.max_tokens)
            end = end if end > 0 else start + 2 * limits.max_tokens
            words = normalize(text[start:end]).split()
            tokens += len(words) if options.unit == "word" else sum(map(len, words))
            if tokens > limits.max_tokens:
                raise too_many_tokens(side, transcripts.ids_or_positions([row])[0], tokens, limits)
            start = end

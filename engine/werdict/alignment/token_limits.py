"""Refuse an utterance that has too many tokens to align, or too long a word."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from werdict.errors import LimitError
from werdict.kernels.lattice_model import MAX_LATTICE_TOKENS
from werdict.model.alignments import Offsets
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.ragged import RowNamer
from werdict.text.normalizer import Normalizer, normalizer_for

_SPACE = re.compile(r"\s")


def too_many_tokens(side: str, subject: str, tokens: int, limits: Limits, marked: bool = False) -> LimitError:
    limit = f"{limits.max_tokens:,} (WERDICT_MAX_TOKENS)"
    if marked and limits.max_tokens > MAX_LATTICE_TOKENS:
        limit = f"{MAX_LATTICE_TOKENS:,} for one with alternations, optional words or fragments"
    return LimitError(
        "too_many_tokens",
        f"The {side} of {subject} has {tokens:,} tokens or more, over the limit of {limit}.",
        "Split it into shorter ones.",
        field=side,
    )


def token_limit(limits: Limits, marked: bool) -> int:
    return min(limits.max_tokens, MAX_LATTICE_TOKENS) if marked else limits.max_tokens


def check_token_limit(
    side: str, offsets: Offsets, limits: Limits, name_row: RowNamer, marked: bool = False
) -> None:
    limit = token_limit(limits, marked)
    if offsets[-1] > limit and (lengths := np.diff(offsets)).max() > limit:
        subject = f"utterance {name_row(int(lengths.argmax()))!r}"
        raise too_many_tokens(side, subject, int(lengths.max()), limits, marked)


def tokens_past(limit: int, text: str, options: Options) -> int | None:
    """Count a text's tokens until they pass the limit. Return None if they never do."""
    if len(text) <= limit:
        return None
    # Rules that need a whole utterance are slow and move a count little: the worker has the last word.
    normalizer = normalizer_for(options)
    by_character = options.needs_characters
    tokens = start = 0
    while start < len(text):
        # A stretch at a time, so that the work is bounded by the limit and not by the input.
        end = text.find(" ", start + limit, start + 2 * limit)
        end = end if end > 0 else start + 2 * limit
        words = normalizer.normalize(text[start:end]).split()
        tokens += _count_characters(words, normalizer) if by_character else len(words)
        if tokens > limit:
            return tokens
        start = end
    return None


def _count_characters(words: list[str], normalizer: Normalizer) -> int:
    drops_space = cache(normalizer.drops_space)
    spaces = sum(not (drops_space(left[-1]) or drops_space(right[0])) for left, right in pairwise(words))
    return spaces + sum(map(len, words))


def check_words(
    side: str, texts: Iterable[tuple[int, str]], options: Options, limits: Limits, name_row: RowNamer
) -> None:
    """Refuse too long a word in these rows. Views repeat a word many times, so each must be bounded."""
    for row, text in texts if options.unit == "word" else ():
        if _has_word_past(text, options, limits):
            raise LimitError(
                "word_too_long",
                f"The {side} of utterance {name_row(row)!r} has a word of more than "
                f"{limits.max_word_length:,} characters (WERDICT_MAX_WORD_LENGTH).",
                "Check that it is a transcript. Score text that has no spaces with `unit: character`.",
                field=side,
            )


def _has_word_past(text: str, options: Options, limits: Limits) -> bool:
    """Return whether a word is too long, even once the text rules have split what has no spaces."""
    limit = limits.max_word_length
    if len(text) <= limit:
        return False
    normalize, tokens = normalizer_for(options).normalize, 0
    for run in _unspaced_runs(text, limit):
        # The windows overlap, so a word that is too long is so within one of them.
        for start in range(run.start(), run.end() - limit, limit):
            words = normalize(text[start : min(start + 2 * limit, run.end())]).split()
            if max(map(len, words), default=0) > limit:
                return True
            # Such a text is refused for its tokens, which bounds the work here.
            if (tokens := tokens + len(words)) > 3 * limits.max_tokens:
                return False
    return False


def _unspaced_runs(text: str, limit: int) -> Iterator[re.Match[str]]:
    """Yield the runs without white space that are longer than the limit."""
    # Such a run covers one of these stretches whole, so ordinary text is hardly read at all.
    step = (limit + 1) // 2
    if any(not _SPACE.search(text, start, start + step) for start in range(0, len(text) - step + 1, step)):
        yield from re.finditer(rf"(?<!\S)\S{{{limit + 1},}}", text)

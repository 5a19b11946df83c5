"""Find a word or phrase in alignments, as the steps that it spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from werdict.model.alignments import DELETION, HIT, INSERTION, OPERATIONS, Alignments, Tokens
from werdict.model.listed_order import in_listed_order, listed_steps
from werdict.model.options import Options
from werdict.model.ragged import Indexes, Mask, rows_of
from werdict.text.normalizer import normalizer_for
from werdict.text.scripts import UNSPACED


class Sought(NamedTuple):
    """A phrase as tokens, perhaps only where it has an error of some kind or was written as other tokens."""

    tokens: Sequence[str]
    replaced_by: Sequence[str] | None = None
    error: str | None = None
    # Whether it may start and end inside a token, as it may in a script without spaces.
    within_tokens: bool = False


def tokens_of(text: str, options: Options) -> list[str]:
    """Return the tokens that a text is scored as."""
    if options.unit == "word":
        return normalizer_for(options).words(text)
    # Here, so that reading a stored analysis does not load numba.
    from werdict.text.tokenizer import Tokenizer

    tokenizer = Tokenizer(options)
    characters = tokenizer.characters(tokenizer.words([text])).ids.tolist()
    return [tokenizer.character_vocabulary[character] for character in characters]


def readings_of(text: str, replaced_by: str | None, error: str | None, options: Options) -> list[Sought]:
    """Return the ways to take a text, to be tried in turn: as the analysis lists it, and as it is typed."""
    listed = Sought([text], None if replaced_by is None else [replaced_by], error)
    typed = Sought(tokens_of(text, options), replaced_by and tokens_of(replaced_by, options), error)
    has_long_tokens = options.segmenter != "characters" or not options.traits.splits_scripts
    if options.unit == "word" and has_long_tokens and UNSPACED.search(text) and replaced_by is None:
        typed = typed._replace(within_tokens=True)
        if error in (None, "none"):
            listed = listed._replace(within_tokens=True)
    return [listed, typed] if typed.tokens and typed != listed else [listed]


def find_steps(alignments: Alignments, sought: Sought) -> Indexes:
    """Return the first and the last step of each occurrence in a batch, as two columns."""
    if len(sought.tokens) == 1 or alignments.reference_order is None:
        return _find(alignments, sought)
    # Another speaker's word must not break a phrase.
    found = listed_steps(alignments)[_find(in_listed_order(alignments), sought)]
    return np.sort(np.concatenate([found, _find(alignments, sought)]))


def _find(alignments: Alignments, sought: Sought) -> Indexes:
    ops, found = alignments.ops, [np.zeros((0, 2), np.intp)]
    for side, absent in ((alignments.reference, INSERTION), (alignments.hypothesis, DELETION)):
        search = _within_tokens if sought.within_tokens else _as_tokens
        if not len(places := search(alignments.vocabulary, side, sought.tokens)):
            continue
        spans = np.flatnonzero(ops != absent)[places]
        if sought.error not in (None, "none") or sought.replaced_by is not None:
            wrong = ops == OPERATIONS.index(sought.error) if sought.error in OPERATIONS else ops != HIT
            # An error is put down to the reference's word, or else to the inserted one.
            spans = spans[_holding(wrong if absent == INSERTION else wrong & (ops == INSERTION), spans)]
        if sought.replaced_by is not None:
            spans = spans[_written_as(alignments, spans, sought.replaced_by) & (absent == INSERTION)]
        found.append(spans)
    return np.concatenate(found)


def _holding(marked: Mask, spans: Indexes) -> Mask:
    steps = np.flatnonzero(marked)
    return np.searchsorted(steps, spans[:, 0]) < np.searchsorted(steps, spans[:, 1], "right")


def _written_as(alignments: Alignments, spans: Indexes, tokens: Sequence[str]) -> Mask:
    written, words = alignments.step_tokens()[1], alignments.vocabulary
    heard = (written[first : last + 1].tolist() for first, last in spans.tolist())
    return np.array([[words[token] for token in ids if token >= 0] == list(tokens) for ids in heard], bool)


def _as_tokens(vocabulary: list[str], side: Tokens, tokens: Sequence[str]) -> Indexes:
    """Return the places of the first and last token of each run of these tokens within a row."""
    try:
        first, *later = map(vocabulary.index, tokens)
    except ValueError:
        return np.zeros((0, 2), np.intp)
    starts = np.flatnonzero(side.ids == first)
    starts = starts[starts + len(later) < side.offsets[rows_of(starts, side.offsets) + 1]]
    for distance, token in enumerate(later, 1):
        starts = starts[side.ids[starts + distance] == token]
    return np.column_stack([starts, starts + len(later)])


def _within_tokens(vocabulary: list[str], side: Tokens, tokens: Sequence[str]) -> Indexes:
    text, found = "".join(tokens), []
    starts = np.flatnonzero(np.array([text[0] in word for word in vocabulary], bool)[side.ids])
    ends = np.minimum(starts + len(text), side.offsets[rows_of(starts, side.offsets) + 1])
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        words = [vocabulary[token] for token in side.ids[start:end].tolist()]
        if 0 <= (offset := "".join(words).find(text)) < len(words[0]):
            found.append((start, start + np.searchsorted(np.cumsum([*map(len, words)]), offset + len(text))))
    return np.array(found, np.intp).reshape(-1, 2)

"""Trace an alignment's tokens back to the words of the raw text.

Normalizing a text piece by piece gives its written words, whose places are known. The aligned tokens
differ from them wherever a rule looked across pieces, as restyling does. Aligning the two shows where.
"""

from typing import NamedTuple

import numpy as np

from werdict.alignment.origins import origins
from werdict.alignment.plain import align
from werdict.kernels.expansion import RUN_PADDING, expand
from werdict.metrics.base import LivePart
from werdict.model.alignments import DELETION, HIT, INSERTION, Alignments, Ids, Tokens
from werdict.model.edits import Edits
from werdict.model.listed_order import listed_places
from werdict.model.ragged import Indexes, Mask, item_rows, offsets_of, runs
from werdict.text.boundaries import boundary_classes
from werdict.text.interner import Interner


class Revisions(NamedTuple):
    """The stretches in which one sequence differs from another. The first is empty, and precedes them all."""

    starts: Indexes
    lengths: Indexes
    other_starts: Indexes
    other_lengths: Indexes

    def reversed(self) -> "Revisions":
        return Revisions(self.other_starts, self.other_lengths, self.starts, self.lengths)

    def locate(self, positions: Indexes, last: bool = False) -> tuple[Indexes, Mask]:
        """Return each position's place in the other sequence, and whether the same word stands there.

        Within a stretch the place is in proportion: the first that the word covers, or the last.
        """
        if len(self.starts) == 1:
            return positions, np.ones(len(positions), bool)
        stretches = np.searchsorted(self.starts, positions, "right") - 1
        places = positions + (self.other_starts + self.other_lengths - self.starts - self.lengths)[stretches]
        same = positions >= (self.starts + self.lengths)[stretches]
        revised = np.flatnonzero(~same)
        start, length, other_start, other_length = (column[stretches[revised]] for column in self)
        places[revised] = other_start + ((positions[revised] - start + last) * other_length - last) // length
        return places, same


def revisions(vocabulary: list[str], words: Tokens, others: Tokens) -> Revisions:
    first = np.zeros(1, np.intp)
    if np.array_equal(words.offsets, others.offsets) and np.array_equal(words.ids, others.ids):
        return Revisions(first, first, first, first)
    edits = Edits(align(vocabulary, words, others))
    steps = runs(edits.steps, edits.rows)[1]
    heads = np.cumsum(steps) - steps
    columns = (
        edits.reference_positions[heads] + edits.inserted[heads],
        np.add.reduceat(~edits.inserted, heads, dtype=np.intp),
        edits.hypothesis_positions[heads] + edits.deleted[heads],
        np.add.reduceat(~edits.deleted, heads, dtype=np.intp),
    )
    return Revisions(*(np.concatenate([first, column]) for column in columns))


class WrittenSide(NamedTuple):
    # The raw text, cut at spaces.
    pieces: Tokens
    words: Tokens
    # For each hit of the alignment, its place among `words`, and whether it was written as it was scored.
    hits: Indexes
    unchanged: Mask


class WrittenText:
    """A part's raw texts, with their words aligned regardless of case and punctuation."""

    def __init__(self, scored: LivePart) -> None:
        part = _by_bare_words(scored)
        tokenizer, alignments = part.aligner.tokenizer, part.alignments
        references = scored.corpus.reference.chosen_texts(alignments.chosen)
        normalizer = tokenizer.normalizer
        interner = Interner(boundary_classes(tags=normalizer.reads_tags, scripts=normalizer.splits_scripts))
        pieces = interner.intern([*references]), interner.intern([*scored.corpus.hypothesis.texts])
        # The distinct pieces, each ending in NUL; the same as code points; and where each one ends.
        self.joined = interner.joined()
        self.characters = np.frombuffer(self.joined.encode("utf-32-le"), "<u4")
        self.ends = np.flatnonzero(self.characters == 0)
        self.spellings = self.joined.split("\0")[:-1]
        self.piece_words = tokenizer.words(self.spellings)
        self.vocabulary = tokenizer.word_vocabulary

        def side(pieces: Tokens, tokens: Tokens, absent: int) -> WrittenSide:
            words = self.for_each_word(pieces, self.piece_words.ids)
            hits = np.flatnonzero(alignments.ops[alignments.ops != absent] == HIT)
            return WrittenSide(pieces, words, *revisions(self.vocabulary, tokens, words).locate(hits))

        self.reference = side(self._as_aligned(pieces[0], alignments), alignments.reference, INSERTION)
        self.hypothesis = side(pieces[1], alignments.hypothesis, DELETION)
        self.alignments = alignments

    def _as_aligned(self, pieces: Tokens, alignments: Alignments) -> Tokens:
        """Where speakers overlap, put the reference's pieces in the order in which they were aligned."""
        if alignments.reference_order is None:
            return pieces
        aligned = np.argsort(listed_places(alignments))
        words = self.for_each_word(pieces, self.piece_words.ids)
        listed = Tokens(alignments.reference.ids[aligned], alignments.reference.offsets)
        places = np.append(np.append(aligned, -1)[origins(listed, words)], -1)
        # A piece goes with its first word or, if it has none, with the word before it.
        counts, rows = np.diff(self.piece_words.offsets)[pieces.ids], item_rows(pieces.offsets)
        leaders = offsets_of(counts)[:-1] - (counts == 0)
        order = np.lexsort((np.where(leaders < words.offsets[rows], -1, places[leaders]), rows))
        return Tokens(pieces.ids[order], pieces.offsets)

    def for_each_word(self, pieces: Tokens, values: Ids) -> Tokens:
        """Given a value for each word of each distinct piece, return one for each word of a side."""
        padded = np.concatenate([values, np.zeros(RUN_PADDING, np.int32)])
        return Tokens(*expand(*pieces, padded, self.piece_words.offsets))

    def words_of(self, piece: int) -> list[str]:
        return [self.vocabulary[word] for word in self.piece_words.row(piece).tolist()]


def _by_bare_words(part: LivePart) -> LivePart:
    """Where the job counts case or punctuation as word errors, align its rows again without that."""
    options = part.options
    if options.traits.removes_punctuation and not (options.keep_case or options.keep_punctuation):
        return part.in_unit("word")
    normalizer = options.normalizer if options.traits.removes_punctuation else "standard"
    return part.under(unit="word", normalizer=normalizer, keep_case=False, keep_punctuation=False)

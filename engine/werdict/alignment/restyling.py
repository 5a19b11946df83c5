"""Rewrite a hypothesis in its reference's style, wherever that lowers the errors.

This is a step of its own, between two alignments. It takes aligned words and gives new tokens for the
hypothesis. The counts come from aligning those in the usual way.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.alignment.plain import align
from werdict.kernels.interning import Bytes
from werdict.kernels.restyling import FACING_START, KIND, START, STOP, restyle_windows
from werdict.kernels.snippets import find_snippets
from werdict.kernels.spans import Spans, splice, take_rows
from werdict.kernels.windows import HAS_AMOUNTS, Traits, find_windows
from werdict.model.alignments import Alignments, Differences, Ids, Offsets, Tokens
from werdict.model.options import Options
from werdict.model.ragged import Indexes, join_tokens, take_tokens
from werdict.text.spoken.readers import CompoundReader, reader_of
from werdict.text.tokenizer import Tokenizer

_THIS_AND_NEXT = np.arange(2)


class Changes(NamedTuple):
    """Stretches of a batch's hypothesis words, in order, with the words that replace each."""

    # The columns are those of `kernels.restyling`.
    table: Spans
    words: Tokens

    def take(self, chosen: Indexes) -> "Changes":
        return Changes(self.table[chosen], Tokens(*take_rows(*self.words, chosen)))

    def matches_among(self, positions: Indexes) -> "Changes":
        """Return the changes that make hits and cover any of these sorted positions."""
        first, last = np.searchsorted(positions, self.table[:, :KIND].T)
        return self.take(np.flatnonzero((first < last) & (self.table[:, FACING_START] < 0)))

    def merged(self, other: "Changes") -> "Changes":
        """Return these, and those of the others that overlap none of them."""
        before = np.searchsorted(self.table[:, STOP], other.table[:, START], "right")
        free = before == np.searchsorted(self.table[:, START], other.table[:, STOP])
        other = other.take(np.flatnonzero(free))
        both = Changes(np.concatenate([self.table, other.table]), join_tokens([self.words, other.words]))
        return both.take(np.argsort(both.table[:, START]))


def choose_changes(
    reader: CompoundReader,
    windows: Spans,
    reference: Ids,
    hypothesis: Ids,
    spellings: Bytes,
    starts: Offsets,
    traits: Traits,
) -> tuple[Spans, list[str]]:
    """Return the stretches of the hypothesis to change within these windows, and the new words of each."""
    given = (windows, reference, hypothesis, spellings, starts, traits)
    snippets, places, offsets = find_snippets(*given)
    readings = bytearray().join(map(reader.records, snippets.tobytes().split(b"\0")[:-1]))
    records = np.frombuffer(readings, np.uint8)
    table, text = restyle_windows(*given, records, places, offsets, reader.free_spacing)
    return table, str(text.data, "utf-8").split("\0")[:-1] if len(table) else []


class Restyler:
    def __init__(self, options: Options, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._reader = reader_of(options)

    def _learn_words(self) -> Traits:
        tokenizer = self._tokenizer
        if new := tokenizer.word_vocabulary[len(tokenizer.word_traits) :]:
            tokenizer.word_traits = np.concatenate([tokenizer.word_traits, self._reader.traits_of(new)])
        return tokenizer.word_traits

    def _learn_glue(self) -> None:
        """This is apart from the other traits, since it loads CLDR's units."""
        tokenizer = self._tokenizer
        if new := tokenizer.word_vocabulary[tokenizer.glue_known :]:
            tokenizer.word_traits[tokenizer.glue_known :] |= self._reader.glue_of(new)
            tokenizer.glue_known += len(new)

    def changes(self, aligned: Alignments) -> Changes | None:
        """Return what to change in the hypothesis of an alignment of words, if anything."""
        if not np.count_nonzero(aligned.ops):
            return None
        traits = self._learn_words()
        ref, hyp, spellings = aligned.reference, aligned.hypothesis, self._tokenizer.word_bytes()
        windows = find_windows(
            aligned.ops, aligned.op_offsets, aligned.counts, *ref, *hyp, *spellings, traits
        )
        if not len(windows):
            return None
        if np.count_nonzero(windows[:, HAS_AMOUNTS]):
            self._learn_glue()
        table, words = choose_changes(self._reader, windows, ref.ids, hyp.ids, *spellings, traits)
        return Changes(table, self._tokenizer.literal(words)) if words else None

    def nearer_by_character(self, changes: Changes, aligned: Alignments) -> Changes:
        """Keep the matches, and the rewrites that have fewer wrong characters than what they replace."""
        tokenizer, rewrites = self._tokenizer, np.flatnonzero(changes.table[:, FACING_START] >= 0)
        table, kept = changes.table[rewrites], np.ones(len(changes.table), bool)
        facing = tokenizer.spell(aligned.reference.ids, table[:, FACING_START:])
        before = tokenizer.spell(aligned.hypothesis.ids, table[:, :KIND])
        words = take_tokens(changes.words, rewrites)
        after = tokenizer.spell(words.ids, np.column_stack([words.offsets[:-1], words.offsets[1:]]))
        kept[rewrites] = [
            Levenshtein.distance(ref, new) < Levenshtein.distance(ref, old)
            for ref, old, new in zip(facing, before, after, strict=True)
        ]
        return changes.take(np.flatnonzero(kept))

    def apply(self, changes: Changes, hypothesis: Tokens, by_character: bool) -> tuple[Tokens, Differences]:
        """Return the restyled words, and where they differ from what was written, in the unit's tokens."""
        spans = np.ascontiguousarray(changes.table[:, :KIND])
        restyled = Tokens(*splice(*hypothesis, spans, *changes.words))
        # Plain slices and methods, since NumPy's helpers take longer than the work on a few utterances.
        starts, lengths = spans[:, START], changes.words.offsets[1:] - changes.words.offsets[:-1]
        last = spans[:, STOP] + (lengths + starts - spans[:, STOP]).cumsum()
        first, row_starts = (
            last - lengths,
            restyled.offsets[hypothesis.offsets.searchsorted(starts, "right") - 1],
        )
        if by_character:
            begins, ends = self._tokenizer.character_spans(restyled)
            first, last, row_starts = begins[first], ends[last - 1], begins[row_starts]
        table = np.empty((len(spans), 3), np.int32)
        table[:, START], table[:, STOP], table[:, KIND] = (
            first - row_starts,
            last - row_starts,
            changes.table[:, KIND],
        )
        written = np.array(self._tokenizer.spell(hypothesis.ids, spans), object)
        return restyled, Differences(table, written, starts.searchsorted(hypothesis.offsets))


def realigned(before: Alignments, hypothesis: Tokens, differences: Differences) -> Alignments:
    """Return the minimal alignments with a restyled hypothesis, aligning only the rows that changed."""
    (rows,) = (differences.offsets[1:] > differences.offsets[:-1]).nonzero()
    sides = (before.reference, hypothesis)
    if len(rows) == len(before):
        again = align(before.vocabulary, *sides)
        return Alignments(
            before.vocabulary, *sides, again.ops, again.op_offsets, again.counts, differences=differences
        )
    ref, hyp = (Tokens(*take_rows(*side, rows)) for side in sides)
    again = align(before.vocabulary, ref, hyp)
    spans = before.op_offsets[rows[:, None] + _THIS_AND_NEXT]
    ops, offsets = splice(before.ops, before.op_offsets, spans, again.ops, again.op_offsets)
    counts = before.counts.copy()
    counts[rows] = again.counts
    return Alignments(before.vocabulary, *sides, ops, offsets, counts, differences=differences)

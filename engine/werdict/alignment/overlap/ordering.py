"""Choose the order of one recording's reference words, within a bound on the work."""

from math import isqrt
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from werdict.alignment.overlap.corridors import Columns, around, band, cells_needed, corridor_within
from werdict.alignment.overlap.guides import find_anchors, follow, padded
from werdict.kernels.interleaving import LANES, Found, Gains, Words, lay_tracks, search
from werdict.kernels.interleaving_check import MARGIN
from werdict.model.alignments import Ids, Offsets
from werdict.model.ragged import Floats, Indexes, Mask

# Cells of the search's table, each of which takes a byte. Up to this many, no column is left out.
EXHAUSTIVE_CELLS = 1 << 25
# Otherwise a recording may use this many for each word, within the two limits below.
CELLS_A_WORD = 512
_FEWEST_CELLS, _MOST_CELLS = 1 << 20, 1 << 27
# Columns on each side of the guide.
_CLOSE, _NARROWEST, _WIDEST = 3, 14, 128
_ROUNDS = 3
# A further round must have saved an error in this many words.
_WORTHWHILE = 1_000
# Words. The time to align the turns one after another grows with the square of a recording's length.
_LONG = 12_000
# A stretch that is searched again gets this many words of context, more columns, and times the cells.
_CONTEXT, _WIDER, _MORE_CELLS = 64, 32, 16
# Among so many words, this share of errors suggests that the right states may have been dropped.
_WINDOW, _TROUBLE = 64, 0.35
# When states are ranked, this share of an error is forgiven for using a word that seems wrong anyway.
# Otherwise the states that put off a turn which the recognizer missed would crowd out the others.
_CREDIT = 0.5

# `exhaustive`: no order is better. `nearby`: none is, near this alignment. `bounded`: some were not tried.
Extent = Literal["exhaustive", "nearby", "bounded"]


class Speech(NamedTuple):
    """A recording's reference turns, in order of their starts. None is empty or overlaps its own speaker."""

    words: Words
    offsets: Offsets
    starts: Floats
    ends: Floats

    def only(self, places: Ids) -> "Speech":
        """Return some of the words, given by their places in rising order."""
        turns, firsts = np.unique(np.searchsorted(self.offsets, places, "right") - 1, return_index=True)
        words = Words(self.words.ids[places], self.words.speakers[places])
        return Speech(words, np.append(firsts, len(places)), self.starts[turns], self.ends[turns])


class Ordering(NamedTuple):
    path: Found
    extent: Extent


def hits_of(path: Found, speech: Speech, hypothesis: Words) -> Mask:
    """Mark the levels at which a word is paired with its equal."""
    hits: Mask = path.paired & (speech.words.ids[path.order] == hypothesis.ids[path.columns - 1])
    return hits


def _gains(words: int, rule: str) -> Gains:
    """Return the largest gains that fit 32 bits."""
    room = (1 << 29) // (words + 4 * LANES)
    # What a substitution costs beyond a gap.
    extra = room // 3 if rule == "sclite" else max(isqrt(room) // 4, 1)
    error = 3 * extra if rule == "sclite" else room
    return Gains(2 * error, error - extra, error)


class _Search:
    def __init__(self, speech: Speech, hypothesis: Words, rule: str) -> None:
        self.speech, self.hypothesis, self.rule = speech, hypothesis, rule
        self.words, self.columns = len(speech.words.ids), len(hypothesis.ids)
        self.tracks, self.gains = lay_tracks(*speech[1:]), _gains(self.words + self.columns, rule)
        self.credits = np.zeros(self.words, np.int64)
        # For each hypothesis word, the reference speaker whom its own speaker stands for.
        self.voices = hypothesis.speakers

    def _hits(self, path: Found) -> Mask:
        return hits_of(path, self.speech, self.hypothesis)

    def gain(self, path: Found) -> int:
        hits, pairs = np.count_nonzero(self._hits(path)), np.count_nonzero(path.paired)
        return int(hits * self.gains.hit + (pairs - hits) * self.gains.substitution)

    def follow(self, order: Ids | Indexes) -> Found:
        """Align one fixed order, with every column open to it."""
        columns, paired = follow(self.speech.words.ids[order], self.hypothesis.ids, self.rule)
        return Found(order.astype(np.int32), columns, paired, False)

    def may_do_better_as_listed(self, path: Found) -> bool:
        errors = self.words + self.columns - self.gain(path) // self.gains.error
        sides = self.speech.words.ids.tolist(), self.hypothesis.ids.tolist()
        return bool(Levenshtein.distance(*sides, score_cutoff=errors) <= errors)

    def learn_voices(self, said: Ids | Indexes, heard: Ids | Indexes) -> bool:
        """Take each hypothesis speaker for the one whose words it has most. Return whether that is news."""
        speakers, size = self.hypothesis.speakers, int(self.speech.words.speakers.max()) + 1
        pairs = speakers[heard].astype(np.int64) * size + self.speech.words.speakers[said]
        pairs, counts = np.unique(pairs, return_counts=True)
        pairs = pairs[np.argsort(counts, kind="stable")]
        voices = np.full(speakers.max() + 1, -1, np.int32)
        voices[pairs // size] = pairs % size
        before, self.voices = self.voices, voices[speakers]
        return bool((before != self.voices).any())

    def learn_voices_from(self, path: Found) -> bool:
        hits = self._hits(path)
        return self.learn_voices(path.order[hits], path.columns[hits] - 1)

    def credit_misses(self, path: Found) -> None:
        self.credits[path.order] = ~self._hits(path) * int(self.gains.error * _CREDIT)

    def run(self, columns: Columns, cells: int) -> Found:
        hypothesis = Words(padded(self.hypothesis.ids), padded(self.voices))
        corridor = corridor_within(cells, self.tracks, columns)
        return search(self.tracks, self.speech.words, self.credits, hypothesis, self.gains, corridor)

    def near_edge(self, path: Found, columns: Columns, margin: int) -> Mask:
        first, last = around(path.columns, self.columns, margin)
        near: Mask = (columns[0] > first) | (last > columns[1])
        return near

    def among_errors(self, path: Found) -> Mask:
        errors = np.diff(path.columns, prepend=0, append=self.columns)
        errors[:-1] += ~self._hits(path) * 1 - path.paired
        among: Mask = np.convolve(errors, np.ones(min(_WINDOW, len(errors))), "same") > _WINDOW * _TROUBLE
        return among

    def search_again(self, path: Found, levels: Indexes, radius: int, cells_a_word: int) -> Found:
        """Search the stretches around some levels once more, with a wider corridor."""
        order, columns, paired = path.order.copy(), path.columns.copy(), path.paired.copy()
        for near in (
            np.split(levels, np.flatnonzero(np.diff(levels) > 2 * _CONTEXT) + 1) if len(levels) else ()
        ):
            start, stop = max(near[0] - _CONTEXT, 0), min(near[-1] + _CONTEXT, self.words)
            left, right = columns[start - 1] if start else 0, columns[stop - 1] if stop < self.words else None
            places, heard = np.sort(order[start:stop]), self.hypothesis.ids[left:right]
            stretch = _Search(self.speech.only(places), Words(heard, self.voices[left:right]), self.rule)
            stretch.credits = (self.credits[places] > 0) * int(stretch.gains.error * _CREDIT)
            nearby = around(columns[start:stop] - left, len(heard), radius)
            found = stretch.run(nearby, min(cells_a_word * len(places), _MOST_CELLS))
            order[start:stop], columns[start:stop] = places[found.order], found.columns + left
            paired[start:stop] = found.paired
        return max(Found(order, columns, paired, path.pruned), path, key=self.gain)


def best_order(speech: Speech, hypothesis: Words, rule: str) -> Ordering:
    """Return the order with the fewest errors, then the most hits, then the most words of the right speaker.

    Neither side is empty. The order is never worse than that of the turns one after another.
    """
    problem = _Search(speech, hypothesis, rule)
    listed = problem.follow(np.arange(problem.words)) if problem.words <= _LONG else None
    if listed and not problem.tracks.crowded:
        errors = problem.words + problem.columns - problem.gain(listed) // problem.gains.error
        columns = band(problem.words, problem.columns, errors)
        if cells_needed(problem.tracks, columns) <= EXHAUSTIVE_CELLS:
            problem.learn_voices_from(listed)
            found = problem.run(columns, EXHAUSTIVE_CELLS)
            if problem.learn_voices_from(found):
                found = problem.run(columns, EXHAUSTIVE_CELLS)
            if not found.pruned:
                return Ordering(found, "exhaustive")
    ordering = _near_anchors(problem)
    if not listed and problem.may_do_better_as_listed(ordering.path):
        listed = problem.follow(np.arange(problem.words))
    if listed and problem.gain(listed) > problem.gain(ordering.path):
        return Ordering(listed, "bounded")
    return ordering


def _near_anchors(problem: _Search) -> Ordering:
    speech = problem.speech
    guide, anchored = find_anchors(speech.words, speech.offsets, problem.hypothesis.ids)
    problem.learn_voices(np.flatnonzero(anchored), guide[anchored] - 1)
    problem.credits = ~anchored * int(problem.gains.error * _CREDIT)
    guide = np.sort(guide)
    cells = min(max(problem.words * CELLS_A_WORD, _FEWEST_CELLS), _MOST_CELLS)
    radius = int(np.clip(cells / problem.tracks.most_states.sum() // 2 - LANES, _NARROWEST, _WIDEST))
    more_cells = _MORE_CELLS * cells // problem.words
    for _ in range(_ROUNDS):
        columns = around(guide, problem.columns, radius)
        found = problem.run(columns, cells)
        if is_cut_short := found.pruned or problem.tracks.crowded:
            doubtful = problem.near_edge(found, columns, 2) | problem.among_errors(found)
        elif not (doubtful := problem.near_edge(found, columns, MARGIN)).any():
            return Ordering(found, "nearby")
        found = problem.search_again(found, np.flatnonzero(doubtful), radius + _WIDER, more_cells)
        if is_cut_short:
            return Ordering(_refined(problem, found, radius, cells // problem.words), "bounded")
        guide = found.columns.astype(np.int64)
    return Ordering(found, "bounded")


def _refined(problem: _Search, path: Found, radius: int, cells_a_word: int) -> Found:
    """Search again from a path, which shows which words are wrong and where the others lie.

    A narrow corridor leaves room for more states. Dense errors then get a wide one, while that helps.
    """
    problem.credit_misses(path)
    path = problem.search_again(path, np.arange(problem.words), _CLOSE, cells_a_word)
    for _ in range(_ROUNDS):
        problem.credit_misses(path)
        doubtful, before = np.flatnonzero(problem.among_errors(path)), problem.gain(path)
        path = problem.search_again(path, doubtful, radius + _WIDER, _MORE_CELLS * cells_a_word)
        if (problem.gain(path) - before) * _WORTHWHILE <= len(doubtful) * problem.gains.error:
            break
    return path


def revised_order(speech: Speech, hypothesis: Words, rule: str, path: Found, words: Indexes) -> Found:
    """Search again around some of the reference's words, for a hypothesis that has changed near them."""
    problem = _Search(speech, hypothesis, rule)
    start = problem.follow(path.order)
    problem.learn_voices_from(start)
    levels = np.flatnonzero(np.isin(path.order, words))
    cells = min(_MORE_CELLS * CELLS_A_WORD, max(_FEWEST_CELLS // max(len(levels), 1), 2 * CELLS_A_WORD))
    return problem.search_again(start, levels, _NARROWEST + _WIDER, cells)

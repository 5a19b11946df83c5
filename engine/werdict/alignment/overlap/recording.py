"""One row whose reference speakers overlap: from its tokens and turns to the order of its tokens."""

import numpy as np

from werdict.alignment.overlap.checks import is_allowed, is_best
from werdict.alignment.overlap.ordering import Speech, best_order, hits_of, revised_order
from werdict.alignment.overlap.styles import restyled_by_turn
from werdict.alignment.restyling import Restyler
from werdict.kernels.interleaving import Found, Words
from werdict.kernels.lattice_model import CLOSE, OPEN, OPTIONAL, REQUIRED
from werdict.model.alignments import Ids
from werdict.model.corpus import Segment
from werdict.model.ragged import Floats, Indexes, Mask, concatenated_ranges, item_rows
from werdict.model.turns import TOLERANCE

# An order that suits the restyled words may show more of them.
_RESTYLINGS = 2


def speaker_numbers(turns: list[Segment]) -> Ids:
    numbers: dict[str | None, int] = {}
    return np.array([numbers.setdefault(turn.speaker, len(numbers)) for turn in turns], np.int32)


def _spans(turns: list[Segment]) -> tuple[Indexes, Indexes, Floats, Floats]:
    """Number the stretches in which one speaker talks. Turns of one speaker that overlap are one stretch.

    Return each turn's stretch and its rank by time, and each stretch's start and end.
    """
    times, reached = [], min(turn.start for turn in turns if turn.start is not None)
    for turn in turns:
        # A turn without times comes after all that is written before it.
        start = reached if turn.start is None else turn.start
        times.append((start, start if turn.end is None else max(turn.end, start)))
        reached = max(reached, times[-1][1])
    by_start = np.argsort([start for start, _ in times], kind="stable")
    stretches, latest = [0] * len(turns), dict[str | None, int]()
    starts, ends = list[float](), list[float]()
    for place in by_start.tolist():
        (start, end), speaker = times[place], turns[place].speaker
        if speaker in latest and start < ends[latest[speaker]]:
            ends[latest[speaker]] = max(ends[latest[speaker]], end - TOLERANCE)
        else:
            latest[speaker] = len(starts)
            starts.append(start)
            ends.append(end - TOLERANCE)
        stretches[place] = latest[speaker]
    return np.array(stretches), np.argsort(by_start), np.array(starts), np.array(ends)


def _units(stream: Ids) -> tuple[Indexes, Ids]:
    """Return where each word or piece of markup starts, and the word that stands for it."""
    if stream.min() >= 0:
        return np.arange(len(stream)), stream
    changes = np.isin(stream, (OPEN, OPTIONAL)).astype(int) - np.isin(stream, (CLOSE, REQUIRED))
    firsts = np.flatnonzero(np.cumsum(changes) - changes == 0)
    words = np.append(np.flatnonzero(stream >= 0), len(stream))
    return firsts, np.append(stream, 0)[words[np.searchsorted(words, firsts)]].astype(np.int32)


class OverlappingRow:
    """The search for one row's order. Neither side is empty, and `token_turns` has each token's turn."""

    def __init__(
        self, stream: Ids, token_turns: Indexes, turns: list[Segment], hypothesis: Words, rule: str
    ) -> None:
        self._firsts, ids = _units(stream)
        self._sizes = np.diff(self._firsts, append=len(stream))
        stretches, ranks, starts, ends = _spans(turns)
        unit_turns = token_turns[self._firsts]
        self._by_time = np.lexsort((ranks[unit_turns], stretches[unit_turns]))
        unit_turns = unit_turns[self._by_time]
        firsts = np.flatnonzero(np.diff(stretches[unit_turns], prepend=-1))
        spoken = stretches[unit_turns[firsts]]
        words = Words(ids[self._by_time], speaker_numbers(turns)[unit_turns])
        self._speech = Speech(words, np.append(firsts, len(ids)), starts[spoken], ends[spoken])
        self._hypothesis, self._rule, self.is_revised = hypothesis, rule, False
        self._ordering = best_order(self._speech, hypothesis, rule)
        self._path, self.extent = self._ordering
        if (
            self.extent != "exhaustive"
            and rule == "minimal"
            and self.errors == _fewest_errors(ids, hypothesis.ids)
        ):
            self.extent = "exhaustive"
        # Whether the search has seen the tokens as they will be aligned, and the text's order among others.
        self.is_literal = stream.min() >= 0 and bool((np.diff(unit_turns) >= 0).all())

    @property
    def errors(self) -> int:
        return _errors(self._path, self._speech, self._hypothesis)

    def is_verified(self) -> bool:
        if self._ordering.extent == "bounded":
            return True
        return is_best(self._ordering, self._speech, self._hypothesis, self._rule)

    def order(self) -> Indexes | None:
        """Return the stream's places in the best order, or None if that fails its check.

        A deleted word may stand anywhere, so it is put beside a word of its turn.
        """
        order = self._gathered(~self._by_word(self._path.paired))
        if not is_allowed(order, self._speech):
            return None
        units = self._by_time[order]
        return concatenated_ranges(self._firsts[units], self._sizes[units])

    def make_room_for_styles(self, restyler: Restyler, vocabulary: list[str]) -> None:
        """Search again around the phrases that the hypothesis writes in another style."""
        for _ in range(_RESTYLINGS):
            found = restyled_by_turn(restyler, vocabulary, self._speech, self._hypothesis, self._path)
            if not found:
                return
            hypothesis, words = found
            path = revised_order(self._speech, hypothesis, self._rule, self._path, words)
            if _errors(path, self._speech, hypothesis) >= self.errors:
                return
            self._path, self._hypothesis, self.is_revised = path, hypothesis, True

    def _by_word(self, by_level: Mask) -> Mask:
        values = np.empty_like(by_level)
        values[self._path.order] = by_level
        return values

    def _gathered(self, loose: Mask) -> Indexes:
        """Move each loose word to a neighbour in its turn: the next if that is wrong, else the previous."""
        path, offsets = self._path, self._speech.offsets
        words, turns = np.arange(len(loose)), item_rows(offsets)
        levels = np.empty_like(words)
        levels[path.order] = words
        before = np.maximum.accumulate(np.where(loose, -1, words))
        after = np.minimum.accumulate(np.where(loose, len(words), words)[::-1])[::-1]
        is_hit = np.append(self._by_word(hits_of(path, self._speech, self._hypothesis)), True)
        has_before, has_after = before >= offsets[turns], after < offsets[turns + 1]
        anchors = np.where(
            has_after & ~(has_before & is_hit[after]), after, np.maximum(before, offsets[turns])
        )
        return np.argsort(levels[anchors], kind="stable")


def _errors(path: Found, speech: Speech, hypothesis: Words) -> int:
    gain = np.count_nonzero(path.paired) + np.count_nonzero(hits_of(path, speech, hypothesis))
    return int(len(speech.words.ids) + len(hypothesis.ids) - gain)


def _fewest_errors(reference: Ids, hypothesis: Ids) -> int:
    """Return the errors that remain even if the words may come in any order at all."""
    size = max(reference.max(), hypothesis.max()) + 1
    shared = np.minimum(np.bincount(reference, minlength=size), np.bincount(hypothesis, minlength=size)).sum()
    return int(max(len(reference), len(hypothesis)) - shared)

"""Places where several systems agree with each other against the reference, from their alignments."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from werdict.model.alignments import Ids
from werdict.model.edits import NO_TOKEN, Edits
from werdict.model.listed_order import in_listed_order
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Integers, offsets_of
from werdict.results.token_places import matching_places

# Two words with no letter in common count as much as an error of the rarest kind, in nats.
_WEIGHT_OF_SPELLING = 10


class Disagreements(NamedTuple):
    """One system's errors, in order.

    The references stand end to end, each followed by one spare position. Slot `2p + 1` is the token at
    position `p`, and slot `2p` is the gap before it.
    """

    slots: Integers
    # What the system wrote there, or NO_TOKEN.
    tokens: Ids


class Places(NamedTuple):
    """One value a place, likeliest first. A place is the run of errors `first:last` of one system."""

    system: Integers
    first: Integers
    last: Integers
    rows: Integers
    # A bit for each system that made all of these errors.
    agreeing: Integers


class Consensus:
    """Several results on the same references, in the same order and under the same rules."""

    def __init__(self, results: Sequence[Parts]) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        # The first result's reference tokens, with NO_TOKEN after each utterance, and where each begins.
        self.reference, self.offsets, first = self._read(results[0])
        self.systems = [first, *(self._carried_over(*self._read(result)) for result in results[1:])]
        self.vocabulary = list(self._ids)
        self._by_word = results[0].options.unit == "word"
        self.places = self._ranked_places()

    def _read(self, result: Parts) -> tuple[Ids, Integers, Disagreements]:
        references, lengths, found, start = [], [], [], 0
        for part in result.parts:
            alignments = in_listed_order(part.alignments)
            edits, (tokens, offsets) = Edits(alignments), alignments.reference
            ids = np.array([*map(self._ids.__getitem__, alignments.vocabulary), NO_TOKEN], np.int32)
            positions = start + edits.reference_positions + edits.inserted + edits.rows
            found.append((2 * positions + ~edits.inserted, ids[edits.hypothesis]))
            references.append(np.insert(ids[tokens], offsets[1:], NO_TOKEN))
            lengths.append(np.diff(offsets) + 1)
            start += len(references[-1])
        errors = Disagreements(*map(np.concatenate, zip(*found, strict=True)))
        return np.concatenate(references), offsets_of(np.concatenate(lengths)), errors

    def _carried_over(self, reference: Ids, offsets: Integers, errors: Disagreements) -> Disagreements:
        """Place errors in the first result's tokens, as systems can take other alternatives."""
        if np.array_equal(reference, self.reference):
            return errors
        places = np.empty(len(reference), np.int64)
        bounds = zip(offsets[:-1], offsets[1:], self.offsets[:-1], self.offsets[1:], strict=True)
        for start, end, own_start, own_end in bounds:
            found = matching_places(reference[start:end].tolist(), self.reference[own_start:own_end].tolist())
            places[start:end] = np.where(found < 0, -1, found + own_start)
        positions = places[errors.slots // 2]
        return Disagreements(
            (2 * positions + errors.slots % 2)[positions >= 0], errors.tokens[positions >= 0]
        )

    def _ranked_places(self) -> Places:
        slots, tokens = map(np.concatenate, zip(*self.systems, strict=True))
        if not len(slots):
            return Places(*np.zeros((len(Places._fields), 0), np.int64))
        sizes = [len(errors.slots) for errors in self.systems]
        systems = np.repeat(np.arange(len(sizes)), sizes)
        # Errors are one run while no token between them is a hit.
        opens_run = _opens(systems) | np.append(True, slots[1:] // 2 > (slots[:-1] + 1) // 2)
        if self._by_word:
            # Word for word, each stands alone: a fault may lie beside a word that all systems miss.
            unpaired = (slots % 2 == 0) | (tokens == NO_TOKEN)
            opens_run |= ~np.logical_or.reduceat(unpaired, np.flatnonzero(opens_run))[
                np.cumsum(opens_run) - 1
            ]
        firsts = np.flatnonzero(opens_run)
        lasts = np.append(firsts[1:], len(slots))

        # Several tokens may be inserted in one gap, so an error is also known by its turn there.
        numbers = np.arange(len(slots))
        turns = numbers - np.maximum.accumulate(numbers * (_opens(slots) | opens_run))
        made_by = _among_equals(1 << systems, tokens, turns, slots)
        agreeing = np.bitwise_and.reduceat(made_by, firsts)
        dissenting = np.bitwise_or.reduceat(_among_equals(1 << systems, slots), firsts)
        votes = _count_bits(agreeing)
        margins = votes - (len(sizes) - _count_bits(dissenting))
        surprise = np.add.reduceat(self._surprise(slots, tokens), firsts) / (lasts - firsts)

        # The margin of votes decides. Then comes the error that systems least often make elsewhere.
        order = np.lexsort((lasts - firsts, -surprise, -votes, -margins))
        order = order[((votes >= 2) & (margins > 0))[order]]
        order = order[_without_overlaps(slots[firsts[order]], slots[lasts[order] - 1])]
        system = systems[firsts[order]]
        own_start = offsets_of(np.array(sizes))[system]
        rows = np.searchsorted(self.offsets, slots[firsts[order]] // 2, "right") - 1
        return Places(system, firsts[order] - own_start, lasts[order] - own_start, rows, agreeing[order])

    def _surprise(self, slots: Integers, written: Ids) -> Floats:
        """Return how unlike the systems each error is, going by how they do on its two tokens elsewhere."""
        size, systems = len(self.vocabulary) + 1, len(self.systems)
        expected = np.where(slots % 2, self.reference[slots // 2], NO_TOKEN)
        spoken = systems * np.bincount(self.reference + 1, minlength=size)
        missed, invented = (np.bincount(tokens + 1, minlength=size) for tokens in (expected, written))
        here = np.bincount(slots)[slots].clip(max=systems)
        surprise = np.zeros(len(slots))
        for tokens, wrong, chances in (
            (expected, missed, spoken),
            (written, invented, spoken - missed + invented),
        ):
            # A token that is met nowhere else counts as wrong half of the time.
            rate = ((wrong[tokens + 1] - here).clip(0) + 1) / ((chances[tokens + 1] - here).clip(0) + 2)
            surprise -= np.where(tokens == NO_TOKEN, 0, np.log(rate))
        # Systems share confusions of words that sound alike. They seldom agree by chance on an unlike word.
        replaced = np.flatnonzero((expected != NO_TOKEN) & (written != NO_TOKEN) & (here > 1))
        first, second = (self.words(tokens[replaced].tolist()) for tokens in (expected, written))
        surprise[replaced] += _WEIGHT_OF_SPELLING * cpdist(first, second, scorer=Indel.normalized_distance)
        return surprise

    def written(self, system: int, start: int, end: int) -> list[str]:
        """Return what a system wrote for the positions `start:end`, and in the gaps around them."""
        errors = self.systems[system]
        first, last = np.searchsorted(errors.slots, [2 * start, 2 * end + 1])
        by_slot = {2 * position + 1: [int(self.reference[position])] for position in range(start, end)}
        for slot, token in zip(
            errors.slots[first:last].tolist(), errors.tokens[first:last].tolist(), strict=True
        ):
            by_slot[slot] = [token] if slot % 2 else [*by_slot.get(slot, ()), token]
        return self.words([token for slot in sorted(by_slot) for token in by_slot[slot]])

    def words(self, tokens: list[int]) -> list[str]:
        return [self.vocabulary[token] for token in tokens if token != NO_TOKEN]


def _opens(values: Integers) -> NDArray[np.bool_]:
    """Return whether each value differs from the one before it."""
    return np.append(True, values[1:] != values[:-1])


def _among_equals(bits: Integers, *keys: NDArray[np.integer]) -> Integers:
    """Return for each entry the union of the bits of all entries with the same keys."""
    order = np.lexsort(keys)
    opens = np.any([_opens(key[order].astype(np.int64)) for key in keys], axis=0)
    unions = np.empty_like(bits)
    unions[order] = np.bitwise_or.reduceat(bits[order], np.flatnonzero(opens))[np.cumsum(opens) - 1]
    return unions


def _without_overlaps(first_slots: Integers, last_slots: Integers) -> list[int]:
    """Return the places that touch no earlier one, so that any of them can be mended together."""
    kept, taken = [], set[int]()
    for place, (first, last) in enumerate(zip(first_slots.tolist(), last_slots.tolist(), strict=True)):
        if taken.isdisjoint(slots := range(first, last + 1)):
            taken.update(slots)
            kept.append(place)
    return kept


def _count_bits(sets: Integers) -> Integers:
    # NumPy has `bitwise_count` only from 2.0 on.
    bits = np.unpackbits(sets.astype(np.int64).view(np.uint8)).reshape(-1, 64)
    counts: Integers = bits.sum(axis=1, dtype=np.int64)
    return counts

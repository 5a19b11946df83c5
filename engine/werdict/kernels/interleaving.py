"""Find the interleaving of overlapping turns that aligns best with a hypothesis.

The turns are laid on tracks, within which none overlap. A state says how far each track has come, and its
level is the number of words that it has used. Each state has a row of the alignment table: its best gain
after each number of hypothesis words. The search goes level by level. It is exhaustive unless a level has
more states than it may keep, or the corridor leaves out columns that matter.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.vectors import (
    VECTOR_BYTES,
    bits,
    lane_numbers,
    last_lane,
    load,
    running_max,
    store,
    where,
)
from werdict.model.alignments import Ids, Offsets
from werdict.model.ragged import Floats, Integers

# A state is one vector, so this many turns can be open at once.
TRACKS = LANES = VECTOR_BYTES // 4
_UNREACHED = -(1 << 30)
# A move is the number of a track, with one of these added unless its word is deleted.
_PAIRED, _INSERTED = TRACKS, 2 * TRACKS
# States are ranked in steps of a quarter of an error.
_RANKS, _RANKS_AN_ERROR = 256, 4


class Tracks(NamedTuple):
    # Each track's first word, and each word's successor on its track. The number of words stands for none.
    firsts: Ids
    following: Ids
    # The turn that each word opens, or -1, and the word that each track must have reached by then.
    opens: Ids
    needs: Ids
    # For each level, a number that its states do not exceed.
    most_states: Floats
    # Whether more turns were open than there are tracks, so that some were closed early.
    crowded: bool


class Words(NamedTuple):
    """One side's words, each with its speaker. The hypothesis has one spare in front and LANES behind."""

    ids: Ids
    speakers: Ids


class Gains(NamedTuple):
    hit: int
    substitution: int
    # What one error costs. A pair of words with the same speaker gains 1 more, which only settles ties.
    error: int


class Corridor(NamedTuple):
    """For each level: its first and last column, which never fall, and how many states it keeps."""

    first: Integers
    last: Integers
    capacity: Integers


class Found(NamedTuple):
    # The word that is used at each level, and the hypothesis words that have been used once it is.
    order: Ids
    columns: Ids
    paired: NDArray[np.bool_]
    # Whether any state was dropped.
    pruned: bool


@kernel
def lay_tracks(offsets: Offsets, starts: Floats, ends: Floats) -> Tracks:
    """Lay turns on tracks. They are in order of their starts, and none is empty."""
    size, turns = offsets[-1], len(starts)
    firsts, following = np.full(TRACKS, size, np.int32), np.arange(1, size + 1).astype(np.int32)
    opens, needs = np.full(size, -1, np.int32), np.zeros(turns * TRACKS, np.int32)
    latest, is_open = np.full(TRACKS, -1), np.zeros(TRACKS, np.bool_)
    most_states, crowded, closed_words = np.zeros(size + 2), False, 0
    for turn in range(turns):
        earliest = 0
        for track in range(TRACKS):
            if is_open[track] and ends[latest[track]] < ends[latest[earliest]]:
                earliest = track
        is_full = is_open.all() and ends[latest[earliest]] > starts[turn]
        crowded |= bool(is_full)
        length = offsets[turn + 1] - offsets[turn]
        free, states, longest, open_words = -1, float(length), length, length
        for track in range(TRACKS):
            other = latest[track]
            if is_open[track]:
                words = offsets[other + 1] - offsets[other]
                if ends[other] <= starts[turn] or (is_full and track == earliest):
                    is_open[track] = False
                    closed_words += words
                else:
                    states, longest = states * (words + 1), max(longest, words + 1)
                    open_words += words
            if other >= 0:
                needs[turn * TRACKS + track] = offsets[other] if is_open[track] else offsets[other + 1]
            if free < 0 and not is_open[track]:
                free = track
        # The states in which this is the latest turn to have begun. Capped, so that the sums stay exact.
        at_one_level = min(np.ceil(states / longest), 2.0**30)
        most_states[closed_words + 1] += at_one_level
        most_states[closed_words + open_words + 1] -= at_one_level
        if latest[free] < 0:
            firsts[free] = offsets[turn]
        else:
            following[offsets[latest[free] + 1] - 1] = offsets[turn]
        opens[offsets[turn]], following[offsets[turn + 1] - 1] = turn, size
        latest[free], is_open[free] = turn, True
    most_states = np.cumsum(most_states[:-1])
    most_states[0] = 1
    return Tracks(firsts, following, opens, needs, most_states, crowded)


class _Level(NamedTuple):
    """The states of one level. A vector of unreached cells stands before and after each row."""

    positions: Ids
    keys: NDArray[np.uint64]
    credits: Integers
    rows: Ids
    kept: Ids


class _Space(NamedTuple):
    moves: Ids
    scores: Integers
    ranks: Ids
    slots: Ids
    # The key and the moves of each state that was kept, for the walk back.
    all_keys: NDArray[np.uint64]
    all_moves: NDArray[np.uint8]


@subroutine
def _salt(word: int) -> np.uint64:
    """Return the word's share of a state's key, which is the sum over the words that it has used."""
    mixed = (uint64(word) + uint64(1)) * uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> uint64(31))


@subroutine
def _width(corridor: Corridor, level: int) -> int:
    return int((corridor.last[level] - corridor.first[level]) // LANES + 1) * LANES


@subroutine
def _expand(
    level: int,
    parents: _Level,
    count: int,
    children: _Level,
    tracks: Tracks,
    reference: Words,
    credits: Integers,
    hypothesis: Words,
    gains: Gains,
    corridor: Corridor,
    space: _Space,
) -> int:
    """Let each kept state use each word that may come next, and return how many states that makes."""
    width, parent_width, first = _width(corridor, level), _width(corridor, level - 1), corridor.first[level]
    shift, size = first - corridor.first[level - 1], len(tracks.following)
    used = 0
    while used < TRACKS and tracks.firsts[used] < size:
        used += 1
    mask = 7
    while mask < 2 * min(count * used, tracks.most_states[level]):
        mask = 2 * mask + 1
    space.slots[: mask + 1] = -1
    unreached = where(lane_numbers(space.moves) < 0, 0, _UNREACHED)
    store(children.rows, 0, unreached)
    made = 0
    for place in range(count):
        parent = parents.kept[uint64(place)]
        positions = load(parents.positions, parent * TRACKS)
        source = LANES + parent * (parent_width + LANES) + shift
        for track in range(used):
            word = parents.positions[uint64(parent * TRACKS + track)]
            if word == size:
                continue
            turn = tracks.opens[uint64(word)]
            if turn >= 0 and bits(positions < load(tracks.needs, turn * TRACKS)):
                continue
            key = parents.keys[uint64(parent)] + _salt(word)
            slot = key & uint64(mask)
            while space.slots[slot] >= 0 and children.keys[uint64(space.slots[slot])] != key:
                slot = (slot + uint64(1)) & uint64(mask)
            if space.slots[slot] < 0:
                space.slots[slot], children.keys[uint64(made)] = made, key
                children.credits[uint64(made)] = parents.credits[uint64(parent)] + credits[uint64(word)]
                moved = where(lane_numbers(space.moves) == track, tracks.following[uint64(word)], positions)
                store(children.positions, made * TRACKS, moved)
                for lane in range(0, width + LANES, LANES):
                    store(children.rows, LANES + made * (width + LANES) + lane, unreached)
                made += 1
            target = LANES + space.slots[slot] * (width + LANES)
            token, speaker = reference.ids[uint64(word)], reference.speakers[uint64(word)]
            for lane in range(0, min(width, parent_width - shift + 1), LANES):
                gain = where(load(hypothesis.ids, first + lane) == token, gains.hit, gains.substitution)
                gain = where(load(hypothesis.speakers, first + lane) == speaker, gain + 1, gain)
                deleted, paired = (
                    load(parents.rows, source + lane),
                    load(parents.rows, source + lane - 1) + gain,
                )
                best, known = where(deleted > paired, deleted, paired), load(children.rows, target + lane)
                move = where(deleted > paired, track, track + _PAIRED)
                store(children.rows, target + lane, where(best > known, best, known))
                store(space.moves, target + lane, where(best > known, move, load(space.moves, target + lane)))
    return made


@subroutine
def _add_insertions(states: _Level, count: int, width: int, ramp: Ids, space: _Space) -> None:
    """Finish each row, and score each state by its cheapest cell."""
    for state in range(count):
        start, carried, score = LANES + state * (width + LANES), _UNREACHED, load(states.rows, 0)
        for lane in range(0, width, LANES):
            own = load(states.rows, start + lane)
            best = running_max(own)
            best = where(best > carried, best, carried)
            carried = last_lane(best)
            store(states.rows, start + lane, best)
            store(space.moves, start + lane, where(best > own, _INSERTED, load(space.moves, start + lane)))
            net = own - load(ramp, lane)
            score = where(net > score, net, score)
        space.scores[uint64(state)] = last_lane(running_max(score)) + states.credits[uint64(state)]


@subroutine
def _keep_best(states: _Level, count: int, capacity: int, gains: Gains, space: _Space) -> int:
    """List the states that go on, and return how many they are."""
    if count <= capacity:
        for state in range(count):
            states.kept[uint64(state)] = state
        return count
    scores, best, scale = space.scores, space.scores[:count].max(), _RANKS_AN_ERROR / gains.error
    space.ranks[:] = 0
    for state in range(count):
        scores[uint64(state)] = min(int((best - scores[uint64(state)]) * scale), _RANKS - 1)
        space.ranks[uint64(scores[uint64(state)])] += 1
    worst, room = 0, capacity
    while space.ranks[worst] < room:
        room -= space.ranks[worst]
        worst += 1
    kept = 0
    for state in range(count):
        rank = scores[uint64(state)]
        states.kept[uint64(kept)] = state
        kept += (rank < worst) | ((rank == worst) & (room > 0))
        room -= rank == worst
    return kept


@kernel
def _new_level(states: int, cells: int) -> _Level:
    return _Level(
        np.empty(states * TRACKS, np.int32),
        np.zeros(states, np.uint64),
        np.zeros(states, np.int64),
        np.empty(cells, np.int32),
        np.zeros(states + 1, np.int32),
    )


@kernel
def search(
    tracks: Tracks, reference: Words, credits: Integers, hypothesis: Words, gains: Gains, corridor: Corridor
) -> Found:
    """Return the best interleaving. A word's credit counts only when states must be dropped."""
    size, used = len(reference.ids), np.count_nonzero(tracks.firsts < len(reference.ids))
    widths = ((corridor.last - corridor.first) // LANES + 1) * LANES
    made = np.minimum(tracks.most_states, np.roll(corridor.capacity, 1) * used).astype(np.int64)
    cells = (made * (widths + LANES)).max() + 2 * LANES
    parents, children = _new_level(made.max(), cells), _new_level(made.max(), cells)
    space = _Space(
        np.empty(cells, np.int32),
        np.empty(made.max(), np.int64),
        np.empty(_RANKS, np.int32),
        np.empty(4 * made.max() + 8, np.int32),
        np.empty(corridor.capacity.sum(), np.uint64),
        np.empty((corridor.capacity * widths).sum(), np.uint8),
    )
    ramp = (np.arange(widths.max()) * gains.error).astype(np.int32)
    key_starts, move_starts = np.zeros(size + 2, np.int64), np.zeros(size + 2, np.int64)
    parents.positions[:TRACKS] = tracks.firsts
    parents.rows[: widths[0] + 2 * LANES] = _UNREACHED
    parents.rows[LANES : LANES + widths[0]] = 0
    count, pruned = 1, False
    for level in range(1, size + 1):
        width = widths[level]
        found = _expand(
            level, parents, count, children, tracks, reference, credits, hypothesis, gains, corridor, space
        )
        _add_insertions(children, found, width, ramp, space)
        count = _keep_best(children, found, corridor.capacity[level], gains, space)
        pruned |= count < found
        _record(children, count, width, key_starts[level], move_starts[level], space)
        key_starts[level + 1], move_starts[level + 1] = (
            key_starts[level] + count,
            move_starts[level] + count * width,
        )
        parents, children = children, parents

    column, key = corridor.last[size], parents.keys[0]
    order, columns, paired = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.bool_)
    # The walk back takes each track's words from its last to its first.
    latest, preceding = np.full(TRACKS, -1), np.empty(size, np.int64)
    for track in range(used):
        word = tracks.firsts[track]
        while word < size:
            preceding[word], latest[track] = latest[track], word
            word = tracks.following[word]
    for level in range(size, 0, -1):
        place = key_starts[level]
        while place < key_starts[level + 1] - 1 and space.all_keys[place] != key:
            place += 1
        row = move_starts[level] + (place - key_starts[level]) * widths[level] - corridor.first[level]
        while space.all_moves[row + column] == _INSERTED:
            column -= 1
        move = space.all_moves[row + column]
        word = latest[move % TRACKS]
        order[level - 1], columns[level - 1], paired[level - 1] = word, column, move >= _PAIRED
        column -= move >= _PAIRED
        key, latest[move % TRACKS] = key - _salt(word), preceding[word]
    return Found(order, columns, paired, pruned)


@subroutine
def _record(states: _Level, count: int, width: int, keys: int, moves: int, space: _Space) -> None:
    for place in range(count):
        state = states.kept[uint64(place)]
        space.all_keys[uint64(keys + place)] = states.keys[uint64(state)]
        for lane in range(0, width, LANES):
            row = load(space.moves, LANES + state * (width + LANES) + lane)
            store(space.all_moves, moves + place * width + lane, row)

"""Turn streams of words and marks into lattices of tokens."""

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.compiler import kernel, subroutine
from werdict.kernels.expansion import SPACE_AFTER, SPACE_BEFORE, SPACE_ID
from werdict.kernels.lattice_model import BAR, CLOSE, EMPTY, JOIN, MAX_OPEN, NOTHING, OPEN, OPTIONAL
from werdict.model.alignments import Ids, Offsets

# Whether a space is scored before a word depends on the reading, so each of these has its own last state.
_NO_SPACE, _OPTIONAL_SPACE, _SPACE = range(3)
_ENDINGS = 3
_NONE = -1


@subroutine
def _add(states: Ids, code: int, first: int, second: int) -> int:
    """Append a state. The last column of `states` holds their number."""
    state = states[0, -1]
    states[0, state], states[1, state], states[2, state] = code, first, second
    states[0, -1] += 1
    return np.int64(state)  # type: ignore[return-value]


@subroutine
def _join(states: Ids, first: int, second: int) -> int:
    return max(first, second) if min(first, second) == _NONE else _add(states, JOIN, first, second)


@subroutine
def _add_word(states: Ids, ends: Offsets, starts: Offsets, tokens: Ids, spacing: int, optional: int) -> None:
    starts[:] = _NONE
    for ending in range(_ENDINGS):
        state = ends[ending]
        if state != _NONE:
            if ending != _NO_SPACE and spacing & SPACE_BEFORE:
                state = _add(states, 2 * SPACE_ID + (optional or ending == _OPTIONAL_SPACE), state, _NONE)
            after = _OPTIONAL_SPACE if optional and ending != _SPACE else _SPACE
            after = after if spacing & SPACE_AFTER else _NO_SPACE
            starts[after] = _join(states, starts[after], state)
    for ending in range(_ENDINGS):
        ends[ending] = starts[ending]
        for token in range(len(tokens) if starts[ending] != _NONE else 0):
            ends[ending] = _add(states, 2 * tokens[token] + optional, ends[ending], _NONE)


@kernel
def build_lattices(
    stream: Ids, offsets: Offsets, spellings: Ids, spelling_offsets: Offsets, spacing: NDArray[np.uint8]
) -> tuple[Ids, Ids, Ids, Offsets]:
    """Build a lattice for each row, in which each word becomes the tokens of its spelling."""
    room = _ENDINGS * len(offsets) + 1
    for item in stream:
        room += _ENDINGS if item < 0 else 2 * (spelling_offsets[item + 1] - spelling_offsets[item] + _ENDINGS)
    all_states, state_offsets = np.empty((3, room), np.int32), np.zeros_like(offsets)
    ends, starts = np.empty(_ENDINGS, np.int64), np.empty(_ENDINGS, np.int64)
    # For each open alternation: where its choices start, and where those so far end.
    opened, chosen = np.empty((MAX_OPEN, _ENDINGS), np.int64), np.empty((MAX_OPEN, _ENDINGS), np.int64)
    for row in range(len(offsets) - 1):
        states = all_states[:, state_offsets[row] :]
        states[0, -1] = optional = depth = 0
        ends[:] = _NONE
        ends[_NO_SPACE] = _add(states, EMPTY, _NONE, _NONE)
        for item in stream[offsets[row] : offsets[row + 1]]:
            if item >= 0:
                tokens = spellings[spelling_offsets[item] : spelling_offsets[item + 1]]
                if len(tokens):
                    _add_word(states, ends, starts, tokens, spacing[item], min(optional, 1))
            elif item == OPEN:
                for ending in range(_ENDINGS):
                    opened[depth, ending], chosen[depth, ending] = ends[ending], _NONE
                depth += 1
            elif item in (BAR, CLOSE):
                for ending in range(_ENDINGS):
                    chosen[depth - 1, ending] = _join(states, chosen[depth - 1, ending], ends[ending])
                    ends[ending] = opened[depth - 1, ending] if item == BAR else chosen[depth - 1, ending]
                depth -= item == CLOSE
            elif item == NOTHING:
                for ending in range(_ENDINGS):
                    if ends[ending] != _NONE:
                        ends[ending] = _add(states, EMPTY, ends[ending], _NONE)
            else:
                optional += 1 if item == OPTIONAL else -1
        _join(states, _join(states, ends[0], ends[1]), ends[2])
        state_offsets[row + 1] = state_offsets[row] + states[0, -1]
    used = state_offsets[-1]
    return (
        all_states[0, :used].copy(),
        all_states[1, :used].copy(),
        all_states[2, :used].copy(),
        state_offsets,
    )


@kernel
def first_readings(codes: Ids, first: Ids, offsets: Offsets) -> NDArray[np.bool_]:
    """Mark the states that hold the tokens of the reading that always takes the first choice."""
    taken = np.zeros(len(codes), np.bool_)
    for row in range(len(offsets) - 1):
        state = offsets[row + 1] - 1
        while state > offsets[row]:
            taken[state] = codes[state] >= 0
            state = offsets[row] + first[state]
    return taken

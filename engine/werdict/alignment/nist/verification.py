"""Verify alignments of lattices: each is of a real reading, is counted rightly, and cannot be bettered."""

import numpy as np
from numpy.typing import NDArray

from werdict.alignment.nist.lattices import Problem, Walks, empty_states
from werdict.alignment.verification import misfit_counts, refuse_wrong_rows
from werdict.kernels.lattice_alignment import HYP, REF, STAYS
from werdict.kernels.lattice_check import Prices, least_costs
from werdict.kernels.lattice_model import MAX_OPEN, Lattices
from werdict.model.alignments import DELETION, HIT, INSERTION, SUBSTITUTION, Alignments, Tokens
from werdict.model.counts import errors_of, sclite_costs_of
from werdict.model.options import Options
from werdict.model.ragged import Integers, RowNamer, item_rows, offsets_after

Flags = NDArray[np.bool_]
_UNIT_PRICES, _SCLITE_PRICES = (1, 1, 0), (4, 3, 2)
# Each open alternation, and the word at hand, waits on at most six states.
_OPEN_ROWS = 6 * (MAX_OPEN + 2)


def _least(problem: Problem, bounds: Integers, prices: Prices) -> Integers:
    costs = least_costs(*problem[:2], bounds.astype(np.int32), problem.fragments, prices, _OPEN_ROWS)
    return costs.astype(np.int64)


def fewest_errors(problem: Problem, at_most: Integers) -> Integers:
    """Return each pair's fewest errors over all readings, or some larger number if over `at_most`."""
    return _least(problem, at_most, _UNIT_PRICES)


def _count(flags: Flags, offsets: NDArray[np.int64]) -> Integers:
    return np.diff(offsets_after(flags, offsets))


def _reading(lattices: Lattices, walks: Walks, field: int) -> tuple[Tokens, Flags]:
    """Return the codes along each walk, and the rows whose walk is no path from first state to last."""
    moves = walks.steps[field] != STAYS
    states, offsets = walks.steps[field, moves], offsets_after(moves, walks.offsets)
    places = lattices.offsets[item_rows(offsets)] + states
    has_steps = np.diff(offsets) > 0
    previous, last = np.roll(states, 1), np.zeros(len(has_steps), np.int32)
    previous[offsets[:-1][has_steps]], last[has_steps] = 0, states[offsets[1:][has_steps] - 1]
    strays = (lattices.first[places] != previous) & (lattices.second[places] != previous)
    codes = lattices.codes[places]
    wrong = (_count(strays, offsets) > 0) | (last != np.diff(lattices.offsets) - 1)
    return Tokens(codes[codes >= 0], offsets_after(codes >= 0, offsets)), wrong


def _completes(fragment: str, word: str) -> bool:
    starts = fragment.endswith("-") and word.startswith(fragment[:-1])
    return len(fragment) > 1 and (starts or (fragment.startswith("-") and word.endswith(fragment[1:])))


def _check_steps(
    alignments: Alignments, readings: list[Tokens], options: Options, name_row: RowNamer
) -> Integers:
    """Check each operation against the readings, and return how many optional tokens each row left out."""
    ops, offsets, vocabulary = alignments.ops, alignments.op_offsets, alignments.vocabulary
    tallied = np.stack(
        [_count(ops == op, offsets) for op in (HIT, SUBSTITUTION, DELETION, INSERTION)], axis=1
    )
    refuse_wrong_rows(
        misfit_counts(alignments) | (tallied != alignments.counts).any(axis=1), alignments, name_row
    )
    ref, hyp = alignments.step_tokens()
    empty = vocabulary.index("") if "" in vocabulary else len(vocabulary)
    faults, left_out = np.zeros(len(ops), np.bool_), np.zeros(len(ops), np.bool_)
    for tokens, others, reading in ((ref, hyp, readings[0]), (hyp, ref, readings[1])):
        present = (tokens >= 0) & (tokens != empty)
        refuse_wrong_rows(_count(present, offsets) != np.diff(reading.offsets), alignments, name_row)
        faults[present] |= tokens[present] != reading.ids // 2
        left_out[present] |= (reading.ids % 2 == 1) & (others[present] == empty)
    faults |= ((ref == empty) | (hyp == empty)) & ~(left_out & (ops == HIT))
    for step in np.flatnonzero((ops == HIT) & (ref != hyp) & ~left_out).tolist():
        one, other = vocabulary[ref[step]], vocabulary[hyp[step]]
        faults[step] |= not (options.fragments and (_completes(one, other) or _completes(other, one)))
    refuse_wrong_rows(_count(faults, offsets) > 0, alignments, name_row)
    return _count(left_out, offsets)


def verify_lattices(
    problem: Problem,
    walks: Walks,
    alignments: Alignments,
    minimum: Integers,
    options: Options,
    name_row: RowNamer,
) -> None:
    ref, astray = _reading(problem.references, walks, REF)
    hyp, also_astray = _reading(problem.hypotheses, walks, HYP)
    refuse_wrong_rows(astray | also_astray, alignments, name_row)
    left_out, errors = (
        _check_steps(alignments, [ref, hyp], options, name_row),
        errors_of(alignments.counts),
    )
    if options.alignment == "minimal":
        refuse_wrong_rows(errors != minimum, alignments, name_row)
        return
    costs = sclite_costs_of(alignments.counts) + _SCLITE_PRICES[2] * left_out
    surplus = costs - _least(problem, costs, _SCLITE_PRICES)
    # sclite charges for an empty choice too: a thousandth, which rounding can double.
    wrong = (errors < minimum) | (surplus < 0) | (surplus > empty_states(problem) // 500)
    refuse_wrong_rows(wrong, alignments, name_row)

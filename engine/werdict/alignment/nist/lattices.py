"""Align utterances that can be read in more than one way."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.alignment.nist.choice_order import as_sclite_orders_them
from werdict.alignment.nist.fragments import fragment_table
from werdict.alignment.plain import align
from werdict.alignment.token_limits import check_token_limit
from werdict.errors import LimitError
from werdict.kernels.lattice_alignment import HYP, OPERATION, REF, STAYS, align_lattices
from werdict.kernels.lattice_building import build_lattices, first_readings
from werdict.kernels.lattice_model import EMPTY, Lattices
from werdict.kernels.lattice_rows import Costs
from werdict.model.alignments import DELETION, HIT, INSERTION, Alignments, Ids, Offsets, Tokens
from werdict.model.counts import errors_of, sclite_costs_of
from werdict.model.limits import Limits
from werdict.model.options import Options, Unit
from werdict.model.ragged import RowNamer, item_rows, offsets_after, offsets_of
from werdict.text.tokenizer import Tokenizer

# Bytes for the saved rows of one pair's table. Pages that are never touched cost nothing.
MEMORY_LIMIT = 1 << 29
# sclite sums in 32-bit floats, and its ties fall by their rounding.
_SCLITE_COSTS = Costs(*np.array([0, 4, 3, 2, 0.001, 1, np.inf], np.float32))
# Fewest errors, then most hits, then sclite's costs. Within the token limit, none outweighs the one before.
_HIT, _ERROR = 1 << 20, 1 << 38
_MINIMAL_COSTS = Costs(*np.array([-_HIT, _ERROR + 4, _ERROR + 3, 2, 0, _ERROR // 2, 1 << 61], np.int64))


class Problem(NamedTuple):
    references: Lattices
    hypotheses: Lattices
    fragments: Ids


class Walks(NamedTuple):
    """Each pair's steps through its two lattices, with the fields of `lattice_alignment`."""

    steps: Ids
    offsets: Offsets


def _build(
    streams: Tokens, side: str, tokenizer: Tokenizer, options: Options, limits: Limits, name_row: RowNamer
) -> Lattices:
    if options.unit == "word":
        words = len(tokenizer.word_vocabulary)
        spellings = Tokens(np.arange(words, dtype=np.int32), np.arange(words + 1))
        spacing = np.zeros(words, np.uint8)
    else:
        spellings, spacing = tokenizer.spellings()
        if options.imitates_sclite:
            streams = as_sclite_orders_them(streams, tokenizer)
    # The spare last entry is what a mark counts for.
    sizes = np.append(np.diff(spellings.offsets) + (spacing > 0), 1)[np.maximum(streams.ids, -1)]
    check_token_limit(side, offsets_of(sizes)[streams.offsets], limits, name_row, marked=True)
    return Lattices(*build_lattices(*streams, *spellings, spacing))


def pose(
    reference: Tokens,
    hypothesis: Tokens,
    tokenizer: Tokenizer,
    options: Options,
    limits: Limits,
    name_row: RowNamer,
) -> Problem:
    """Build the lattices of both sides, and the table of their fragments."""
    references = _build(reference, "reference", tokenizer, options, limits, name_row)
    hypotheses = _build(hypothesis, "hypothesis", tokenizer, options, limits, name_row)
    codes = np.concatenate([references.codes, hypotheses.codes])
    return Problem(
        references, hypotheses, fragment_table(vocabulary_of(tokenizer, options.unit), codes, options)
    )


def vocabulary_of(tokenizer: Tokenizer, unit: Unit) -> list[str]:
    return tokenizer.word_vocabulary if unit == "word" else tokenizer.character_vocabulary


def empty_states(problem: Problem) -> NDArray[np.int64]:
    """Return how many states without a token each pair has."""
    references, hypotheses = (
        np.diff(offsets_after(side.codes == EMPTY, side.offsets)) for side in problem[:2]
    )
    return references + hypotheses


def _first_reading(lattices: Lattices) -> Tokens:
    taken = first_readings(lattices.codes, lattices.first, lattices.offsets)
    return Tokens(lattices.codes[taken] >> 1, offsets_after(taken, lattices.offsets))


def _bounds(problem: Problem, vocabulary: list[str], rule: str) -> NDArray[Any]:
    """Return a bound on each best walk: the cost of one reading, which the plain aligner finds quickly."""
    counts = align(vocabulary, _first_reading(problem.references), _first_reading(problem.hypotheses)).counts
    if rule == "sclite":
        return (sclite_costs_of(counts) + empty_states(problem) // 500 + 1).astype(np.float32)
    return errors_of(counts) * _ERROR + _ERROR // 4


def walk(problem: Problem, vocabulary: list[str], rule: str, name_row: RowNamer) -> Walks:
    bounds, costs = _bounds(problem, vocabulary, rule), _SCLITE_COSTS if rule == "sclite" else _MINIMAL_COSTS
    cells = np.diff(problem.references.offsets) * np.diff(problem.hypotheses.offsets)
    store = np.empty(min(2 * cells.max(), MEMORY_LIMIT // bounds.itemsize), bounds.dtype)
    steps, offsets = align_lattices(*problem[:2], bounds, problem.fragments, costs, store)
    if len(offsets) <= len(bounds):
        raise LimitError(
            "alignment_too_large",
            f"Utterance {name_row(len(offsets) - 1)!r} needs more than the {MEMORY_LIMIT >> 20} MiB "
            "allowed for aligning one utterance with alternations, optional words or fragments.",
            "Split it into shorter utterances.",
        )
    return Walks(steps[:, : offsets[-1]], offsets)


def _codes_entered(lattices: Lattices, walks: Walks, field: int) -> Ids:
    states = walks.steps[field]
    codes = lattices.codes[np.repeat(lattices.offsets[:-1], np.diff(walks.offsets)) + states]
    return np.where(states == STAYS, np.int32(EMPTY), codes)


def as_alignments(problem: Problem, walks: Walks, tokenizer: Tokenizer, unit: Unit) -> Alignments:
    ref, hyp = (
        _codes_entered(problem.references, walks, REF),
        _codes_entered(problem.hypotheses, walks, HYP),
    )
    has_token = (ref >= 0) | (hyp >= 0)
    ops, offsets = walks.steps[OPERATION, has_token].astype(np.uint8), offsets_after(has_token, walks.offsets)
    ref, hyp = ref[has_token], hyp[has_token]
    for gap, codes, others in ((DELETION, ref, hyp), (INSERTION, hyp, ref)):
        left_out = (ops == gap) & (codes & 1 == 1)
        if left_out.any():
            ops[left_out], others[left_out] = HIT, 2 * tokenizer.empty_token(unit)
    counts = np.bincount(4 * item_rows(offsets) + ops, minlength=4 * (len(offsets) - 1)).reshape(-1, 4)
    reference, hypothesis = (
        Tokens(side[side >= 0] >> 1, offsets_after(side >= 0, offsets)) for side in (ref, hyp)
    )
    return Alignments(
        vocabulary_of(tokenizer, unit), reference, hypothesis, ops, offsets, counts.astype(np.int32)
    )

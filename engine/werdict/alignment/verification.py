"""Check every utterance's counts against rapidfuzz, which shares no code with our aligner."""

import sys
from codecs import utf_32_le_decode
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cpdist

from werdict.errors import VerificationError
from werdict.model.alignments import Alignments, Tokens
from werdict.model.counts import errors_of, sclite_costs_of
from werdict.model.ragged import Integers, RowNamer, take_alignments

# Past this length rapidfuzz is much quicker when it is told which distance to expect.
_LONG = 512
# The tokens of the reference and of the hypothesis that each kind of operation uses.
_USES = np.array([[1, 1], [1, 1], [1, 0], [0, 1]], np.int64)


def _sequences(tokens: Tokens, largest_id: int) -> list[Sequence[Any]]:
    """Return the rows as strings of a code point a token if possible, which rapidfuzz reads in place."""
    whole: Sequence[Any]
    if largest_id > sys.maxunicode:
        whole = tokens.ids.tolist()
    else:
        whole = utf_32_le_decode(tokens.ids.astype("<i4", copy=False).tobytes(), "surrogatepass")[0]
    offsets = tokens.offsets.tolist()
    return [whole[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007


def _distances(
    distance: Any, alignments: Alignments, sides: tuple[Tokens, Tokens], at_most: Integers
) -> Integers:
    size = len(alignments.vocabulary)
    references, hypotheses = _sequences(sides[0], size), _sequences(sides[1], size)
    offsets, long_distances = alignments.op_offsets, []
    long_rows = (offsets[1:] - offsets[:-1] > _LONG).nonzero()[0].tolist() if offsets[-1] > _LONG else []
    for row in long_rows:
        long_distances.append(distance(references[row], hypotheses[row], score_cutoff=int(at_most[row])))
        references[row] = hypotheses[row] = ""
    distances: Integers = cpdist(references, hypotheses, scorer=distance, dtype=np.int64)
    if long_rows:
        distances[long_rows] = long_distances
    return distances


def minimal_distances(alignments: Alignments, at_most: Integers) -> Integers:
    """Return each pair's Levenshtein distance, or some larger number where that is over `at_most`."""
    return _distances(
        Levenshtein.distance, alignments, (alignments.reference, alignments.hypothesis), at_most
    )


def _tripled(tokens: Tokens) -> Tokens:
    ids = np.zeros((len(tokens.ids), 3), np.int32)
    ids[:, 1] = ids[:, 2] = tokens.ids + 1
    return Tokens(ids.ravel(), 3 * tokens.offsets)


def least_sclite_costs(alignments: Alignments, at_most: Integers) -> Integers:
    """Return each pair's least cost at 4, 3 and 3, or some larger number where that is over `at_most`.

    Write each token as a guard that all share, and then itself twice. Counting only insertions and deletions,
    a gap now costs 3 and a substitution 4, and that distance has a bit-parallel method.
    """
    sides = (_tripled(alignments.reference), _tripled(alignments.hypothesis))
    return _distances(Indel.distance, alignments, sides, at_most)


def misfit_counts(alignments: Alignments) -> NDArray[np.bool_]:
    """Mark the rows whose counts do not use up just their tokens."""
    used, ref, hyp = alignments.counts @ _USES, alignments.reference.offsets, alignments.hypothesis.offsets
    wrong: NDArray[np.bool_] = used[:, 0] != ref[1:] - ref[:-1]
    wrong |= used[:, 1] != hyp[1:] - hyp[:-1]
    return wrong


def disagreement(subject: str, errors: int) -> VerificationError:
    return VerificationError(
        f"{subject} failed verification: the aligner counts {errors} errors, "
        "and the independent check disagrees. This is a fault in werdict; please report it."
    )


def failed_check(subject: str) -> VerificationError:
    return VerificationError(
        f"{subject} failed verification: the independent check disagrees. "
        "This is a fault in werdict; please report it."
    )


def refuse_wrong_rows(wrong: NDArray[np.bool_], alignments: Alignments, name_row: RowNamer) -> None:
    if np.count_nonzero(wrong):
        row = int(wrong.argmax())
        raise disagreement(f"Utterance {name_row(row)!r}", errors_of(alignments.counts)[row])


def verify(alignments: Alignments, name_row: RowNamer) -> None:
    """Raise VerificationError unless the counts fit the tokens and the errors are the minimal distance."""
    errors = errors_of(alignments.counts)
    wrong = misfit_counts(alignments) | (minimal_distances(alignments, errors) != errors)
    refuse_wrong_rows(wrong, alignments, name_row)


def verify_sclite(alignments: Alignments, minimum: Integers, name_row: RowNamer) -> None:
    """Raise VerificationError unless sclite's costs are the least, and the errors at least the minimum."""
    costs = sclite_costs_of(alignments.counts)
    wrong = misfit_counts(alignments) | (errors_of(alignments.counts) < minimum)
    # A row that rightly has no errors cannot be bettered.
    rows = np.flatnonzero(costs)
    wrong[rows] |= least_sclite_costs(take_alignments(alignments, rows), costs[rows]) != costs[rows]
    refuse_wrong_rows(wrong, alignments, name_row)

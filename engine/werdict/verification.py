"""Check every utterance's error count against rapidfuzz, which shares no code with our aligner."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from werdict.alignments import Alignments, Tokens
from werdict.errors import VerificationError

# Past this length rapidfuzz is much quicker when it is told which distance to expect.
_LONG = 512


def as_strings(tokens: Tokens) -> list[str]:
    """Each sequence with one code point for each token, which rapidfuzz reads without copying."""
    text = str(tokens.ids.astype("<u4", copy=False).data, "utf-32-le", "surrogatepass")
    offsets = tokens.offsets.tolist()
    return [text[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]  # noqa: RUF007


def minimal_distances(alignments: Alignments, at_most: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each pair's Levenshtein distance, or some larger number where that is over `at_most`."""
    references, hypotheses = as_strings(alignments.reference), as_strings(alignments.hypothesis)
    long_rows = np.flatnonzero(np.diff(alignments.op_offsets) > _LONG).tolist()
    long_distances = []
    for row in long_rows:
        long_distances.append(
            Levenshtein.distance(references[row], hypotheses[row], score_cutoff=int(at_most[row]))
        )
        references[row] = hypotheses[row] = ""
    distances: NDArray[np.int64] = cpdist(references, hypotheses, scorer=Levenshtein.distance, dtype=np.int64)
    distances[long_rows] = long_distances
    return distances


def verify(alignments: Alignments, name_row: Callable[[int], str]) -> None:
    """Raise VerificationError unless the counts fit the tokens and the errors are the minimal distance."""
    hits, substitutions, deletions, insertions = alignments.counts.T.astype(np.int64)
    errors = substitutions + deletions + insertions
    distances = minimal_distances(alignments, errors)
    wrong = distances != errors
    wrong |= hits + substitutions + deletions != np.diff(alignments.reference.offsets)
    wrong |= hits + substitutions + insertions != np.diff(alignments.hypothesis.offsets)
    if wrong.any():
        row = int(wrong.argmax())
        raise VerificationError(
            f"Utterance {name_row(row)!r} failed verification: the aligner counts {errors[row]} errors, "
            "and the independent check disagrees. This is a fault in werdict; please report it."
        )

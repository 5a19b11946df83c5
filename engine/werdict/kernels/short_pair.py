"""Take one short pair through several kernels at once, since passing arrays would cost more than the work."""

import numpy as np
from numpy import uint64

from werdict.kernels.alignment import MEMORY_BUDGET, MINIMAL_GAP_COST, align_batch
from werdict.kernels.character_classes import Classes
from werdict.kernels.compiler import kernel
from werdict.kernels.interning import Bytes, intern_pieces
from werdict.kernels.spans import Spans
from werdict.kernels.table import Ops
from werdict.kernels.windows import Traits, find_windows
from werdict.model.alignments import Ids, Offsets

# Hits, substitutions, deletions and insertions.
PairCounts = tuple[int, int, int, int]
# The windows; the ids of both sides, end to end; and the words' spellings, starts and traits.
Restyling = tuple[Spans, Ids, Bytes, Offsets, Traits]

# Both sides together.
MOST_WORDS = 256
# So few words cannot be slow, however they collide.
_SEED = uint64(0x9E3779B97F4A7C15)


@kernel
def align_short_pair(
    text: bytes, word_traits: bytes, classes: Classes
) -> tuple[Ops, PairCounts, Restyling | None]:
    """Align two rows of words as `intern_pieces` takes them, given their traits in two bytes of 7 bits.

    Return the operations, the counts, and what restyling needs if there is a window for it.
    With no traits, nothing is restyled.
    """
    size = min(len(text) // 2, MOST_WORDS)
    ids, offsets = np.empty(size, np.int32), np.empty(3, np.int64)
    spellings, starts = np.empty(len(text), np.uint8), np.zeros(size + 1, np.int64)
    slots, keys = np.zeros(2 * MOST_WORDS, np.int32), np.empty((size, 2), uint64)
    data = np.frombuffer(text, np.uint8)
    known = intern_pieces(data, classes, _SEED, slots, keys, starts, spellings, 0, ids, offsets)[1]
    ops, op_offsets, counts = align_batch(
        ids, offsets[:2], ids, offsets[1:], known, MINIMAL_GAP_COST, MEMORY_BUDGET
    )
    restyling = None
    if len(word_traits):
        traits = np.empty(known, np.uint16)
        for word in range(offsets[2]):
            traits[ids[word]] = word_traits[2 * word] & 127 | word_traits[2 * word + 1] << 7
        windows = find_windows(
            ops, op_offsets, counts, ids, offsets[:2], ids, offsets[1:], spellings, starts, traits
        )
        if len(windows):
            restyling = windows, ids, spellings, starts, traits
    return ops, (counts[0, 0], counts[0, 1], counts[0, 2], counts[0, 3]), restyling

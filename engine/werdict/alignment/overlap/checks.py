"""Check an order of the reference's words, by methods that share no code with the search."""

import numpy as np

from werdict.alignment.overlap.ordering import Ordering, Speech, hits_of
from werdict.kernels.interleaving import Words
from werdict.kernels.interleaving_check import best_gain_nearby
from werdict.model.ragged import Indexes, item_rows

# The gains of a hit and a substitution that lead to the fewest errors, or to sclite's least cost.
_GAINS = {"minimal": (2, 1), "sclite": (6, 2)}


def is_allowed(order: Indexes, speech: Speech) -> bool:
    """Whether each speaker's words all come in order, and none follows a turn that began after its own."""
    speakers, turns = speech.words.speakers, item_rows(speech.offsets)[order]
    if not np.array_equal(
        order[np.argsort(speakers[order], kind="stable")], np.argsort(speakers, kind="stable")
    ):
        return False
    latest = np.maximum.accumulate(turns)
    return not ((latest > turns) & (speech.ends[turns] <= speech.starts[latest])).any()


def is_best(ordering: Ordering, speech: Speech, hypothesis: Words, rule: str) -> bool:
    """Whether a table over all orders finds just the errors of this alignment, in the columns near it."""
    path, (hit, substitution) = ordering.path, _GAINS[rule]
    gain = substitution * path.paired.sum() + (hit - substitution) * hits_of(path, speech, hypothesis).sum()
    centres = np.append(0, path.columns)
    return bool(
        gain == best_gain_nearby(speech.words.ids, *speech[1:], hypothesis.ids, centres, hit, substitution)
    )

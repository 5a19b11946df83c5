"""The steps of a batch that are errors. They are few, so most of the analysis looks at nothing else."""

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, Alignments, Ids
from werdict.model.ragged import Indexes, rows_of

NO_TOKEN = -1


class Edits:
    """The errors of a batch as arrays, with one entry for each error, in order."""

    def __init__(self, alignments: Alignments) -> None:
        self.steps = np.flatnonzero(alignments.ops != 0)
        self.ops = alignments.ops[self.steps]
        self.rows = rows_of(self.steps, alignments.op_offsets)
        self.inserted, self.deleted = self.ops == INSERTION, self.ops == DELETION
        # Places in each side's `ids`. They mean nothing where that side has no token.
        self.reference_positions: Indexes = self.steps - np.cumsum(self.inserted)
        self.hypothesis_positions: Indexes = self.steps - np.cumsum(self.deleted)
        self.reference: Ids = np.full(len(self.steps), NO_TOKEN, np.int32)
        self.hypothesis: Ids = self.reference.copy()
        self.reference[~self.inserted] = alignments.reference.ids[self.reference_positions[~self.inserted]]
        self.hypothesis[~self.deleted] = alignments.hypothesis.ids[self.hypothesis_positions[~self.deleted]]
        # The token that an error is put down to: the reference's, or else the inserted one.
        self.tokens: Ids = np.where(self.inserted, self.hypothesis, self.reference)

    def by_operation(self, groups: Indexes | Ids, size: int) -> Indexes:
        """Count each group's substitutions, deletions and insertions, as three rows with a column a group."""
        return np.bincount(self.ops.astype(np.intp) * size + groups, minlength=4 * size).reshape(4, size)[1:]

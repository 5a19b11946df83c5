"""The alignments of a batch of utterances, as arrays."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from werdict.model.step_kinds import Operation as Operation
from werdict.model.step_kinds import StyleKind as StyleKind

# The codes in `Alignments.ops`, and the columns of `Alignments.counts`. They are stored: never renumber.
HIT, SUBSTITUTION, DELETION, INSERTION = range(4)
OPERATIONS: tuple[Operation, ...] = ("hit", "substitution", "deletion", "insertion")
STYLE_KINDS: tuple[StyleKind, ...] = get_args(StyleKind)

Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Counts = NDArray[np.int32]


class Tokens(NamedTuple):
    """Many sequences end to end: sequence `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Ids
    offsets: Offsets

    def row(self, index: int) -> Ids:
        return self.ids[self.offsets[index] : self.offsets[index + 1]]


class Step(NamedTuple):
    """One column of an alignment. A raw spelling is given only where it is known and differs."""

    op: Operation
    reference: str | None
    hypothesis: str | None
    raw_reference: str | None = None
    raw_hypothesis: str | None = None
    # Where the hypothesis was restyled: the kind of difference. Its first step has all that was written.
    style: StyleKind | None = None


class Differences(NamedTuple):
    """The stretches of a batch's hypotheses that were restyled. Row `i` has those from `offsets[i]` on."""

    # The start and end of each among its row's tokens, not counting empty ones, and its place in STYLE_KINDS.
    table: Ids
    # The normalized words that the system wrote there, as one string each.
    written: NDArray[np.object_]
    offsets: Offsets


@dataclass(frozen=True)
class Alignments:
    """Tokens and the operations that pair them.

    Every operation but an insertion takes the next reference token, and every one but a deletion takes
    the next hypothesis token. So `reference.ids` lines up with `ops[ops != INSERTION]`, across the batch.
    The tokens of a hit can differ: a fragment matches a longer word, and an optional word that was left
    out matches the empty token.
    """

    # Distinct normalized tokens, which the ids index. Some may be unused.
    vocabulary: list[str]
    reference: Tokens
    hypothesis: Tokens
    ops: NDArray[np.uint8]
    op_offsets: Offsets
    # One row an utterance: hits, substitutions, deletions, insertions.
    counts: Counts
    # Where utterances have several references: which one was closest, 0 being the first.
    chosen: Ids | None = None
    # Where speakers overlap, the reference's tokens are in the order that suits the hypothesis.
    # This is then the place that each has in its utterance's text. See `model.listed_order`.
    reference_order: Ids | None = None
    # Where `hypothesis` is not as it was written.
    differences: Differences | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def row_ops(self, index: int) -> NDArray[np.uint8]:
        return self.ops[self.op_offsets[index] : self.op_offsets[index + 1]]

    def step_tokens(self) -> tuple[Ids, Ids]:
        """Return each operation's reference and hypothesis token id, or -1 where it has none."""
        reference = np.full(len(self.ops), -1, np.int32)
        hypothesis = np.full(len(self.ops), -1, np.int32)
        reference[self.ops != INSERTION] = self.reference.ids
        hypothesis[self.ops != DELETION] = self.hypothesis.ids
        return reference, hypothesis

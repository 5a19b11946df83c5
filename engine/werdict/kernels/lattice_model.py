"""The two forms that marked-up text takes as arrays."""

from typing import NamedTuple

from werdict.model.alignments import Ids, Offsets

# A stream is word ids with these marks among them. Words between the last two are optional.
OPEN, BAR, CLOSE, NOTHING, OPTIONAL, REQUIRED = range(-1, -7, -1)
MAX_DEPTH = 8
# A GLM rule may put its own alternations inside a transcript's.
MAX_OPEN = 2 * MAX_DEPTH
# On one side of an utterance that needs a lattice, counting the marks and every choice.
MAX_LATTICE_TOKENS = 100_000

# A state's code is twice its token's id, plus one if the token is optional, or else one of these.
EMPTY, JOIN = -1, -2

# The columns of a table of fragments, which has a row for each code. A fragment matches the tokens from
# FROM up to UNTIL in the order that its ORDER names: by spelling, or by reversed spelling.
ORDER, FORWARD_RANK, BACKWARD_RANK, FROM, UNTIL, ACTIVE = range(6)


class Lattices(NamedTuple):
    """Every reading of many utterances. States follow their predecessors and count from 0 in each.

    A reading runs from the first state to the last. Only a JOIN has a second predecessor.
    """

    codes: Ids
    first: Ids
    second: Ids
    offsets: Offsets

"""A scored stretch of a job, whether in memory or in the database."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels, join_labels
from werdict.model.options import Options
from werdict.model.tally import Tally, add_tallies


class Part(Protocol):
    """Each member may be computed or loaded on first use, so ask only for what is needed."""

    @property
    def size(self) -> int: ...

    @property
    def corpus(self) -> Corpus: ...

    @property
    def labels(self) -> Labels: ...

    @property
    def counts(self) -> Counts: ...

    @property
    def alignments(self) -> Alignments: ...

    @property
    def totals(self) -> Tally:
        """The few figures that a job's report needs."""

    @property
    def analysis(self) -> Tally:
        """The error analysis."""


class Parts:
    """The parts of one job, with their counts and labels joined on first use."""

    def __init__(self, options: Options, parts: Sequence[Part]) -> None:
        self.options = options
        self.parts = parts

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    @cached_property
    def counts(self) -> Counts:
        """One row an utterance: hits, substitutions, deletions, insertions."""
        return np.concatenate([part.counts for part in self.parts])

    @cached_property
    def labels(self) -> Labels:
        return join_labels([part.labels for part in self.parts])

    @cached_property
    def totals(self) -> Tally:
        return add_tallies(part.totals for part in self.parts)

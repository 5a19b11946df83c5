"""A scored stretch of a job, whether in memory or in the database."""

from typing import Protocol

from werdict.alignments import Alignments, Counts
from werdict.corpus import Corpus, Labels
from werdict.tally import Tally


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

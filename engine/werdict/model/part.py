"""A scored stretch of a job, whether in memory or in the database."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from werdict.errors import InputError
from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels, join_labels
from werdict.model.counts import Ratio, core_ratio
from werdict.model.metric_specs import OUTPUTS
from werdict.model.options import Options
from werdict.model.tally import Tally, add_tallies


class Part(Protocol):
    """Consecutive utterances of a job. Members may be computed or loaded on first use."""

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
    def ratios(self) -> Mapping[str, Ratio]:
        """Each utterance's counts for the extra metrics that are ratios."""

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

    def ratio(self, metric: str) -> Ratio:
        """Return each utterance's counts for a metric, or raise InputError if there are none."""
        if core := core_ratio(metric, self.counts, self.options.unit):
            return core
        if metric not in OUTPUTS or not OUTPUTS[metric].is_ratio:
            names = ", ".join(name for name, output in OUTPUTS.items() if output.is_ratio)
            detail = f"{metric!r:.80} is not a metric that is counted for each utterance."
            raise InputError("invalid_metric", detail, f"Choose one of: {names}.", field="metric")
        if not all(metric in part.ratios for part in self.parts):
            detail = f"The job has no counts of {metric} for its utterances."
            raise InputError("invalid_metric", detail, "Rescore it with that metric.", field="metric")
        return Ratio(*map(np.concatenate, zip(*(part.ratios[metric] for part in self.parts), strict=True)))

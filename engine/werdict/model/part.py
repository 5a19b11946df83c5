"""A scored stretch of a job, whether in memory or in the database."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy as np

from werdict.errors import InputError, first_few
from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels, join_labels
from werdict.model.counts import Ratio, core_ratio
from werdict.model.metric_specs import ENTITY_PREFIX, OUTPUTS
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
    def metric_totals(self) -> Tally:
        """At least the extra metrics' sections of `totals`. A part in memory need not work out the rest."""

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
    def starts(self) -> list[int]:
        """The row at which each part starts."""
        return [*accumulate((part.size for part in self.parts[:-1]), initial=0)]

    def locate(self, row: int) -> tuple[Part, int]:
        """Return the part that holds a row of the job, and the row's place in that part."""
        place = bisect_right(self.starts, row) - 1
        return self.parts[place], row - self.starts[place]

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
        if metric.startswith(ENTITY_PREFIX):
            return self._entity_ratio(metric)
        if metric not in OUTPUTS or not OUTPUTS[metric].is_ratio:
            names = ", ".join(name for name, output in OUTPUTS.items() if output.is_ratio)
            detail = f"{metric!r:.80} is not a metric that is counted for each utterance."
            raise InputError("invalid_metric", detail, f"Choose one of: {names}.", field="metric")
        if not all(metric in part.ratios for part in self.parts):
            detail = f"The job has no counts of {metric} for its utterances."
            raise InputError("invalid_metric", detail, "Rescore it with that metric.", field="metric")
        return Ratio(*map(np.concatenate, zip(*(part.ratios[metric] for part in self.parts), strict=True)))

    def _entity_ratio(self, metric: str) -> Ratio:
        """Return the counts of one class of entities, with zeros for the parts in which it does not occur."""
        ratios = [part.ratios for part in self.parts]
        known = sorted({name for own in ratios for name in own if name.startswith(ENTITY_PREFIX)})
        if not known:
            remedy = "Give `entities` with its references."
            raise InputError("invalid_metric", "The job has no entities.", remedy, field="metric")
        if metric not in known:
            remedy = f"Choose one of: {first_few(known, len(known), 30)}."
            raise InputError("invalid_metric", f"The job has no {metric!r:.80}.", remedy, field="metric")
        columns = (
            own.get(metric, np.zeros((2, part.size))) for own, part in zip(ratios, self.parts, strict=True)
        )
        return Ratio(*np.concatenate(list(columns), axis=1).astype(np.int64))

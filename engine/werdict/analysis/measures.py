"""Any metric of the table, in the one form that slices, intervals, comparisons, rankings and gates take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.analysis.grouping import Grouping
from werdict.analysis.hallucinations import hallucinated
from werdict.analysis.speakers import BySpeakers, not_by_speaker
from werdict.errors import InputError
from werdict.model.alignments import INSERTION
from werdict.model.corpus import Labels
from werdict.model.counts import Ratio
from werdict.model.metric_specs import Output, require_output
from werdict.model.options import Unit
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Integers, encode
from werdict.model.schemas.result import Estimate
from werdict.model.turns import recording_names
from werdict.uncertainty.clusters import Clusters, Sources
from werdict.uncertainty.intervals import estimate, rate_intervals
from werdict.uncertainty.jackknife import Sample, divide


class Measure(NamedTuple):
    """A metric's counts in each utterance. Its value for any of them is the quotient of the sums."""

    name: str
    numerators: NDArray[Any]
    denominators: NDArray[Any]
    # Each utterance's recording, if the counts belong to whole recordings.
    recordings: list[str] | None

    @property
    def value(self) -> float | None:
        whole = self.denominators.sum()
        return float(self.numerators.sum() / whole) if whole else None

    def values(self, codes: Integers) -> Floats:
        """Return the value in each slice, or NaN."""
        return rates_by_slice(codes, self.numerators, self.denominators)

    def take(self, rows: Integers) -> "Measure":
        return self._replace(
            numerators=self.numerators[rows],
            denominators=self.denominators[rows],
            recordings=self.recordings and [self.recordings[row] for row in rows.tolist()],
        )

    def sources(self, labels: Labels) -> Sources:
        return Sources(labels, self.recordings)

    def sample(self, units: Clusters) -> Sample:
        """Return each unit's faults. Where higher is better, they are what the metric lacks of one."""
        counts, lengths = units.totals(self.numerators), units.totals(self.denominators)
        faults = counts if require_output(self.name).better == "lower" else lengths - counts
        return Sample(faults, lengths, units.groups, units.group_count)

    def estimates(self, labels: Labels, groups: Integers | None = None, count: int = 1) -> list[Estimate]:
        """Return the interval of the whole, or of each of `count` groups."""
        units, output = Clusters(self.sources(labels), groups, count), require_output(self.name)
        return [
            {"interval": _as_values(interval, output), "sampling": sampling}
            for interval, sampling in zip(rate_intervals(self.sample(units)), units.samplings(), strict=True)
        ]

    def splits_recordings(self, grouping: Grouping) -> bool:
        if self.recordings is None:
            return False
        names = list(dict.fromkeys(self.recordings))
        pairs = encode(self.recordings, names) * len(grouping.values) + grouping.codes
        return len(np.unique(pairs)) > len(names)

    def require_sliceable(self, grouping: Grouping, by: str) -> None:
        if self.splits_recordings(grouping):
            detail = f"{self.name} is counted for whole recordings, and {by[:80]!r} splits some."
            remedy = "Slice by recording, or by a key that has one value in each recording."
            raise InputError("invalid_metric", detail, remedy, field="by")


def rates_by_slice(codes: Integers, parts: NDArray[Any], wholes: NDArray[Any]) -> Floats:
    return divide(np.bincount(codes, parts).astype(float), np.bincount(codes, wholes).astype(float))


def measure(result: Parts, metric: str) -> Measure:
    """Return a job's counts of a metric, or raise InputError if it has none for its utterances."""
    output = require_output(metric)
    by_recording = output.metric and output.metric.by_recording and not isinstance(result, BySpeakers)
    return Measure(metric, *_ratio(result, metric), _recordings(result) if by_recording else None)


def measure_if_counted(result: Parts, metric: str) -> Measure | None:
    """Return None for a metric that is no ratio, or of which a job keeps at most the total."""
    try:
        return measure(result, metric)
    except InputError:
        return None


def counts_errors(metric: str, unit: Unit) -> bool:
    """Whether the metric's faults are the errors of the job's own alignments."""
    return metric in ("error_rate", "accuracy", "wer" if unit == "word" else "cer")


def estimate_metric(result: Parts, metric: str) -> Estimate:
    """Return a whole job's interval, which is None for a metric that is not counted by utterance."""
    if counts_errors(metric, result.options.unit):
        found = estimate(result)
        return {**found, "interval": _as_values(found["interval"], require_output(metric))}
    if counted := measure_if_counted(result, metric):
        return counted.estimates(result.labels)[0]
    return {"interval": None, "sampling": Clusters(Sources(result.labels)).samplings()[0]}


def _ratio(result: Parts, metric: str) -> Ratio:
    # These two follow from what every release has stored.
    if metric == "hallucination_rate":
        if isinstance(result, BySpeakers):
            raise not_by_speaker(metric)
        flagged = [hallucinated(part.analysis["flags"], part.size) for part in result.parts]
        return Ratio(np.concatenate(flagged), np.ones(result.size, np.int64))
    if metric == "insertions_per_utterance":
        return Ratio(result.counts[:, INSERTION], np.ones(result.size, np.int64))
    return result.ratio(metric)


def _recordings(result: Parts) -> list[str]:
    named = list(filter(None, result.labels.recordings or ()))
    if len(named) == result.size:
        return named
    return [name for part in result.parts for name in recording_names(part.corpus)]


def _as_values(faults: list[float] | None, output: Output) -> list[float] | None:
    if faults is None:
        return None
    low, high = faults[0], min(faults[1], 1.0) if output.is_share else faults[1]
    return [low, high] if output.better == "lower" else [1 - high, 1 - low]

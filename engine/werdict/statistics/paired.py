"""Two jobs on the same references, brought into one order of rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from werdict.analysis.grouping import Grouping, group
from werdict.analysis.measures import Measure, counts_errors, measure, measure_if_counted
from werdict.analysis.speakers import sliced
from werdict.errors import InputError
from werdict.metrics.registry import metric_signatures
from werdict.model.alignments import DELETION, INSERTION, Ids, Tokens
from werdict.model.corpus import Labels, Transcripts
from werdict.model.counts import errors_and_lengths
from werdict.model.metric_specs import require_output
from werdict.model.part import Part, Parts
from werdict.model.ragged import Integers, encode, offsets_of, take_tokens
from werdict.model.schemas.result import Sampling
from werdict.uncertainty.clusters import Clusters, Sources
from werdict.uncertainty.error_positions import PlacedErrors, Reader
from werdict.uncertainty.jackknife import Sample
from werdict.uncertainty.stretches import sample_stretches, stretch_count


def matching_rows(ids: Sequence[str], other_ids: Sequence[str]) -> Integers:
    """Return each id's row among the other job's ids."""
    if ids == other_ids:
        return np.arange(len(ids))
    return encode(ids, other_ids)


def shared_labels(labels: Labels, other: Labels, rows: Integers) -> Labels:
    """Merge the two jobs' labels, in the first one's order."""

    order = None if (np.diff(rows) > 0).all() else rows.tolist()

    def reordered(column: list[Any]) -> list[Any]:
        return column if order is None else list(map(column.__getitem__, order))

    theirs = {key: reordered(column) for key, column in other.metadata.items()}
    return Labels(
        labels.ids,
        _safer(labels.speakers, other.speakers and reordered(other.speakers)),
        _safer(labels.recordings, other.recordings and reordered(other.recordings)),
        # A column that differs, such as confidence, describes a system and not the speech.
        {
            key: column
            for key, column in (theirs | labels.metadata).items()
            if column == theirs.get(key, column)
        },
    )


def _safer(names: list[str | None] | None, others: list[str | None] | None) -> list[str | None] | None:
    """Return the labels that claim fewer independent units, whichever job they came from."""
    if not names or not others or names == others:
        return names or others

    def units(column: list[str | None]) -> int:
        known = len(set(column) - {None})
        return known + column.count(None) if known > 1 else len(column)

    return min(names, others, key=units)


def definition(result: Parts, metric: str) -> dict[str, object]:
    """Return what a metric depends on beyond the signature, such as the keywords, in no particular order."""
    spec = require_output(metric).metric
    if spec is None:
        return {}
    found: dict[str, object] = {"versions": metric_signatures(result.totals).get(spec.key)}
    for name in spec.defined_by:
        sides = (side for part in result.parts for side in _sides(part) if name in vars(Transcripts([])))
        own = {
            (utterance, _unordered(value))
            for ids, side in sides
            for utterance, value in zip(ids, getattr(side, name) or (), strict=False)
            if value
        }
        found[name] = _unordered(getattr(result.options, name, None)), own
    if (turns := result.totals.get(spec.key, {}).get("reference_turns")) is not None:
        found["speakers or times of the reference"] = turns
    if spec.by_recording and (counted := measure_if_counted(result, metric)) and counted.recordings:
        found["recordings"] = dict(zip(result.labels.ids, counted.recordings, strict=True))
    return found


def _sides(part: Part) -> Iterator[tuple[Sequence[str], Transcripts]]:
    yield part.labels.ids, part.corpus.reference
    yield part.labels.ids, part.corpus.hypothesis


def _unordered(value: object) -> object:
    if isinstance(value, Mapping):
        return frozenset((key, _unordered(inner)) for key, inner in value.items())
    return frozenset(map(_unordered, value)) if isinstance(value, list | tuple) else value


def require_alike(first: Mapping[str, object], second: Mapping[str, object], metric: str) -> None:
    """Raise an InputError unless two jobs' definitions of a metric are the same."""
    if differing := " and ".join(name for name in first if first[name] != second.get(name, first[name])):
        detail = f"The jobs differ in the {differing} that their {metric} depends on."
        remedy = "Rescore them with the same. For a leaderboard, set them in the dataset's rules."
        raise InputError("different_signatures", detail, remedy, field="metric")


class Matched:
    """Two jobs paired by id. Each pair holds the baseline's and the candidate's, in the baseline's order."""

    def __init__(self, baseline: Parts, candidate: Parts, metric: str = "error_rate") -> None:
        self._baseline, self._candidate = baseline, candidate
        self.metric, self.output = metric, require_output(metric)
        require_alike(definition(baseline, metric), definition(candidate, metric), metric)
        self.candidate_rows = matching_rows(baseline.labels.ids, candidate.labels.ids)
        self.labels = shared_labels(baseline.labels, candidate.labels, self.candidate_rows)
        self.errors, self.lengths = zip(
            errors_and_lengths(baseline.counts),
            errors_and_lengths(candidate.counts.take(self.candidate_rows, axis=0)),
            strict=True,
        )
        self._reader = Reader()

    @cached_property
    def measures(self) -> list[Measure]:
        """Both jobs' counts of the metric, or none if it is not a ratio."""
        if not self.output.is_ratio:
            return []
        baseline, candidate = (measure(result, self.metric) for result in (self._baseline, self._candidate))
        return [baseline, candidate.take(self.candidate_rows)]

    @cached_property
    def sources(self) -> Sources:
        return self.measures[0].sources(self.labels)

    def group(self, by: str) -> Grouping:
        """Slice by a key on which the two jobs agree, or raise InputError."""
        key = by.removeprefix("metadata.")
        if key in self._baseline.labels.metadata and key not in self.labels.metadata:
            detail = f"The two jobs give their utterances different values of {key[:80]!r}."
            raise InputError("invalid_gate", detail, "Slice by a key that describes the speech.", field="by")
        return group(self.labels, self.lengths[0], by)

    def rows_for(self, by: str) -> "Matched":
        """Return the rows that a slice key groups: these, or each speaker's share of whole recordings."""
        baseline, candidate = (sliced(job, by) for job in (self._baseline, self._candidate))
        if baseline is self._baseline or set(baseline.labels.ids) != set(candidate.labels.ids):
            return self
        return Matched(baseline, candidate, self.metric)

    def sample(self, units: Clusters) -> list[Sample]:
        return [counted.sample(units) for counted in self.measures]

    def sample_whole(self) -> tuple[list[Sample], Sampling]:
        length, candidate_length = (int(lengths.sum()) for lengths in self.lengths)
        unit = self._baseline.options.unit
        if counts_errors(self.metric, unit) and (count := stretch_count(np.minimum(*self.lengths), unit)):
            (baseline, candidate), sampling = sample_stretches(self.edits, length, count)
            lengths = candidate.lengths * (candidate_length / length)
            return [baseline, candidate._replace(lengths=lengths)], sampling
        units = Clusters(self.sources)
        return self.sample(units), units.samplings()[0]

    @cached_property
    def _read(self) -> list[tuple[PlacedErrors, Ids]]:
        return [self._reader.read(result.parts) for result in (self._baseline, self._candidate)]

    @cached_property
    def vocabulary(self) -> list[str]:
        _ = self._read
        return self._reader.vocabulary

    @property
    def references(self) -> list[Ids]:
        """Each job's reference tokens, in its own order."""
        return [tokens for _, tokens in self._read]

    @cached_property
    def edits(self) -> list[PlacedErrors]:
        """Both jobs' errors, placed in the baseline's references."""
        (baseline, _), (candidate, _) = self._read
        baseline_rows = np.empty_like(self.candidate_rows)
        baseline_rows[self.candidate_rows] = np.arange(len(baseline_rows))
        candidate = candidate._replace(rows=baseline_rows[candidate.rows])
        unequal = self.lengths[0] != self.lengths[1]
        if unequal.any():
            candidate = self._carry_over(candidate, np.flatnonzero(unequal), baseline_rows)
        return [baseline, candidate]

    def _carry_over(self, edits: PlacedErrors, rows: Integers, baseline_rows: Integers) -> PlacedErrors:
        """Where the jobs took different alternatives, align their references to see what lies where."""
        # Only here, because loading the kernels takes longer than most comparisons.
        from werdict.alignment.plain import align

        target = take_tokens(Tokens(self.references[0], offsets_of(self.lengths[0])), rows)
        candidates = Tokens(self.references[1], offsets_of(self.lengths[1][baseline_rows]))
        source = take_tokens(candidates, self.candidate_rows[rows])
        ops = align(self.vocabulary, target, source, "minimal").ops
        in_target = ops != INSERTION
        tokens_before = np.append((np.cumsum(in_target) - in_target)[ops != DELETION], len(target.ids))
        moved = np.flatnonzero(np.isin(edits.rows, rows))
        row = np.searchsorted(rows, edits.rows[moved])
        positions, inserted = edits.positions.copy(), edits.inserted.copy()
        tokens = source.offsets[row] + positions[moved]
        at_end = tokens == source.offsets[row + 1]
        positions[moved] = (
            np.where(at_end, target.offsets[row + 1], tokens_before[tokens]) - target.offsets[row]
        )
        # An error on a token that the baseline's reference lacks lies between two of its tokens.
        inserted[moved] |= np.append(~in_target[ops != DELETION], True)[tokens]
        return edits._replace(positions=positions, inserted=inserted)

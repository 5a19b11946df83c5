"""Two jobs on the same references, brought into one order of rows."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, Ids, Tokens
from werdict.model.corpus import Labels
from werdict.model.counts import errors_and_lengths
from werdict.model.ragged import Integers, encode, offsets_of, take_tokens
from werdict.model.schemas.result import Sampling
from werdict.uncertainty.clusters import Clusters, Sources
from werdict.uncertainty.error_positions import PlacedErrors, Reader
from werdict.uncertainty.jackknife import Sample
from werdict.uncertainty.stretches import sample_stretches, stretch_count

if TYPE_CHECKING:
    from werdict.results.result import Result


def matching_rows(ids: list[str], other_ids: list[str]) -> Integers:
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


class Matched:
    """Two jobs paired by id. Each pair holds the baseline's and the candidate's, in the baseline's order."""

    def __init__(self, baseline: "Result", candidate: "Result") -> None:
        self._baseline, self._candidate = baseline, candidate
        self.candidate_rows = matching_rows(baseline.labels.ids, candidate.labels.ids)
        self.labels = shared_labels(baseline.labels, candidate.labels, self.candidate_rows)
        self.sources = Sources(self.labels)
        self.errors, self.lengths = zip(
            errors_and_lengths(baseline.counts),
            errors_and_lengths(candidate.counts.take(self.candidate_rows, axis=0)),
            strict=True,
        )
        self._reader = Reader()

    def sample(self, units: Clusters) -> list[Sample]:
        return [sample_units(units, *side) for side in zip(self.errors, self.lengths, strict=True)]

    def sample_whole(self) -> tuple[list[Sample], Sampling]:
        length, candidate_length = (int(lengths.sum()) for lengths in self.lengths)
        if count := stretch_count(np.minimum(*self.lengths), self._baseline.options.unit):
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


def sample_units(units: Clusters, errors: Integers, lengths: Integers) -> Sample:
    return Sample(units.totals(errors), units.totals(lengths), units.groups, units.group_count)

"""A part as plain data, which is how a result is pickled."""

from dataclasses import dataclass, fields

from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels
from werdict.model.counts import Ratio
from werdict.model.part import Part
from werdict.model.tally import Tally


@dataclass(frozen=True)
class SavedPart:
    """All that was found in a part, so that loading it computes nothing again."""

    corpus: Corpus
    alignments: Alignments
    totals: Tally
    ratios: dict[str, Ratio]
    analysis: Tally
    labels: Labels

    @property
    def size(self) -> int:
        return len(self.corpus)

    @property
    def metric_totals(self) -> Tally:
        return self.totals

    @property
    def counts(self) -> Counts:
        return self.alignments.counts


def pickled_part(part: Part) -> tuple[type[SavedPart], tuple[object, ...]]:
    """Return what `__reduce__` returns for a part that holds more than data."""
    return SavedPart, tuple(getattr(part, field.name) for field in fields(SavedPart))

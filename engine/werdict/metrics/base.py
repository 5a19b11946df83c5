"""What a metric implements, and what it may ask of a part while that is scored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, Self

from werdict.model.corpus import Corpus
from werdict.model.counts import Ratio
from werdict.model.edits import Edits
from werdict.model.limits import Limits
from werdict.model.options import Options, Unit
from werdict.model.part import Part
from werdict.model.tally import Tally

# Reading a stored result must not load numba.
if TYPE_CHECKING:
    from werdict.alignment.aligner import Aligner
    from werdict.alignment.speaking import Conversation

# For each output, its two counts for each row and reference speaker.
BySpeaker = Mapping[str, Mapping[tuple[int, str], tuple[int, int]]]


class LivePart(Part, Protocol):
    """A part in memory, with the aligner that scored it."""

    options: Options
    aligner: "Aligner"
    verified: bool

    @property
    def edits(self) -> Edits: ...

    @property
    def conversation(self) -> "Conversation": ...

    def in_unit(self, unit: Unit) -> Self:
        """Return the same rows, scored by word or by character."""

    def under(self, **changes: object) -> Self:
        """Return the same rows, scored with some options changed."""


@dataclass(frozen=True)
class Measurement:
    """What one metric found in one part."""

    totals: Tally
    # For each output that is a ratio, its counts in each utterance. A recording's go in its first utterance.
    ratios: Mapping[str, Ratio] = field(default_factory=dict)
    # Entries for the error analysis, by name. A list named `rows` lets a filter find an entry's utterances.
    analysis: Tally | None = None
    by_speaker: BySpeaker = field(default_factory=dict)


class Metric:
    """Subclasses give `measure` and `values`. The other methods are optional."""

    # Whether `measure` can refuse input that `validate` passed. The library then measures at once.
    may_refuse = False

    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        """Raise an InputError if the job cannot be measured."""

    def measure(self, part: LivePart) -> Measurement:
        raise NotImplementedError

    def values(self, totals: Tally) -> dict[str, float | None]:
        """Return the outputs, given the sum of the parts' totals."""
        raise NotImplementedError

    def warnings(self, totals: Tally) -> Iterable[str]:
        return ()

    def details(self, totals: Tally) -> dict[str, Any]:
        """Return further fields of the result."""
        return {}

    def entries(self, analysis: Tally) -> list[Any]:
        """Return the list for the error analysis, worst first, given the sum of the parts' entries."""
        return []

    def absent_entries(self, analysis: Tally, options: Options) -> Iterable[Any]:
        """Yield an entry for each listed term that occurs on neither side. They end the list."""
        return ()

"""What a metric may ask of a part while that is scored."""

from typing import TYPE_CHECKING, Protocol, Self

from werdict.model.edits import Edits
from werdict.model.options import Options, Unit
from werdict.model.part import Part

# Reading a stored result must not load numba.
if TYPE_CHECKING:
    from werdict.alignment.aligner import Aligner


class LivePart(Part, Protocol):
    """A part in memory, with the aligner that scored it."""

    options: Options
    aligner: "Aligner"
    verified: bool

    @property
    def edits(self) -> Edits: ...

    def in_unit(self, unit: Unit) -> Self:
        """Return the same rows, scored by word or by character."""

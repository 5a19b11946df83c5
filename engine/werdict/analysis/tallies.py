"""A part's error analysis, in a form that adds across parts."""

from typing import TYPE_CHECKING

from werdict.tally import Tally

if TYPE_CHECKING:
    from werdict.scoring import ScoredPart


def analysis_tally(part: "ScoredPart") -> Tally:
    return {}

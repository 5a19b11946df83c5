"""A part's error analysis, in a form that adds across parts."""

from typing import TYPE_CHECKING

from werdict.analysis.flags import flag_tally
from werdict.analysis.mistakes import Mistakes
from werdict.analysis.words import word_tally
from werdict.tally import Tally

if TYPE_CHECKING:
    from werdict.scoring import ScoredPart


def analysis_tally(part: "ScoredPart") -> Tally:
    """Every list named `rows` holds utterances by their place in this part, for filters."""
    alignments, mistakes = part.alignments, Mistakes(part.alignments)
    return {
        "words": word_tally(alignments, mistakes),
        "flags": flag_tally(alignments, mistakes, part.labels.ids, part.options.unit),
    }

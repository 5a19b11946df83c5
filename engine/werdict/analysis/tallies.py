"""A part's error analysis, in a form that adds across parts."""

from typing import TYPE_CHECKING

from werdict.analysis.flags import flag_tally
from werdict.analysis.kinds import find_kinds, kind_tally
from werdict.analysis.words import word_tally
from werdict.tally import Tally
from werdict.utterances import chosen_text

if TYPE_CHECKING:
    from werdict.scoring import ScoredPart


def analysis_tally(part: "ScoredPart") -> Tally:
    """Every list named `rows` holds utterances by their place in this part, for filters."""
    alignments, mistakes, options = part.alignments, part.mistakes, part.options
    texts = part.corpus.reference.texts
    if alignments.chosen is not None:
        texts = [chosen_text(part.corpus.reference, *pair) for pair in enumerate(alignments.chosen.tolist())]
    kinds = find_kinds(texts, alignments, mistakes, options)
    tally = {
        "words": word_tally(alignments, mistakes, kinds),
        "flags": flag_tally(alignments, mistakes, part.labels.ids, options.unit),
    }
    if options.unit == "word":
        tally["kinds"] = kind_tally(kinds, mistakes)
    return tally | part.terms.analysis

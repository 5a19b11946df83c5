"""A part's error analysis, in a form that adds across parts."""

from werdict.analysis.hallucinations import flag_tally
from werdict.analysis.word_classes import find_kinds, kind_tally
from werdict.analysis.words import word_tally
from werdict.metrics.base import LivePart
from werdict.model.tally import Tally


def analysis_tally(part: LivePart) -> Tally:
    """Tally a part's errors. Each list named `rows` holds utterances' places in it, for filters."""
    alignments, edits, options = part.alignments, part.edits, part.options
    texts = part.corpus.reference.chosen_texts(alignments.chosen)
    kinds = find_kinds(texts, alignments, edits, options)
    tally = {
        "words": word_tally(alignments, edits, kinds),
        "flags": flag_tally(alignments, edits, part.labels.ids, options.unit),
    }
    if options.unit == "word":
        tally["kinds"] = kind_tally(kinds, edits)
    return tally

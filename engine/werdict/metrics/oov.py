"""Reference words that the recognizer does not know, and so cannot get right."""

import numpy as np

from werdict.model.alignments import Alignments
from werdict.model.counts import ratio
from werdict.model.edits import Edits
from werdict.model.options import Options
from werdict.model.schemas.analysis import UnknownWord
from werdict.model.tally import Tally
from werdict.text.phrase_lists import job_phrases


def vocabulary_tallies(alignments: Alignments, edits: Edits, options: Options) -> tuple[Tally, Tally]:
    """The totals, and the figures for each unknown word."""
    words, known = alignments.vocabulary, job_phrases(options.vocabulary, options).ids
    counts = np.bincount(alignments.reference.ids, minlength=len(words))
    errors = np.bincount(edits.reference[~edits.inserted], minlength=len(words))
    unknown = [
        token for token in np.flatnonzero(counts).tolist() if words[token] and words[token] not in known
    ]
    totals = {
        "words": int(counts.sum()),
        "errors": len(edits.steps),
        "unknown_words": int(counts[unknown].sum()),
        "unknown_errors": int(errors[unknown].sum()),
    }
    return totals, {
        words[token]: {"count": int(counts[token]), "errors": int(errors[token])} for token in unknown
    }


def vocabulary_metrics(totals: Tally) -> dict[str, float | None]:
    return {
        "oov_rate": ratio(totals["unknown_words"], totals["words"]),
        "oov_error_share": ratio(totals["unknown_errors"], totals["errors"]),
    }


def unknown_words(tally: Tally) -> list[UnknownWord]:
    """The commonest first."""
    return [
        {"word": word, "count": found["count"], "errors": found["errors"]}
        for word, found in sorted(tally.items(), key=lambda entry: (-entry[1]["count"], entry[0]))
    ]

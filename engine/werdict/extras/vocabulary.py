"""Reference words that the recognizer does not know, and so cannot get right."""

import numpy as np

from werdict.alignments import Alignments
from werdict.analysis.mistakes import Mistakes
from werdict.analysis.phrases import job_phrases
from werdict.analysis.replies import UnknownWord
from werdict.metrics import ratio
from werdict.options import Options
from werdict.tally import Tally


def vocabulary_tallies(alignments: Alignments, mistakes: Mistakes, options: Options) -> tuple[Tally, Tally]:
    """The totals, and the figures for each unknown word."""
    words, known = alignments.vocabulary, job_phrases(options.vocabulary, options).ids
    counts = np.bincount(alignments.reference.ids, minlength=len(words))
    errors = np.bincount(mistakes.reference[~mistakes.inserted], minlength=len(words))
    unknown = [
        token for token in np.flatnonzero(counts).tolist() if words[token] and words[token] not in known
    ]
    totals = {
        "words": int(counts.sum()),
        "errors": len(mistakes.steps),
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

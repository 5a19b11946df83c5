"""Reference words that the recognizer does not know, and so cannot get right."""

import numpy as np

from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.model.counts import Ratio, errors_of, ratio
from werdict.model.ragged import row_sums
from werdict.model.schemas.analysis import UnknownWord
from werdict.model.tally import Tally
from werdict.text.phrase_lists import job_phrases


class OutOfVocabulary(Metric):
    def measure(self, part: LivePart) -> Measurement:
        by_word = part.in_unit("word")
        alignments, edits = by_word.alignments, by_word.edits
        words, known = alignments.vocabulary, job_phrases(part.options.vocabulary, part.options).ids
        reference, missed = alignments.reference, edits.reference[~edits.inserted]
        counts, errors = (np.bincount(ids, minlength=len(words)) for ids in (reference.ids, missed))
        unknown = [
            token for token in np.flatnonzero(counts).tolist() if words[token] and words[token] not in known
        ]
        is_unknown = np.zeros(len(words), bool)
        is_unknown[unknown] = True
        rate = Ratio(row_sums(is_unknown[reference.ids], reference.offsets), np.diff(reference.offsets))
        unknown_errors = np.bincount(edits.rows[~edits.inserted][is_unknown[missed]], minlength=part.size)
        totals = {
            "words": int(counts.sum()),
            "errors": len(edits.steps),
            "unknown_words": int(counts[unknown].sum()),
            "unknown_errors": int(errors[unknown].sum()),
        }
        return Measurement(
            totals,
            {"oov_rate": rate, "oov_error_share": Ratio(unknown_errors, errors_of(alignments.counts))},
            {words[token]: {"count": int(counts[token]), "errors": int(errors[token])} for token in unknown},
        )

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {
            "oov_rate": ratio(totals["unknown_words"], totals["words"]),
            "oov_error_share": ratio(totals["unknown_errors"], totals["errors"]),
        }

    def entries(self, analysis: Tally) -> list[UnknownWord]:
        return [
            {"word": word, "count": found["count"], "errors": found["errors"]}
            for word, found in sorted(analysis.items(), key=lambda entry: (-entry[1]["count"], entry[0]))
        ]

"""A job's error analysis, from its parts' tallies."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from werdict.analysis.hallucinations import flag_summaries
from werdict.analysis.word_classes import kinds_note
from werdict.analysis.words import WordTable
from werdict.metrics.concepts import concept_errors
from werdict.metrics.keywords import keyword_scores
from werdict.metrics.oov import unknown_words
from werdict.model.options import Options
from werdict.model.schemas.analysis import ErrorAnalysis
from werdict.model.tally import Tally, add_tallies

_Entry = TypeVar("_Entry")


def error_analysis(tallies: Sequence[Tally], options: Options, limit: int | None) -> ErrorAnalysis:
    def listed(section: str, entries: Callable[[Tally], list[_Entry]]) -> list[_Entry] | None:
        found = [tally[section] for tally in tallies if section in tally]
        return entries(add_tallies(found))[:limit] if found else None

    words = WordTable([tally["words"] for tally in tallies])
    return {
        "unit": options.unit,
        "substitutions": words.substitutions(limit),
        "deletions": words.deletions(limit),
        "insertions": words.insertions(limit),
        "words": words.accuracies(limit),
        "never_right": words.never_right(limit),
        "kinds": words.kinds(limit) if options.unit == "word" else [],
        "kinds_note": kinds_note(options),
        "flags": flag_summaries([tally["flags"] for tally in tallies], limit),
        "keywords": listed("keywords", keyword_scores),
        "out_of_vocabulary": listed("vocabulary", unknown_words),
        "concepts": listed("concepts", concept_errors),
    }

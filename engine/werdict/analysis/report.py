"""A job's error analysis, from its parts' tallies."""

from collections.abc import Sequence

from werdict.analysis.flags import flag_summaries
from werdict.analysis.replies import ErrorAnalysis
from werdict.analysis.words import WordTable
from werdict.options import Options
from werdict.tally import Tally


def error_analysis(tallies: Sequence[Tally], options: Options, limit: int | None) -> ErrorAnalysis:
    words = WordTable([tally["words"] for tally in tallies])
    return {
        "unit": options.unit,
        "substitutions": words.substitutions(limit),
        "deletions": words.deletions(limit),
        "insertions": words.insertions(limit),
        "words": words.accuracies(limit),
        "never_right": words.never_right(limit),
        "kinds": [],
        "kinds_note": "",
        "flags": flag_summaries([tally["flags"] for tally in tallies], limit),
        "keywords": None,
        "out_of_vocabulary": None,
        "concepts": None,
    }

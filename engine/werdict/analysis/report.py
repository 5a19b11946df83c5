"""A job's error analysis, from its parts' tallies."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import cast

from werdict.analysis.hallucinations import flag_summaries
from werdict.analysis.word_classes import kinds_note
from werdict.analysis.words import WordTable
from werdict.metrics.base import Metric
from werdict.metrics.registry import load_metric
from werdict.model.metric_specs import METRICS
from werdict.model.options import Options
from werdict.model.schemas.analysis import ErrorAnalysis
from werdict.model.tally import Tally, add_tallies


def error_analysis(tallies: Sequence[Tally], options: Options, limit: int | None) -> ErrorAnalysis:
    words = WordTable([tally["words"] for tally in tallies])
    analysis: dict[str, object] = {
        "unit": options.unit,
        "substitutions": words.substitutions(limit),
        "deletions": words.deletions(limit),
        "insertions": words.insertions(limit),
        "words": words.accuracies(limit),
        "never_right": words.never_right(limit),
        "kinds": words.kinds(limit) if options.unit == "word" else [],
        "kinds_note": kinds_note(options),
        "flags": flag_summaries([tally["flags"] for tally in tallies], limit),
    }
    for spec in METRICS:
        if spec.analysis_field:
            found = [tally[spec.key] for tally in tallies if spec.key in tally]
            analysis[spec.analysis_field] = (
                _entries(load_metric(spec), found, options, limit) if found else None
            )
    return cast(ErrorAnalysis, analysis)


def _entries(metric: Metric, tallies: list[Tally], options: Options, limit: int | None) -> list[object]:
    total = add_tallies(tallies)
    return list(islice(chain(metric.entries(total), metric.absent_entries(total, options)), limit))

"""The warnings that go with a result."""

from collections.abc import Iterator

from werdict.metrics.registry import measured_metrics
from werdict.metrics.timed.lateness import lateness_warnings
from werdict.model.counts import SMALL_SAMPLE, Metrics
from werdict.model.options import Options
from werdict.model.tally import Tally


def warnings_for(metrics: Metrics, totals: Tally, options: Options) -> Iterator[str]:
    if totals["missing"]:
        yield (
            f"{totals['missing']:,} of {metrics.utterances:,} references have no hypothesis. "
            "They are scored as all deletions."
        )
    if not metrics.reference_length:
        yield "The references are empty, so the error rate is undefined."
    elif metrics.reference_length < SMALL_SAMPLE:
        yield (
            f"With fewer than {SMALL_SAMPLE} reference {options.unit}s, this sample is too small to rely on."
        )
    if totals["has_tags"]:
        yield "Tags such as <unk> or [noise] are scored like words. Set drop_tags to leave them out."
    if (places := totals["number_style_places"]) and not options.traits.reads_numbers:
        yield (
            f"In {places:,} {'place' if places == 1 else 'places'}, one side has digits where the other has "
            "number words, which counts as errors. The normalizer spoken compares numbers by their value."
        )
    if bounded := totals.get("overlap", {}).get("bounded"):
        yield (
            f"In {bounded:,} of {totals['overlap']['stretches']:,} stretches of overlapping speech, the "
            "search for the best order of the words reached its bound, so the errors may be somewhat more "
            "than the fewest."
        )
    yield from lateness_warnings(totals, options)
    for metric, section in measured_metrics(totals):
        yield from metric.warnings(section)
    is_by_word = options.unit == "word" and options.segmenter == "characters"
    if totals["has_unspaced_script"] and is_by_word and not options.traits.splits_scripts:
        yield (
            f"The {options.normalizer} normalizer splits only at spaces, so a whole phrase of a script "
            "without spaces counts as one word. Use the default normalizer, or the character unit."
        )

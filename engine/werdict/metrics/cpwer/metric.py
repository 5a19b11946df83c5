"""cpWER as a row of the table of metrics."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from werdict.alignment.speaking import UNNAMED
from werdict.alignment.token_limits import tokens_past, too_many_tokens
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.by_recording import RecordingCounts, check_speakers
from werdict.metrics.cpwer.assignment import match_speakers
from werdict.metrics.cpwer.grouping import group_by_speaker, speaker_text
from werdict.metrics.cpwer.report import COUNTS, listing_warnings, most_errors, pooled, speaker_report
from werdict.model.corpus import Corpus
from werdict.model.counts import errors_of
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.tally import Tally
from werdict.model.turns import recording_names


def _swaps_names(recording: dict[str, Any]) -> bool:
    ref, hyp = ([match[side] for match in recording["matching"]] for side in ("reference", "hypothesis"))
    return ref != hyp and set(ref) == set(hyp)


class Cpwer(Metric):
    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        check_speakers(corpus, "cpwer")
        for recording in group_by_speaker(corpus):
            for side, speakers in (("reference", recording.reference), ("hypothesis", recording.hypothesis)):
                text = " ".join(map(speaker_text, speakers.values()))
                if (tokens := tokens_past(limits.max_tokens, text, options)) is not None:
                    raise too_many_tokens(side, f"recording {recording.name!r}", tokens, limits)

    def measure(self, part: LivePart) -> Measurement:
        chosen = part.alignments.chosen
        recordings = group_by_speaker(part.corpus, None if chosen is None else chosen.tolist())
        matched = match_speakers(part, recordings)
        counts, word_errors = RecordingCounts(part.corpus), Counter[str]()
        for name, errors in zip(recording_names(part.corpus), errors_of(part.counts).tolist(), strict=True):
            word_errors[name] += errors
        for one in matched:
            # What is wrong even if speakers play no part.
            one["word_errors"] = min(word_errors[one["recording"]], sum(one["counts"][1:]))
            for match in one["matching"]:
                counts.add(
                    one["recording"], match["reference"], sum(match["counts"][1:]), sum(match["counts"][:3])
                )
        totals: Tally = {
            **{name: sum(one["counts"][place] for one in matched) for place, name in enumerate(COUNTS)},
            "word_errors": sum(one["word_errors"] for one in matched),
            "recordings": most_errors(matched),
            "without_speakers": sum(
                [*one.hypothesis] == [UNNAMED] and len(one.reference) > 1 for one in recordings
            ),
            "with_swapped_names": sum(map(_swaps_names, matched)),
        }
        return counts.measurement("cpwer", **totals)

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {"cpwer": pooled(totals)["cpwer"]}

    def details(self, totals: Tally) -> dict[str, Any]:
        return {"speakers": speaker_report(totals)}

    def warnings(self, totals: Tally) -> Iterator[str]:
        total = totals["recording_count"]
        if count := totals["without_speakers"]:
            yield (
                f"In {count:,} of {total:,} recordings the hypothesis names no speakers, "
                "so cpwer scores it as one speaker."
            )
        if count := totals["with_swapped_names"]:
            yield (
                f"In {count:,} of {total:,} recordings the best matching exchanges speakers' names. "
                "Only cpwer follows that matching: "
                "the other rates score the utterances as they were paired."
            )
        yield from listing_warnings(total)

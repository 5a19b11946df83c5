"""Google Cloud Speech-to-Text, versions 1 and 2."""

import re

from werdict.formats.pairing.likeness import letters
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import (
    Json,
    Recognition,
    from_channels,
    segment,
)
from werdict.formats.source import Source
from werdict.formats.tables.column_names import header_strength
from werdict.model.corpus import Segment

# What Google sends beside its results, and alone for a silent recording.
_BILLS = {"totalBilledTime", "total_billed_time", "totalBilledDuration", "total_billed_duration"}
# A silent result has no alternatives.
_RESULT_KEYS = {"alternatives", "resultEndOffset", "resultEndTime", "result_end_offset", "result_end_time"}


def is_billed(response: Json) -> bool:
    places = (response, response.get("metadata"))
    return any(isinstance(place, dict) and place.keys() & _BILLS for place in places)


def matches(response: Json, source: Source) -> bool:
    results = response.get("results")
    if not results:
        is_silent = is_billed(response) or (results == [] and "metadata" in response)
        return is_silent and not header_strength(list(response), source)
    if isinstance(results, dict):
        return any(
            isinstance(file, dict) and {"transcript", "inlineResult"} & file.keys()
            for file in results.values()
        )
    return isinstance(results, list) and any(
        isinstance(item, dict) and item.keys() & _RESULT_KEYS for item in results
    )


def parse(response: Json) -> Recognition:
    if isinstance(files := response.get("results"), dict) and files:
        (file,) = files.values()
        response = file.get("inlineResult", file)["transcript"]
    return _results(response)


def _in_camel_case(item: Json) -> Json:
    """Google's client libraries save its keys with underscores."""
    return {re.sub(r"_(.)", lambda found: found[1].upper(), key): value for key, value in item.items()}


def _results(response: Json) -> Recognition:
    finals: list[tuple[int, Json, Segment]] = []
    for result in map(_in_camel_case, response.get("results") or []):
        if result.get("alternatives") and result.get("isFinal", True):
            best = result["alternatives"][0]
            # Silence has no transcript. With other keys in its place, this is another service's response.
            transcript = "" if best.keys() <= {"confidence", "words"} else best["transcript"]
            end = result.get("resultEndTime", result.get("resultEndOffset"))
            # Channels count from 1, and client libraries write 0 for none.
            finals.append((result.get("channelTag") or 1, best, segment(transcript, None, None, end)))
    results: dict[int, list[Json]] = {}
    for number, best, _ in finals:
        results.setdefault(number, []).append(best)
    channels = {number: _channel(listed) for number, listed in results.items()}
    spoken = [one.segments for one in channels.values() if (one.text or "").strip()]
    if len(channels) == 1 or all(pieces and pieces[0].start is not None for pieces in spoken):
        return from_channels(channels)
    # Without timed words, the results themselves are the turns.
    if all(piece.end is not None for _, _, piece in finals):
        finals.sort(key=lambda one: one[2].end or 0.0)
    return Recognition(None, [piece for _, _, piece in finals], [str(number) for number, _, _ in finals])


def _channel(results: list[Json]) -> Recognition:
    def timed(result: Json) -> list[Segment]:
        return [
            segment(
                word["word"],
                word.get("speakerLabel") or word.get("speakerTag") or None,
                word.get("startOffset", word.get("startTime", 0 if "endOffset" in word else None)),
                word.get("endOffset", word.get("endTime")),
            )
            for word in map(_in_camel_case, result.get("words", []))
        ]

    words, last = [word for result in results[:-1] for word in timed(result)], timed(results[-1])
    # With speakers, version 1 ends with a result that repeats every word from the start.
    if (
        words
        and last
        and last[0].speaker
        and (last[0].text, last[0].start) == (words[0].text, words[0].start)
    ):
        repeats = not words[0].speaker or last[0].start is not None
        words = [] if repeats else words
        if repeats and letters(results[-1].get("transcript", "")) == letters(joined(last)):
            results = results[-1:]
    return Recognition(" ".join(result.get("transcript", "") for result in results), turns(words + last))

"""Vosk: the JSON of vosk-transcriber, and a recognizer's results, alone or one after another."""

from itertools import chain, islice

from werdict.formats.pairing.timelines import joined
from werdict.formats.readers import json_files
from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import (
    Json,
    Recognition,
    is_list_of,
    segment,
    stripped,
    timed_words,
)
from werdict.formats.readers.vendors.response import as_document
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.formats.tables.column_names import (
    HYPOTHESES,
    IDS,
    RECORDINGS,
    REFERENCES,
    SPEAKERS,
    TEXTS,
    key_of,
)
from werdict.model.corpus import Segment, Transcripts

_TELLING_KEYS = ("result", "partial", "alternatives", "monologues")
_RESULT_KEYS = {"text", "result", "partial", "partial_result", "alternatives", "spk", "spk_frames"}
_COLUMNS = {*IDS, *RECORDINGS, *SPEAKERS, *REFERENCES, *HYPOTHESES, *TEXTS}
_SAMPLE = 50


def is_vosk(source: Source) -> bool:
    results = json_files.first_records(source, _TELLING_KEYS, _SAMPLE) if source.role != "pairs" else []
    if len(results) == 1 and is_list_of(results[0].get("monologues"), "terms"):
        return True
    return any(
        "partial" in result
        or is_list_of(result.get("result"), "word")
        or is_list_of(result.get("alternatives"), "text")
        for result in results
    ) and not any(_makes_table(name, results) for name in set().union(*results) - _RESULT_KEYS)


def _makes_table(name: str, results: list[Json]) -> bool:
    """Return whether an added key is a known column, or could hold ids."""
    if (key := key_of(name)) in _COLUMNS or key.endswith(("id", "name", "key")):
        return True
    labels = {result[name] for result in results if type(result.get(name)) in (str, int)}
    return len(labels) == len(results)


def read_vosk(source: Source) -> Transcripts:
    results = [*json_files.read_values(source)]
    return as_document(source, lambda: _parse(results))


def _parse(results: list[Json]) -> Recognition:
    if results and "monologues" in results[0]:
        pieces = [turn for result in results for one in result["monologues"] for turn in _monologue(one)]
        return Recognition(joined(pieces), pieces)
    # A partial result is a guess that the next result replaces.
    finals = [(result.get("alternatives") or [result])[0] for result in results if "partial" not in result]
    runs = [best.get("result") or [{}] for best in finals]
    items = [*chain.from_iterable(runs)]
    texts, _, starts, ends = timed_words(
        [item.get("word", "") for item in items],
        [],
        [item.get("start") for item in items],
        [item.get("end") for item in items],
    )
    words = zip(texts, starts, ends, strict=True)
    pieces = [_phrase(best, [*islice(words, len(run))]) for best, run in zip(finals, runs, strict=True)]
    return Recognition(joined(stripped(pieces)), pieces)


def _phrase(result: Json, words: list[tuple[str, float | None, float | None]]) -> Segment:
    has_times = len(words) > 1 and any(start is not None for _, start, _ in words)
    timed = [word for word in words if word[0].strip()] if has_times else None
    return Segment(text(result["text"]), None, words[0][1], words[-1][2], timed)


def _monologue(monologue: Json) -> list[Segment]:
    speaker = (monologue.get("speaker") or {}).get("id")
    return turns(
        segment(term["text"], None if speaker == "unknown" else speaker, term.get("start"), term.get("end"))
        for term in monologue["terms"]
    )

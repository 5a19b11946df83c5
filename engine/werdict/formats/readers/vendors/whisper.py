"""OpenAI's API, Whisper, WhisperX and the transformers pipeline."""

import re
from typing import Any

from werdict.formats.pairing.likeness import letters
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import turns, with_word_times
from werdict.formats.readers.vendors.recognition import (
    Json,
    Recognition,
    is_list_of,
    segment,
    stripped,
)
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.formats.tables.column_names import header_strength, names_an_id
from werdict.model.corpus import Segment


def matches(response: Json, source: Source) -> bool:
    if is_list_of(response.get("segments"), "start") or is_list_of(response.get("segments"), "start_time"):
        return True
    if not isinstance(response.get("text"), str):
        is_silent = [] in (response.get("segments"), response.get("chunks"))
        return is_silent and not header_strength(list(response), source)
    if {"segments", "words", "chunks"} & response.keys():
        return True
    return names_an_id(list(response)) is None and header_strength(list(response), source) <= 1


def parse(response: Json) -> Recognition:
    if segments := response.get("segments"):
        pieces = [with_word_times(_timed(item["text"], item), _words(item)) for item in segments]
    elif chunks := response.get("chunks"):
        pieces = [segment(chunk["text"], chunk.get("speaker"), *chunk["timestamp"]) for chunk in chunks]
    else:
        pieces = turns(
            _timed(word.get("word", word.get("text")), word) for word in response.get("words") or []
        )
    pieces = stripped(pieces)
    if "text" not in response:
        return Recognition(joined(pieces), pieces)
    transcript = text(response["text"])
    # With speakers, OpenAI starts each turn of the text with its label.
    if speakers := "|".join({re.escape(piece.speaker) for piece in pieces if piece.speaker}):
        unlabelled = re.sub(rf"(?<!\S)(?:(?i:speaker)[ _])?\[?(?:{speakers})\]?:(?!\S)", "", transcript)
        transcript = unlabelled if letters(transcript) != letters(joined(pieces)) else transcript
    return Recognition(transcript, pieces)


def _words(item: Json) -> list[Segment]:
    listed = item.get("words")
    words = (
        [(one.get("word", one.get("text")), one) for one in listed if isinstance(one, dict)]
        if isinstance(listed, list)
        else []
    )
    return [_timed(word, one) for word, one in words if isinstance(word, str)]


def _timed(words: Any, item: Json) -> Segment:
    speaker = item.get("speaker")
    return segment(
        words,
        speaker["id"] if isinstance(speaker, dict) else speaker,
        item.get("start", item.get("start_time")),
        item.get("end", item.get("end_time")),
    )

"""OpenAI's API, Whisper, WhisperX and the transformers pipeline."""

from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, is_list_of, segment, stripped
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.formats.tables.column_names import header_strength, names_an_id


def matches(response: Json, source: Source) -> bool:
    if is_list_of(response.get("segments"), "start"):
        return True
    if not isinstance(response.get("text"), str):
        return False
    if {"segments", "words", "chunks"} & response.keys():
        return True
    return names_an_id(list(response)) is None and header_strength(list(response), source) <= 1


def parse(response: Json) -> Recognition:
    if segments := response.get("segments"):
        pieces = [
            segment(item["text"], item.get("speaker"), item.get("start"), item.get("end"))
            for item in segments
        ]
    elif chunks := response.get("chunks"):
        pieces = [segment(chunk["text"], chunk.get("speaker"), *chunk["timestamp"]) for chunk in chunks]
    else:
        pieces = turns(
            segment(
                word.get("word", word.get("text")), word.get("speaker"), word.get("start"), word.get("end")
            )
            for word in response.get("words") or []
        )
    pieces = stripped(pieces)
    return text(response.get("text", joined(pieces))), pieces

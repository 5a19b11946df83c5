"""whisper.cpp."""

from werdict.formats.readers.vendors.recognition import Json, Recognition, is_list_of, segment
from werdict.formats.source import Source


def matches(response: Json, _: Source) -> bool:
    return response.get("transcription") == [] or is_list_of(response.get("transcription"), "offsets")


def parse(response: Json) -> Recognition:
    pieces = [
        segment(item["text"], item.get("speaker"), item["offsets"]["from"], item["offsets"]["to"], 1000)
        for item in response["transcription"]
    ]
    return Recognition("".join(piece.text for piece in pieces), pieces)

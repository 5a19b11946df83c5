"""whisper.cpp."""

from werdict.formats.id_detection import is_spaced
from werdict.formats.pairing.likeness import letters
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.vendors.recognition import Json, Recognition, is_list_of, segment
from werdict.formats.source import Source


def matches(response: Json, _: Source) -> bool:
    return response.get("transcription") == [] or is_list_of(response.get("transcription"), "offsets")


def parse(response: Json) -> Recognition:
    pieces = [
        segment(item["text"], item.get("speaker"), item["offsets"]["from"], item["offsets"]["to"], 1000)
        for item in response["transcription"]
    ]
    text = "".join(piece.text for piece in pieces)
    # A piece without a leading space goes on with a word, unless a tool has trimmed them all.
    is_trimmed = all(piece.text == piece.text.strip() for piece in pieces)
    return Recognition(joined(pieces) if is_trimmed and is_spaced(letters(text)) else text, pieces)

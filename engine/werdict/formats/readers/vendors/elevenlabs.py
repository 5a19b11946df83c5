"""ElevenLabs Scribe."""

from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, is_list_of, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    is_single = isinstance(response.get("text"), str) and is_list_of(response.get("words"), "type")
    return is_single or is_list_of(response.get("transcripts"), "words")


def parse(response: Json) -> Recognition:
    if "transcripts" not in response:
        return _channel(response)
    listed = enumerate(response["transcripts"])
    return from_channels({one.get("channel_index", number): _channel(one) for number, one in listed})


def _channel(response: Json) -> Recognition:
    words: list[Segment] = []
    for word in response["words"]:
        if word.get("type") in ("spacing", "audio_event"):
            # A sound such as (laughter) parts two words as a space does.
            words.append(Segment(" ", words[-1].speaker if words else None))
        else:
            words.append(segment(word["text"], word.get("speaker_id"), word.get("start"), word.get("end")))
    is_spaced = any(word.get("type") == "spacing" for word in response["words"])
    pieces = [
        turn._replace(text=" ".join(turn.text.split())) for turn in turns(words, "" if is_spaced else " ")
    ]
    has_events = any(word.get("type") == "audio_event" for word in response["words"])
    return Recognition(joined(pieces) if has_events else text(response["text"]), pieces)

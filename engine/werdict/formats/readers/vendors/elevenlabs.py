"""ElevenLabs Scribe."""

from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import single_spaced, turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, is_list_of, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    is_single = isinstance(response.get("text"), str) and is_list_of(response.get("words"), "type")
    segments = response.get("segments")
    is_segmented = is_list_of(segments, "words") and is_list_of(response["segments"][0]["words"], "type")
    return is_single or is_segmented or is_list_of(response.get("transcripts"), "words")


def parse(response: Json) -> Recognition:
    if "text" not in response and "segments" in response:
        space = {"type": "spacing"}
        words = [word for one in response["segments"] for word in (*one["words"], space)]
        is_spaced = sum(word.get("type") == "spacing" for word in words) > len(response["segments"])
        return _channel({"words": [word for word in words if is_spaced or word is not space]})
    if not response.get("transcripts"):
        return _channel(response)
    listed = enumerate(response["transcripts"])
    return from_channels(
        {one.get("channel_index", one.get("channelIndex", number)): _channel(one) for number, one in listed}
    )


def _channel(response: Json) -> Recognition:
    words: list[Segment] = []
    for word in response["words"]:
        if word.get("type") in ("spacing", "audio_event"):
            # A sound such as (laughter) parts two words as a space does.
            words.append(Segment(" ", words[-1].speaker if words else None))
        else:
            # The JavaScript SDK renames the keys.
            speaker = word.get("speaker_id", word.get("speakerId"))
            words.append(segment(word["text"], speaker, word.get("start"), word.get("end")))
    is_spaced = any(word.get("type") == "spacing" for word in response["words"])
    pieces = [turn._replace(text=single_spaced(turn.text)) for turn in turns(words, "" if is_spaced else " ")]
    has_events = any(word.get("type") == "audio_event" for word in response["words"])
    return Recognition(
        joined(pieces) if has_events or "text" not in response else text(response["text"]), pieces
    )

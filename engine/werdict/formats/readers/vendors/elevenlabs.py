"""ElevenLabs Scribe."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.channels import merge_channels
from werdict.formats.readers.vendors.recognition import Json, Recognition, is_list_of, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text


def matches(response: Json, _: Source) -> bool:
    is_single = isinstance(response.get("text"), str) and is_list_of(response.get("words"), "type")
    return is_single or is_list_of(response.get("transcripts"), "words")


def parse(response: Json) -> Recognition:
    return merge_channels([_channel(channel) for channel in response.get("transcripts") or [response]])


def _channel(response: Json) -> Recognition:
    words = [
        segment(word["text"], word.get("speaker_id"), word.get("start"), word.get("end"))
        if word.get("type") != "spacing"
        else segment(word["text"], word.get("speaker_id"), None, None)
        for word in response["words"]
    ]
    return text(response["text"]), turns(words, separator="")

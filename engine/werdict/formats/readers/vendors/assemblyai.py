"""AssemblyAI."""

from werdict.formats.readers.documents import turns, with_word_times
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    is_job = bool({"audio_url", "acoustic_model", "audio_duration"} & response.keys())
    is_silent = response.get("text", "") is None and response.get("status") == "completed"
    return is_job and (is_silent or isinstance(response.get("text"), str))


def parse(response: Json) -> Recognition:
    transcript, utterances = text(response["text"] or ""), response.get("utterances")
    channels: dict[str | None, list[Segment]] = {}
    for item in utterances or response.get("words") or []:
        piece = segment(item["text"], item.get("speaker"), item["start"], item["end"], 1000)
        words = [
            segment(one["text"], None, one.get("start"), one.get("end"), 1000)
            for one in item.get("words") or []
        ]
        channels.setdefault(item.get("channel"), []).append(with_word_times(piece, words))
    each = {
        name: Recognition(None, pieces if utterances else turns(pieces)) for name, pieces in channels.items()
    }
    return each[None]._replace(text=transcript) if None in each else from_channels(each, transcript)

"""AssemblyAI."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, segment
from werdict.formats.source import Source
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    is_job = bool({"audio_url", "acoustic_model", "audio_duration"} & response.keys())
    return is_job and isinstance(response.get("text"), str)


def parse(response: Json) -> Recognition:
    def timed(items: list[Json]) -> list[Segment]:
        return [
            segment(item["text"], item.get("speaker"), item["start"], item["end"], 1000) for item in items
        ]

    return response["text"], timed(response.get("utterances") or []) or turns(
        timed(response.get("words") or [])
    )

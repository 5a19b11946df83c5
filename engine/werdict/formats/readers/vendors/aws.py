"""AWS Transcribe."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, segment
from werdict.formats.source import Source
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    return isinstance(results := response.get("results"), dict) and "transcripts" in results


def parse(response: Json) -> Recognition:
    results = response["results"]
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", [])
        for item in segment.get("items", [])
    }
    words: list[Segment] = []
    for item in results.get("items", []):
        content, start = item["alternatives"][0]["content"], item.get("start_time")
        if item["type"] != "punctuation":
            speaker = item.get("speaker_label") or speakers.get(start) or item.get("channel_label")
            words.append(segment(content, speaker, start, item.get("end_time")))
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
    return " ".join(item["transcript"] for item in results["transcripts"]), turns(words)

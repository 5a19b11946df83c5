"""AWS Transcribe."""

from werdict.formats.pairing.timelines import in_time_order
from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, from_channels, is_list_of, segment
from werdict.formats.source import Source
from werdict.model.corpus import Segment


def matches(response: Json, _: Source) -> bool:
    is_plain = isinstance(results := response.get("results"), dict) and "transcripts" in results
    return is_plain or is_list_of(response.get("Transcript"), "BeginOffsetMillis")


def parse(response: Json) -> Recognition:
    if "results" not in response:
        return _call_analytics(response["Transcript"])
    results = response["results"]
    transcript = " ".join(item["transcript"] for item in results["transcripts"])
    labels = results.get("speaker_labels") or []
    speakers = {
        item["start_time"]: item["speaker_label"]
        for channel in (labels if isinstance(labels, list) else [labels])
        for turn in channel.get("segments") or []
        for item in turn.get("items", [])
    }
    listed = (results.get("channel_labels") or {}).get("channels") or []
    channels = {channel["channel_label"]: channel.get("items") or [] for channel in listed}
    if not any(channels.values()):
        channel = None
        for item in results.get("items", []):
            channel = item.get("channel_label", channel)
            channels.setdefault(channel, []).append(item)
    each = {name: Recognition(None, _turns(items, speakers)) for name, items in channels.items()}
    if None in each:
        return Recognition(transcript, _turns(results["items"], speakers))
    return from_channels(each, transcript)


def _call_analytics(spoken: list[Json]) -> Recognition:
    pieces = [
        segment(
            one["Content"],
            one.get("ParticipantRole", one.get("ParticipantId")),
            one["BeginOffsetMillis"],
            one["EndOffsetMillis"],
            1000,
        )
        for one in spoken
    ]
    return Recognition(None, in_time_order(pieces))


def _turns(items: list[Json], speakers: dict[str, str]) -> list[Segment]:
    words: list[Segment] = []
    for item in items:
        content, start = item["alternatives"][0]["content"], item.get("start_time")
        if item["type"] != "punctuation":
            speaker = item.get("speaker_label") or speakers.get(item.get("start_time", ""))
            words.append(segment(content, speaker, start, item.get("end_time")))
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
    return turns(words)

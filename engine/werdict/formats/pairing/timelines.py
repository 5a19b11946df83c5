"""Sides that are laid out in time: an STM's segments and a CTM's words.

Both are held as ordinary Transcripts, so that they can be stored and paired again:
turns have one row a segment, with `starts` and no `segments`; words have `segments` and a `channel`.
"""

from collections import Counter
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from werdict.model.corpus import Entity, Scalar, Segment, Transcripts

IGNORE = "IGNORE_TIME_SEGMENT_IN_SCORING"
# The words of each recording and channel.
Channels = dict[tuple[str, str], list[Segment]]
# A start and an end, in seconds.
Span = tuple[float, float]


class Turn(NamedTuple):
    recording: str
    channel: str | None
    segment: Segment
    label: Scalar = None

    @property
    def ignored(self) -> bool:
        # NIST's own files also have it without the underscores.
        return IGNORE.replace("_", "") in self.segment.text.upper().replace("_", "")


class Timeline(NamedTuple):
    """The turns of one file, before those of a side's files are numbered together."""

    turns: list[Turn]
    markup: bool = False


def has_turns(side: Transcripts) -> bool:
    return side.starts is not None and side.recordings is not None and side.segments is None


def has_words(side: Transcripts) -> bool:
    return side.segments is not None and side.recordings is not None and "channel" in side.metadata


def midpoint(segment: Segment) -> float:
    start = segment.start or 0.0
    # Rounding restores the duration as a CTM wrote it, so that the sum is sclite's to the last bit.
    return start + round((segment.end or 0.0) - start, 9) / 2


def in_time_order(segments: list[Segment]) -> list[Segment]:
    start = attrgetter("start")
    return segments if None in map(start, segments) else sorted(segments, key=start)


def joined(segments: list[Segment]) -> str:
    return " ".join([segment.text for segment in segments if segment.text])


def by_channel(turns: list[Turn]) -> dict[tuple[str, str | None], list[Turn]]:
    """Return each channel's turns, in time order if all have times."""
    channels: dict[tuple[str, str | None], list[Turn]] = {}
    for turn in turns:
        channels.setdefault((turn.recording, turn.channel), []).append(turn)
    for channel in channels.values():
        if all(turn.segment.start is not None for turn in channel):
            channel.sort(key=lambda turn: turn.segment.start or 0.0)
    return channels


def from_turns(turns: list[Turn], markup: bool) -> Transcripts:
    """Return a side with an utterance for each scored turn, under sclite's ids such as `speaker-000`."""
    ordered = [turn for channel in by_channel(turns).values() for turn in channel]
    scored = [turn for turn in ordered if not turn.ignored]
    spoken: Counter[str] = Counter()
    ids = []
    for turn in scored:
        name = turn.segment.speaker or turn.recording
        ids.append(f"{name}-{spoken[name]:03}")
        spoken[name] += 1
    columns: dict[str, list[Scalar]] = {
        "channel": [turn.channel for turn in scored],
        "label": [turn.label for turn in scored],
    }
    return Transcripts(
        [turn.segment.text for turn in scored],
        ids,
        speakers=[turn.segment.speaker for turn in scored],
        recordings=[turn.recording for turn in scored],
        starts=[turn.segment.start for turn in scored],
        ends=[turn.segment.end for turn in scored],
        unscored=set_aside([turn for turn in ordered if turn.ignored], len(scored)),
        metadata={name: values for name, values in columns.items() if any(values)},
        markup=markup,
    )


def scored_turns(side: Transcripts) -> list[Turn]:
    """Return a turn for each row of a side."""
    absent = [None] * len(side)
    segments = map(Segment, side.texts, side.speakers or absent, side.starts or absent, side.ends or absent)
    places = zip(side.recordings or absent, side.metadata.get("channel", absent), segments, strict=True)
    return [Turn(str(name), str(channel) if channel else None, segment) for name, channel, segment in places]


def from_words(channels: Channels, markup: bool) -> Transcripts:
    """Return a side with an utterance for each channel, named as its recording if none has two."""
    recordings = [recording for recording, _ in channels]
    words = [in_time_order(channel) for channel in channels.values()]
    return Transcripts(
        [joined(channel) for channel in words],
        recordings if len(set(recordings)) == len(recordings) else ["-".join(place) for place in channels],
        recordings=[*recordings],
        segments=[*words],
        metadata={"channel": [channel for _, channel in channels]},
        markup=markup,
    )


def words_of(side: Transcripts) -> Channels:
    """Return all of a side's words, including those that an earlier pairing set aside."""
    channels: Channels = {}
    for name, channel, words in zip(
        side.recordings or [], side.metadata["channel"], side.segments or [], strict=True
    ):
        channels.setdefault((str(name), str(channel)), []).extend(words or [])
    for turn in unscored_turns(side):
        channels.setdefault((turn.recording, str(turn.channel)), []).append(turn.segment)
    return channels


def set_aside(turns: list[Turn], rows: int) -> list[list[Segment] | None] | None:
    """Return the `unscored` column. Its turns belong to no row, so the first holds them all."""
    if not turns or not rows:
        return None
    kept = [
        turn.segment._replace(
            speaker="\n".join([turn.recording, turn.channel or "", turn.segment.speaker or ""])
        )
        for turn in turns
    ]
    return [kept, *[None] * (rows - 1)]


def unscored_turns(side: Transcripts) -> list[Turn]:
    turns = []
    for segments in filter(None, side.unscored or []):
        for segment in segments:
            recording, channel, speaker = str(segment.speaker).split("\n", 2)
            turns.append(Turn(recording, channel or None, segment._replace(speaker=speaker or None)))
    return turns


def by_recording(side: Transcripts) -> Transcripts:
    """Return a side with an utterance for each recording, from one of turns or words."""
    if has_words(side):
        pieces = [(recording, words) for (recording, _), words in words_of(side).items()]
    else:
        pieces = [(turn.recording, [turn.segment]) for turn in scored_turns(side)]
    recordings: dict[str, list[Segment]] = {}
    for recording, segments in pieces:
        recordings.setdefault(recording, []).extend(segments)
    ordered = [in_time_order(segments) for segments in recordings.values()]
    return Transcripts(
        [joined(segments) for segments in ordered],
        [*recordings],
        recordings=[*recordings],
        segments=[*ordered],
        unscored=None if has_words(side) else set_aside(unscored_turns(side), len(recordings)),
        markup=side.markup,
        entities=_joined_entities(side.entities, pieces, ordered) if side.entities else None,
    )


def _joined_entities(
    entities: list[list[Entity] | None],
    turns: list[tuple[str, list[Segment]]],
    recordings: list[list[Segment]],
) -> list[list[Entity] | None]:
    """Return the turns' entities as spans of their recordings' texts."""
    # Two turns may be equal, so each is known by its identity.
    own = {id(segments[0]): spans or [] for (_, segments), spans in zip(turns, entities, strict=True)}
    joined_spans: list[list[Entity] | None] = []
    for segments in recordings:
        starts = accumulate((len(segment.text) + bool(segment.text) for segment in segments), initial=0)
        spans = [
            Entity(label, offset + start, offset + end)
            for segment, offset in zip(segments, starts, strict=False)
            for label, start, end in own[id(segment)]
        ]
        joined_spans.append(spans or None)
    return joined_spans


def shared_seconds(first: list[Span], second: list[Span]) -> float:
    """Return for how long a span of the first list and one of the second go on together."""
    return covered_seconds(first) + covered_seconds(second) - covered_seconds(first + second)


def covered_seconds(spans: list[Span]) -> float:
    total, reached = 0.0, float("-inf")
    for start, end in sorted(spans):
        total += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return total

"""Channels that a vendor transcribed apart: either speakers, or the same sound twice."""

import re

from werdict.errors import first_few
from werdict.formats.pairing.likeness import letters, likeness
from werdict.formats.pairing.timelines import Span, covered_seconds, in_time_order, joined, shared_seconds
from werdict.formats.readers.vendors.recognition import Recognition, stripped
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment

# Two recognitions of one sound are more alike than this, and two people's speech is far less.
_SAME_SOUND = 0.6
# Two people may both say "hello", but not this many letters alike.
_UNMISTAKABLE_LETTERS = 30
# Each channel is compared with those before it. No vendor transcribes more.
_MOST_CHANNELS = 32


def merge_channels(recognition: Recognition, source: Source) -> tuple[str, list[Segment]]:
    """Return the text and segments of the stated channel, or else of each distinct channel as a speaker."""
    text, segments, names = recognition
    channels: dict[str, list[Segment]] = {name: [] for name in sorted(set(names), key=lambda n: (len(n), n))}
    for name, piece in zip(names, segments, strict=False):
        channels[name].append(piece)
    source.has_channels = bool(channels)
    if len(channels) > _MOST_CHANNELS:
        detail = f"The response has more than {_MOST_CHANNELS} channels."
        raise source.fault("malformed_file", detail, "Upload the response as the service returned it.")
    kept = _distinct(channels, source) if source.settings.channel is None else _stated(channels, source)
    if len(kept) > 1:
        # Some services give all of one channel's text, and then the next's.
        if text and letters(text) == letters(" ".join(map(joined, channels.values()))):
            text = None
        segments = [
            _as_speaker(piece, name) for name, piece in zip(names, segments, strict=True) if name in kept
        ]
    elif kept:
        segments = channels[kept[0]]
    segments = in_time_order(stripped(segments)) if channels else stripped(segments)
    return (joined(segments) if text is None or len(kept) < len(channels) else text), segments


def _as_speaker(piece: Segment, channel: str) -> Segment:
    speaker = "" if piece.speaker in (None, channel) else piece.speaker
    return piece._replace(speaker=f"channel {channel} {speaker}".rstrip())


def _stated(channels: dict[str, list[Segment]], source: Source) -> list[str]:
    def key(name: object) -> str:
        return re.sub(r"^(?:channel|ch)[ _]?(?=\d)", "", str(name).strip().lower())

    found = [name for name in channels if key(name) == key(source.settings.channel)]
    if channels and not found:
        detail = (
            f"The response has no channel {quoted(str(source.settings.channel))}. "
            f"Its channels are {first_few(channels, len(channels))}."
        )
        raise source.fault("unknown_channel", detail, "Name one of them in `channel`, or leave it out.")
    return found


def _distinct(channels: dict[str, list[Segment]], source: Source) -> list[str]:
    kept: list[str] = []
    for name, pieces in channels.items():
        if original := next((other for other in kept if _is_same_sound(channels[other], pieces)), None):
            source.warnings.append(
                f"The channels {quoted(original)} and {quoted(name)} of a response hold the same sound, "
                "so only the first is scored. Set `channel` to choose."
            )
        else:
            kept.append(name)
    return kept


def _is_same_sound(first: list[Segment], second: list[Segment]) -> bool:
    """Whether the words are alike and were said at the same time, which a read-back is not."""
    texts = letters(joined(first)), letters(joined(second))
    if not all(texts) or likeness(*texts) < _SAME_SOUND:
        return False
    is_long = min(map(len, texts)) >= _UNMISTAKABLE_LETTERS
    spans = _spans(first, is_long), _spans(second, is_long)
    if not all(spans):
        return is_long or texts[0] == texts[1]
    return 2 * shared_seconds(*spans) >= min(map(covered_seconds, spans))


def _spans(pieces: list[Segment], is_long: bool) -> list[Span]:
    """Return when a channel speaks. Where only a phrase's end is known, take the moments around it."""
    slack = 1.0 if is_long else 0.25
    return [
        (one.start, one.end)
        if one.start is not None and one.start < one.end
        else (one.end - slack, one.end + slack)
        for one in pieces
        if one.end is not None and one.text.strip()
    ]

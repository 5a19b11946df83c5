"""Channels that a vendor transcribed apart."""

from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.formats.readers.vendors.recognition import Recognition, letters, stripped
from werdict.model.corpus import Segment

# Two people may both say "hello", but not this many words alike.
_UNMISTAKABLE_WORDS = 8


def merge_channels(recognitions: list[Recognition]) -> Recognition:
    if len(recognitions) == 1:
        return recognitions[0]
    return interleave(
        [
            (number, piece)
            for number, (transcript, segments) in enumerate(recognitions)
            for piece in segments or [Segment(transcript)]
        ]
    )


def interleave(pieces: list[tuple[int, Segment]]) -> Recognition:
    """Channels that were transcribed apart become speakers. Their turns go by time, or else as listed."""
    channels: dict[int, list[Segment]] = {}
    for number, piece in pieces:
        channels.setdefault(number, []).append(piece)
    # Mono sound in a stereo file is transcribed twice, and was said once.
    distinct: dict[object, int] = {}
    for number, spoken in channels.items():
        transcript = joined(spoken)
        is_short = len(transcript.split()) < _UNMISTAKABLE_WORDS
        distinct.setdefault((letters(transcript), is_short and (spoken[0].start, spoken[-1].end)), number)
    kept = set(distinct.values())
    named = [
        piece._replace(speaker=f"channel {number} {piece.speaker or ''}".rstrip())
        for number, piece in pieces
        if number in kept
    ]
    ordered = in_time_order(stripped(named))
    return joined(ordered), ordered

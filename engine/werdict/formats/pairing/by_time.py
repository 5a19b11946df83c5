"""Giving a CTM's words to an STM's segments."""

from array import array

from werdict.formats.pairing import timelines
from werdict.formats.pairing.ids import Fold
from werdict.model.corpus import Corpus, Segment, Transcripts

# NIST's data numbers the channels in some files and letters them in others.
_CHANNEL_LETTERS = {"1": "a", "2": "b"}


def share_words(
    reference: Transcripts, hypothesis: Transcripts, fold_case: Fold | None
) -> tuple[Corpus, list[str]]:
    """Pair an STM with a CTM by sclite's rule. Also return the CTM's channels that the STM lacks."""

    def key(recording: str, channel: str | None) -> tuple[str, str]:
        name = str(channel).lower()
        return fold_case(recording) if fold_case else recording, _CHANNEL_LETTERS.get(name, name)

    spoken: timelines.Channels = {}
    names = {}
    for place, words in timelines.words_of(hypothesis).items():
        spoken.setdefault(key(*place), []).extend(words)
        names[key(*place)] = " ".join(place)

    turns = timelines.scored_turns(reference) + timelines.unscored_turns(reference)
    channels: dict[tuple[str, str], list[int]] = {}
    for row, turn in enumerate(turns):
        channels.setdefault(key(turn.recording, turn.channel), []).append(row)

    shares: list[list[Segment] | None] = [None] * len(turns)
    for place, rows in channels.items():
        if place in spoken:
            rows.sort(key=lambda row: turns[row].segment.start or 0.0)
            ends = [turns[row].segment.end or 0.0 for row in rows]
            for row, share in zip(rows, _cut(timelines.in_time_order(spoken[place]), ends), strict=True):
                shares[row] = share

    size = len(reference)
    ignored = [
        turn._replace(segment=word)
        for turn, share in zip(turns[size:], shares[size:], strict=True)
        for word in share or []
    ]
    paired = Transcripts(
        [timelines.joined(share or []) for share in shares[:size]],
        reference.ids,
        recordings=reference.recordings,
        segments=shares[:size],
        unscored=timelines.set_aside(ignored, size),
        metadata={"channel": reference.metadata["channel"]},
        markup=hypothesis.markup,
    )
    missing = [share is None for share in shares[:size]]
    extra = [name for place, name in names.items() if place not in channels]
    return Corpus(reference, paired, missing if any(missing) else None), extra


def _cut(words: list[Segment], ends: list[float]) -> list[list[Segment]]:
    """Give each segment the next words whose midpoints come before its end. The last takes the rest."""
    shares: list[list[Segment]] = [[] for _ in ends]
    # sclite holds the ends in single precision, which decides a midpoint that is written to fall on one.
    ends = array("f", ends).tolist()
    current, last = 0, len(ends) - 1
    for word in words:
        middle = timelines.midpoint(word)
        while current < last and middle >= ends[current]:
            current += 1
        shares[current].append(word)
    return shares

"""Giving timed words to a reference's segments, and leaving out what its ignored segments cover."""

import math
from array import array
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from werdict.corpus import Corpus, Segment, Transcripts
from werdict.errors import InputError
from werdict.pairing import timelines
from werdict.pairing.ids import Fold
from werdict.pairing.timelines import Turn

# NIST's data numbers the channels in some files and letters them in others.
_CHANNEL_LETTERS = {"1": "a", "2": "b"}


def share_words(
    reference: Transcripts, hypothesis: Transcripts, fold_case: Fold | None
) -> tuple[Corpus, list[str]]:
    """sclite's rule for an STM against a CTM. Also returns the hypothesis's channels that the STM lacks."""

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
    """Each segment takes the next words whose midpoints come before its end; the last takes the rest."""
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


def drop_ignored(corpus: Corpus, ignored: list[Turn]) -> Corpus:
    """Where whole recordings are scored, leave out the hypothesis's pieces that lie in ignored stretches."""
    stretches: dict[str | None, list[Segment]] = {}
    for turn in ignored:
        stretches.setdefault(turn.recording, []).append(turn.segment)
    hypothesis = corpus.hypothesis
    texts, segments = list(hypothesis.texts), list(hypothesis.segments or [None] * len(corpus))
    aside = []
    for row, recording in enumerate(corpus.reference.recordings or []):
        if recording is None or recording not in stretches or not texts[row]:
            continue
        pieces = segments[row]
        if not pieces or any(piece.start is None or piece.end is None for piece in pieces):
            raise InputError(
                "ignored_segments_need_times",
                f"The reference ignores stretches of {recording!r}, but the hypothesis has no times.",
                f"Give the hypothesis as a CTM, or remove the {timelines.IGNORE} lines to score all of it.",
                field="hypothesis",
            )
        # One channel may be ignored while another speaks, and that speech is still scored.
        spoken = [turn for turn in (corpus.reference.segments or [])[row] or [] if turn.text]
        covered = zip(_covered(pieces, stretches[recording]), _covered(pieces, spoken), strict=True)
        inside = [is_ignored and not is_spoken for is_ignored, is_spoken in covered]
        if any(inside):
            kept = [piece for piece, hidden in zip(pieces, inside, strict=True) if not hidden]
            aside += [
                Turn(recording, None, piece) for piece, hidden in zip(pieces, inside, strict=True) if hidden
            ]
            texts[row], segments[row] = timelines.joined(kept), kept
    if not aside:
        return corpus
    unscored = timelines.set_aside(aside, len(corpus))
    return replace(corpus, hypothesis=replace(hypothesis, texts=texts, segments=segments, unscored=unscored))


def restore_ignored(side: Transcripts) -> Transcripts:
    """Undo `drop_ignored`."""
    aside: dict[str | None, list[Segment]] = {}
    for turn in timelines.unscored_turns(side):
        aside.setdefault(turn.recording, []).append(turn.segment)
    texts, segments = list(side.texts), list(side.segments or [])
    for row, recording in enumerate(side.ids or []):
        if recording in aside:
            pieces = timelines.in_time_order([*(segments[row] or []), *aside[recording]])
            texts[row], segments[row] = timelines.joined(pieces), pieces
    return replace(side, texts=texts, segments=segments, unscored=None)


def _covered(pieces: list[Segment], stretches: list[Segment]) -> list[bool]:
    """Whether each piece's midpoint lies in any of the stretches."""
    ordered = sorted((stretch.start or 0.0, stretch.end or 0.0) for stretch in stretches)
    starts = [start for start, _ in ordered]
    reach = [-math.inf, *accumulate((end for _, end in ordered), max)]
    return [middle < reach[bisect_right(starts, middle)] for middle in map(timelines.midpoint, pieces)]

"""An STM's ignored segments, where whole recordings are scored."""

from bisect import bisect_right
from dataclasses import replace
from functools import partial
from itertools import pairwise

from werdict.errors import InputError
from werdict.formats.pairing import timelines
from werdict.formats.pairing.timelines import Turn
from werdict.model.corpus import Corpus, Segment, Transcripts

# Two transcribers' boundaries differ by up to this many seconds.
_SLACK = 1.0


def leave_out(corpus: Corpus) -> Corpus:
    """Set aside the hypothesis's pieces whose midpoints lie in an ignored stretch."""
    reference, hypothesis = corpus.reference, corpus.hypothesis
    ignored = _by_recording(reference)
    texts, segments = list(hypothesis.texts), list(hypothesis.segments or [None] * len(corpus))
    aside = []
    for row, (recording, turns) in enumerate(zip(reference.ids or [], reference.segments or [], strict=True)):
        if recording not in ignored or not texts[row]:
            continue
        edges = _edges(ignored[recording], [turn for turn in turns or [] if turn.text])
        kept = []
        for piece in segments[row] or [Segment(texts[row])]:
            if _is_inside(piece, edges, recording):
                aside.append(Turn(recording, None, piece))
            else:
                kept.append(piece)
        texts[row], segments[row] = timelines.joined(kept), kept
    unscored = timelines.set_aside(aside, len(corpus))
    return replace(corpus, hypothesis=replace(hypothesis, texts=texts, segments=segments, unscored=unscored))


def restore(side: Transcripts) -> Transcripts:
    """Undo `leave_out`."""
    aside = _by_recording(side)
    texts, segments = list(side.texts), list(side.segments or [None] * len(side))
    for row, recording in enumerate(side.ids or []):
        if recording in aside:
            pieces = timelines.in_time_order([*(segments[row] or []), *aside[recording]])
            texts[row], segments[row] = timelines.joined(pieces), pieces
    return replace(side, texts=texts, segments=segments, unscored=None)


def _by_recording(side: Transcripts) -> dict[str, list[Segment]]:
    recordings: dict[str, list[Segment]] = {}
    for turn in timelines.unscored_turns(side):
        recordings.setdefault(turn.recording, []).append(turn.segment)
    return recordings


def _edges(ignored: list[Segment], spoken: list[Segment]) -> list[float]:
    """Return the times at which ignoring starts and stops. Speech on another channel is still scored."""
    changes = sorted(
        (time or 0.0, step, kind)
        for kind, segments in enumerate((ignored, spoken))
        for segment in segments
        for time, step in ((segment.start, 1), (segment.end, -1))
    )
    edges: list[float] = []
    open_segments = [0, 0]
    for (time, step, kind), (following, _, _) in pairwise([*changes, (float("inf"), 0, 0)]):
        open_segments[kind] += step
        if following > time and (open_segments[0] > 0 and not open_segments[1]) != len(edges) % 2:
            edges.append(time)
    return edges


def _is_inside(piece: Segment, edges: list[float], recording: str) -> bool:
    """Whether a piece lies in an ignored stretch. Raise InputError if its times cannot tell."""
    edges_before = partial(bisect_right, edges)
    if piece.start is None or piece.end is None:
        problem = "has no times"
    elif " " in piece.text and edges_before(piece.start + _SLACK) < edges_before(piece.end - _SLACK):
        problem = f"has a turn from {piece.start:g} to {piece.end:g} seconds that lies only partly in one"
    else:
        return edges_before(timelines.midpoint(piece)) % 2 == 1
    raise InputError(
        "ignored_segments_need_times",
        f"The reference ignores stretches of {recording[:80]!r}, but the hypothesis {problem}.",
        f"Give the hypothesis as a CTM, or remove the {timelines.IGNORE} lines to score all of it.",
        field="hypothesis",
    )

"""Who speaks when in a row, and where a reference's speakers talk at once."""

from collections.abc import Iterator, Sequence
from math import inf

from werdict.model.corpus import Corpus, Segment, Transcripts

# Seconds. A start plus a duration can miss the next start by a rounding error, which is no overlap.
TOLERANCE = 1e-6
# The recording of all the utterances that name none.
WHOLE_JOB = "(all)"


def row_turns(side: Transcripts, row: int, text: str | None = None) -> list[Segment]:
    """Return a row's segments that have text, or else the row itself. `text` stands in for the row's own."""
    speaker = side.speakers[row] if side.speakers else None
    if segments := side.segments and side.segments[row]:
        turns = [turn for turn in segments if turn.text and not turn.text.isspace()]
        if speaker and not any(turn.speaker for turn in turns):
            return [turn._replace(speaker=speaker) for turn in turns]
        return turns
    text = side.texts[row] if text is None else text
    if not text or text.isspace():
        return []
    start, end = (column[row] if column else None for column in (side.starts, side.ends))
    return [Segment(text, speaker, start, end)]


def recording_names(corpus: Corpus) -> list[str]:
    """Return each row's recording. A row that holds its own turns is a recording, unless it names one."""
    reference = corpus.reference
    names = reference.recordings or corpus.hypothesis.recordings or [None] * len(corpus)
    rows = zip(names, reference.ids_or_positions(), reference.segments or [None] * len(corpus), strict=True)
    return [name or (utterance if turns else WHOLE_JOB) for name, utterance, turns in rows]


def turns_name_speakers(side: Transcripts) -> bool:
    return any(turn.speaker for turns in side.segments or () for turn in turns or ())


def turns_have_times(side: Transcripts) -> bool:
    return any(turn.start is not None for turns in side.segments or () for turn in turns or ())


def _runs(turns: Sequence[Segment]) -> Iterator[list[int]]:
    """Yield each run of turns that is joined by overlap, if two speakers overlap within it."""
    timed = [(turn.start, place) for place, turn in enumerate(turns) if turn.start is not None]
    run: list[int] = []
    reached, leader, is_shared = -inf, None, False
    for start, place in sorted(timed):
        turn = turns[place]
        if start >= reached - TOLERANCE:
            if is_shared:
                yield run
            run, is_shared = [], False
        else:
            is_shared = is_shared or turn.speaker != leader
        run.append(place)
        if turn.end is not None and turn.end > reached:
            reached, leader = turn.end, turn.speaker
    if is_shared:
        yield run


def overlapping_rows(reference: Transcripts, rows: range) -> dict[int, list[Segment]]:
    """Return the turns of each row within which speakers overlap."""
    found = {}
    for row in rows if reference.segments else ():
        if reference.segments and reference.segments[row]:
            turns = row_turns(reference, row)
            if next(_runs(turns), None):
                found[row] = turns
    return found


def overlapping_groups(reference: Transcripts) -> list[list[int]]:
    """Where each row is one turn, return each run of rows whose speakers overlap on one channel."""
    if reference.segments or not (reference.starts and reference.ends and reference.speakers):
        return []
    absent = [None] * len(reference)
    channels: dict[object, list[int]] = {}
    places = zip(reference.recordings or absent, reference.metadata.get("channel", absent), strict=True)
    for row, place in enumerate(places):
        if place[0] is not None:
            channels.setdefault(place, []).append(row)
    turns = list(map(Segment, reference.texts, reference.speakers, reference.starts, reference.ends))
    return [
        [rows[place] for place in run]
        for rows in channels.values()
        for run in _runs([turns[row] for row in rows])
    ]


def is_shared_by_time(corpus: Corpus) -> bool:
    """Whether timed words were dealt to the reference's turns by time, as a CTM's are to an STM's."""
    reference, hypothesis = corpus.reference, corpus.hypothesis
    is_turns = reference.starts is not None and reference.segments is None
    return is_turns and hypothesis.segments is not None and "channel" in hypothesis.metadata


def both_name_speakers(corpus: Corpus) -> bool:
    """Whether each side says for itself who speaks when. A CTM's channels are not names."""
    reference, hypothesis = corpus.reference, corpus.hypothesis
    if not is_shared_by_time(corpus):
        return turns_name_speakers(hypothesis) and turns_name_speakers(reference)
    rows = zip(hypothesis.segments or (), hypothesis.metadata["channel"], strict=True)
    return any(reference.speakers or ()) and any(
        len({word.speaker for word in words or ()} - {None, channel, "1", "2", "A", "B", "a", "b"})
        for words, channel in rows
    )

"""When the words of an utterance were spoken, from the segments that its text was joined from."""

from bisect import bisect_right
from itertools import accumulate

from werdict.model.corpus import Segment, Transcripts
from werdict.results.token_places import TokenFinder

Times = tuple[float, float]


def _segments(side: Transcripts, row: int) -> list[Segment]:
    """Return the row's segments that have text, if its text is these with a space between each two."""
    segments = [segment for segment in (side.segments and side.segments[row]) or () if segment.text]
    return segments if " ".join([segment.text for segment in segments]) == side.texts[row] else []


def segment_at(side: Transcripts, row: int, character: int) -> tuple[Segment | None, int]:
    """Return the segment that holds a character of a row's text, and the character that it starts at."""
    if not (segments := _segments(side, row)):
        return None, 0
    starts = list(accumulate((len(segment.text) + 1 for segment in segments[:-1]), initial=0))
    place = bisect_right(starts, character) - 1
    return segments[place], starts[place]


def times_at(side: Transcripts, row: int, start: int, end: int) -> list[float] | None:
    """Return the times of the segments that hold some characters of a row's text."""
    (first, _), (last, _) = (segment_at(side, row, character) for character in (start, max(start, end - 1)))
    if not first or not last or first.start is None or last.end is None:
        return None
    return [first.start, max(first.start, last.end)]


def token_times(side: Transcripts, row: int, tokens: list[str], finder: TokenFinder) -> list[Times | None]:
    """Return the times of the segment that each token lies in, or no list if the row has none."""
    segments = _segments(side, row)
    if not any(segment.start is not None for segment in segments):
        return []
    by_chunk: list[Times | None] = []
    for segment in segments:
        times = None if segment.start is None else (segment.start, segment.end or segment.start)
        by_chunk += [times] * len(finder.chunks(segment.text))
    # The spare last entry is that of a token without a place.
    by_chunk.append(None)
    return list(map(by_chunk.__getitem__, finder.find(side.texts[row], tokens).chunk_of.tolist()))

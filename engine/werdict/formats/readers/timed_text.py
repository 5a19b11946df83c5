"""Transcripts that were made for reading, with times beside their words.

Otter, Teams, Zoom, Rev and Word export them, and Whisper prints them.
"""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from werdict.formats.id_detection import is_coded
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers import speaker_labels
from werdict.formats.readers.documents import clock_seconds, joined_document
from werdict.formats.readers.speaker_names import is_capitalized, leads_in
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts

# The fourth field of a video editor's time code counts frames.
_FRAMES = r"\d\d[:;][0-5]\d[:;][0-5]\d[:;]\d\d"
_CLOCK = rf"(?:{_FRAMES}|\d{{1,3}}:[0-5]\d(?::[0-5]\d)?(?:[.,]\d{{1,6}})?)"
_SECONDS = r"\d{1,6}(?:\.\d{1,17}s?|s)"
_TIME = rf"(?:{_CLOCK}|{_SECONDS})"
_SPAN = (
    rf"(?P<start>(?P<clock>{_CLOCK})|{_SECONDS})"
    rf"(?:(?:\s?(?:--?>|[-–→])\s?|\s+|(?(open), |(?!)))(?P<end>(?(clock){_CLOCK}|{_SECONDS})))?"
)
_STAMP = rf"(?P<open>[\[(] ?)?{_SPAN}(?(open) ?[\])]|(?![\d:]))"
_LEADING = re.compile(rf"{_STAMP}(?(open)|(?!\S)):?\s*(?:[-–|] )?")
_AFTER_NAME = re.compile(
    rf"[\[*]{{0,2}}(?P<name>[^\s:\[\]][^:\[\]]{{0,59}}?)(?P<gap>[\]:*]{{0,3}}\s+){_STAMP}:?\s*"
)
_NEVER_SAID = re.compile(rf"00:\d\d:\d\d|.*:.*[.,]\d+|{_FRAMES}")
_HAS_TIME = re.compile(r"[:;.](?<=\d.)(?:(?<=[:;])\d\d|(?<=\.)\d+(?:s|[\s,>→–-]+\d+\.\d))")
_LOGGED = re.compile(rf"\[{_TIME} ?--?> ?{_TIME}\]")
_DIARIZED = re.compile(r"(?i:speaker|spk|s)[ _]?\d+")
# Text above a time of fewer seconds than this cannot have been said.
_AT_THE_START = 5
# A first time of this many seconds or more is the time of day.
_LATEST_START = 3600


class _Stamp(NamedTuple):
    # The time as it is written.
    written: str
    start: float
    end: float | None
    speaker: str | None
    rest: str
    # Whether it is written as nobody would write a time that was said.
    is_sure: bool


def _seconds(written: str) -> float:
    return clock_seconds(written.removesuffix("s"))


def _stamps(lines: list[str]) -> list[_Stamp | None]:
    """Return each line's stamp. Speech may start with 1.5 - 2.5, so that counts only if every line does."""
    stamps = [*map(_stamp, lines)]
    others = [None if stamp and _is_bare(stamp) else stamp for stamp in stamps]
    return stamps if all(stamps) and not any(others) else others


def _is_bare(stamp: _Stamp) -> bool:
    return not stamp.is_sure and ":" not in stamp.written


def _stamp(line: str) -> _Stamp | None:
    found, name = _LEADING.match(line), None
    if found:
        is_sure = bool(found["open"] or ">" in found[0] or _NEVER_SAID.fullmatch(found["start"]))
        if not (found["clock"] or found["end"] or (is_sure and _HAS_TIME.search(found["start"]))):
            return None
    elif found := _AFTER_NAME.match(line):
        name, is_heading = found["name"], found.end() == len(line)
        is_sure = bool(found["open"]) or found["gap"] not in (" ", ": ")
        is_id = is_coded(name.split()[0]) and not is_heading and not _DIARIZED.fullmatch(name)
        is_name = is_capitalized(name) or (is_heading and is_sure and len(name.split()) <= 4)
        if is_id or leads_in(name) or not is_name or not (is_heading or is_sure) or not found["clock"]:
            return None
    else:
        return None
    end = _seconds(found["end"]) if found["end"] else None
    return _Stamp(found["start"], _seconds(found["start"]), end, name, line[found.end() :], is_sure)


def is_log(source: Source) -> bool:
    return bool(_LOGGED.match(source.start()))


def is_timed(source: Source) -> bool:
    """Whether times mark the lines or turns of a text. Raises InputError if they could have been said."""
    lines = source.sample()
    head = lines[: speaker_labels.MOST_TITLE_LINES + 1]
    if not _HAS_TIME.search("\n".join(head)) or not any(map(_stamp, head)):
        return False
    found = {place: stamp for place, stamp in enumerate(_stamps(lines)) if stamp}
    stamps = [*found.values()]
    has_words = len(stamps) < len(lines) or any(stamp.rest for stamp in stamps)
    if not has_words or 10 * len(stamps) < len(lines):
        return False
    if all(stamp.is_sure for stamp in stamps):
        return len(stamps) > 1 or 0 in found
    if any(after.start < before.start for before, after in pairwise(stamps)):
        return False
    has_hours = all(stamp.written.count(":") == 2 for stamp in stamps)
    are_bare = any(map(_is_bare, stamps))
    if stamps[0].start < 60 and len(stamps) > 1 and not are_bare:
        return True
    if has_hours or len(stamps) >= (5 if any(stamp.rest for stamp in stamps) and not are_bare else 2):
        raise source.fault(
            "ambiguous_format",
            f"The lines have times such as {quoted(stamps[0].written)}, which may or may not have been said.",
            "Set `format` to `timed-text` if they only mark the lines, "
            "or to `lines` or `document` if they were said.",
            source.line_of(min(found)),
        )
    return False


def read_timed_text(source: Source) -> Transcripts:
    lines = [line for _, line in source.filled_lines()]
    stamps = _stamps(lines)
    ordered = [*filter(None, stamps)]
    following = (stamp.start for stamp in ordered[1:])
    segments, turn = [], Segment("")
    for line, stamp in zip(lines, stamps, strict=True):
        if stamp:
            end = next(following, None)
            end = stamp.end or (end if end and end >= stamp.start else None)
            turn = Segment(stamp.rest, stamp.speaker, stamp.start, end)
            segments += [turn] * bool(stamp.rest)
        elif not speaker_labels.is_notice(line):
            segments.append(turn._replace(text=line))
    if ordered and (ordered[0].speaker or ordered[0].start < _AT_THE_START):
        above = sum(segment.start is None for segment in segments)
        # Some tools write each speaker's name above the time.
        above -= bool(above) and lines.count(segments[above - 1].text) > 1
        segments = speaker_labels.below_title(segments, above, source)
    runs = [[*run] for _, run in groupby(speaker_labels.conversation(segments, source), lambda one: one[1:])]
    turns = [run[0]._replace(text=joined(run)) for run in runs]
    if ordered and ordered[0].start >= _LATEST_START:
        turns = [Segment(turn.text, turn.speaker) for turn in turns]
    return joined_document(source, turns)

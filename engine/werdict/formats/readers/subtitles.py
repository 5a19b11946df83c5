"""SRT and WebVTT. Markup and labels are removed, no cue is dropped silently, and speech counts once."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from operator import attrgetter

from werdict.errors import InputError
from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.formats.readers import speaker_labels
from werdict.formats.readers.documents import joined_document, single_spaced
from werdict.formats.readers.repeated_cues import Cue, each_once
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,6}))?"
# What follows the times is the cue's settings, such as align:start or X1:40, and then perhaps its text.
_SETTING = r"(?:(?i:align|line|position|size|vertical|region|[XY][12]): ?|[a-z-]+:|[ADLST]:)\S+"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s+{_SETTING})*+(?:\s+(.*))?")
_BROKEN_TIMING = re.compile(
    r"\d*:\S*\d\s*-- ?>|(?:\d+\s)?\S*\s*-->\s*\d+:|\d+:\d\d:\d\d[.,]\d+\s*(?:[\s–—→]|-+ ?>)"
)
_COUNTER = re.compile(r"#?\d+[a-z]?")
# A range such as 9:00–5:00 may be said, so it is a cue's times only where those are due.
_RANGE = re.compile(r"\d*:\S*\d\s*(?:-+ ?>|[–—→]>?)[\s\d:.,]*")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_GLUED_HEADER = re.compile(r"(?<=\S)\ufeff?WEBVTT(?=\n(?:\n|X-TIMESTAMP-MAP))")
_MPEG_TIME = re.compile(r"MPEGTS:(\d{1,12})")
_LOCAL_TIME = re.compile(f"LOCAL:{_TIME}")
_MPEG_TICKS = 90_000
_SCALES: list[int] = [10**digits for digits in range(7)]
# Only the formats' own tags: <unk> and its like are text.
_MARKUP = re.compile(
    r"</?(?:[cibusv]|lang|ruby|font|span|em|strong)(?:[.\s][^<>]{0,200})?>|<[\d:.,]+>|<r[tp]>[^<]*(?:</r[tp]>)?"
    r"|\{\\[^{}]*\}|\{/?[ibu]\}",
    re.I,
)
_HIGHLIGHT_END = re.compile(r"</(?:[ubc]|font|span|strong)(?:\.[^<>]{0,200})?>|\{\\(?:[ub]0|r|1?c)\}", re.I)
_WORD_TIME = re.compile(r"<\d[\d:.,]+>")
_SPACE = re.compile(r"<br\s?/?>|\\[Nnh]|&nbsp\b;?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# Downloaded captions are often escaped twice.
_ENTITY = re.compile(r"&(?:amp;(?=#\d+;|[lg]t;|quot;|amp;))?(#\d{1,7};|#x[\da-fA-F]{1,6};|[a-zA-Z]{2,10};)")


@dataclass(slots=True)
class _RawCue:
    start: float
    end: float
    part: int
    # Any text on the line of its times, and that line's number.
    beside: str
    line: int
    lines: list[str]


def is_webvtt(source: Source) -> bool:
    return source.start().startswith("WEBVTT")


def is_srt(source: Source) -> bool:
    if "-->" in source.start() and any(map(_TIMING.fullmatch, source.sample()[:5])):
        return True
    # A word processor may have changed the arrows, but the counters still show what it is.
    if not source.start().startswith("1"):
        return False
    first, *below = source.sample()[:2]
    return first == "1" and any(_BROKEN_TIMING.match(line) for line in below)


def read_webvtt(source: Source) -> Transcripts:
    if source.text.count("WEBVTT") > 1:
        source.text = _GLUED_HEADER.sub("\nWEBVTT", source.text)
    return _read(source, is_vtt=True)


def read_srt(source: Source) -> Transcripts:
    return _read(source, is_vtt=False)


def _read(source: Source, is_vtt: bool) -> Transcripts:
    cues = [cue for cue in map(_without_markup, _cues(source, is_vtt)) if cue.lines]
    blocks = speaker_labels.with_speakers(each_once(cues, source), source, in_captions=True)
    segments = [turn for block in blocks for turn in (_turns(block) if len(block) > 1 else block)]
    return joined_document(source, in_time_order(segments))


def _turns(lines: list[Segment]) -> list[Segment]:
    """Join the lines of a cue that one speaker says."""
    runs = [[*run] for _, run in groupby(lines, attrgetter("speaker"))]
    return [Segment(joined(run), *run[0][1:]) for run in runs]


def _cues(source: Source, is_vtt: bool) -> list[_RawCue]:
    lines = [*map(str.strip, source.lines()), ""]
    cues: list[_RawCue] = []
    in_note, part, is_numbered = False, 0, not is_vtt
    # The last line that was taken for a cue's name, and the first that a blank line parts from its note.
    name, stray = "", 0
    # Each segment of a stream may count its times from a point of its own.
    origins: list[float] = []
    for index, line in enumerate(lines):
        if not line:
            continue
        starts_block = not lines[index - 1]
        if "-->" in line and (timing := _TIMING.fullmatch(line)):
            times = timing.groups()
            start, end = _seconds(*times[:4]), _seconds(*times[4:8])
            if origins and (shift := origins[-1] - origins[0]):
                start, end = round(start + shift, 3), round(end + shift, 3)
            if not cues:
                is_numbered = is_numbered or next(filter(None, reversed(lines[:index])), "") == "1"
            elif name == "1" and not is_vtt and start < cues[-1].start:
                part += 1
            cues.append(_RawCue(start, end, part, times[8], index + 1, []))
            in_note, name = False, ""
        elif is_vtt and (line == "WEBVTT" or (starts_block and _NOT_A_CUE.match(line))):
            in_note, part = True, part + line.startswith("WEBVTT")
        elif is_vtt and line.startswith("X-TIMESTAMP-MAP"):
            ticks, local = _MPEG_TIME.search(line), _LOCAL_TIME.search(line)
            origins.append(
                (int(ticks[1]) / _MPEG_TICKS if ticks else 0) - (_seconds(*local.groups()) if local else 0)
            )
        elif ":" in line and _is_broken_timing(lines, index) and (not in_note or starts_block):
            detail = f"The cue's times {quoted(line)} cannot be read."
            mark = "." if is_vtt else ","
            remedy = f"Write them as 00:01:02{mark}500 --> 00:01:04{mark}000, on a line of their own."
            raise source.fault("malformed_file", detail, remedy, index + 1)
        elif in_note:
            stray = stray or (starts_block and index)
        elif (starts_block or line.isdigit()) and _is_cue_name(lines, index, is_vtt, is_numbered):
            name = line
        elif not cues or (starts_block and line.isdigit() and _is_counter_alone(lines, index, cues[-1])):
            raise _without_times(source, lines, index)
        else:
            cues[-1].lines.append(line)
    if stray and not cues:
        raise _without_times(source, lines, stray)
    for cue in filter(attrgetter("beside"), cues):
        if cue.lines:
            detail = f"The text {quoted(cue.beside)} follows a cue's times, and may not have been said."
            remedy = "Move it to the next line if it was said, or else remove it."
            raise source.fault("ambiguous_format", detail, remedy, cue.line)
        cue.lines.append(cue.beside)
    return cues


def _without_times(source: Source, lines: list[str], index: int) -> InputError:
    detail = f"The text {quoted(lines[index])} belongs to no cue with times."
    return source.fault("malformed_file", detail, "Add the cue's times, or set `format`.", index + 1)


def _is_counter_alone(lines: list[str], index: int, cue: _RawCue) -> bool:
    """Whether a number that starts a block has text below it, or ends a file that was cut short."""
    is_last = not any(lines[after] for after in range(index + 1, len(lines)))
    return bool(lines[index + 1] or (is_last and cue.lines))


def _is_broken_timing(lines: list[str], index: int) -> bool:
    if ":" not in lines[index]:
        return False
    if _BROKEN_TIMING.match(lines[index]):
        return True
    # Times are due on a block's first line, or below its name.
    above = lines[max(index - 2, 0) : index]
    is_due = not (len(above) == 2 and all(above)) and not any(map(_TIMING.fullmatch, above))
    return is_due and bool(_RANGE.fullmatch(lines[index]))


def _is_cue_name(lines: list[str], index: int, is_vtt: bool, is_numbered: bool) -> bool:
    line, following, starts_block = lines[index], lines[index + 1], not lines[index - 1]
    if "-->" in following or _is_broken_timing(lines, index + 1):
        if starts_block:
            return is_vtt or line.isdigit() or bool(_COUNTER.fullmatch(line))
        # With no blank line before it, a number is still a counter, unless it is a cue's only text.
        return line.isdigit() and is_numbered and not _is_bare_timing(lines[index - 1])
    # Files whose line endings were converted twice have a blank line after every line.
    after_blank = lines[index + 2] if not following and index + 2 < len(lines) else ""
    return is_numbered and starts_block and line.isdigit() and bool(_TIMING.fullmatch(after_blank))


def _is_bare_timing(line: str) -> bool:
    return bool((timing := _TIMING.fullmatch(line)) and not timing[9])


def _seconds(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    scale = _SCALES[len(fraction or "")]
    # One division gives the float that is nearest to the decimal.
    return (
        (_number(hours) * 3600 + _number(minutes) * 60 + _number(whole)) * scale + _number(fraction)
    ) / scale


@lru_cache(maxsize=2048)
def _number(digits: str | None) -> int:
    """Parse a field of a time. There are few different ones, and to look one up is quicker."""
    return int(digits or 0)


def _plain(text: str) -> str:
    text = _MARKUP.sub("", _SPACE.sub(" ", text))
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}").strip("\u200e\u200f"), text)


def _without_markup(cue: _RawCue) -> Cue:
    whole = "\n".join(cue.lines)
    lines, speaker = [], None
    if not ("<" in whole or "{" in whole or "&" in whole or "\\" in whole):
        for line in cue.lines:
            lines.append(Segment(single_spaced(line), None, cue.start, cue.end))
        return Cue(cue.start, cue.end, lines, (), cue.part)
    for line in cue.lines:
        # Splitting on a pattern with one group gives text, speaker, text, speaker and so on.
        for index, part in enumerate(_VOICE.split(line)):
            if index % 2:
                speaker = part.strip() or None
            elif words := _plain(part).split():
                lines.append(Segment(" ".join(words), speaker, cue.start, cue.end))
    # With times of its own for each word, a cue needs no copies to move a highlight.
    pieces = [] if _WORD_TIME.search(whole) else _HIGHLIGHT_END.split(whole)[:-1]
    lengths = (len("".join(_plain(piece).split())) for piece in pieces)
    return Cue(cue.start, cue.end, lines, tuple(accumulate(lengths)), cue.part)

"""SRT and WebVTT. Markup is removed, no cue is dropped silently, and rolling captions count once."""

import html
import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.formats.readers.documents import joined_document
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,6}))?"
_TIMING = re.compile(rf"{_TIME}[ \t]*-->[ \t]*{_TIME}(?:[ \t].*)?")
_BROKEN_TIMING = re.compile(r"\d*:\S*\d\s*(?:-+ ?>|[–—→]>?)|\S*\s*-->\s*\d+:|\d+:\d\d:\d\d[.,]\d+\s")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
# Only the formats' own tags: <unk> and its like are text.
_MARKUP = re.compile(
    r"</?(?:[cibusv]|lang|ruby|font|span|em|strong)(?:[.\s][^<>]{0,200})?>|<[\d:.,]+>|<rt>[^<]*(?:</rt>)?|\{\\[^{}]*\}|\{/?[ibu]\}",
    re.I,
)
_BREAK = re.compile(r"<br\s?/?>|\\N")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]{2,10});")
# A caption that rolls on follows the one before it within this many seconds.
_ROLL_GAP = 0.5


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[str] = field(default_factory=list)


def is_webvtt(source: Source) -> bool:
    return source.start().startswith("WEBVTT")


def is_srt(source: Source) -> bool:
    return any(map(_TIMING.fullmatch, source.sample()[:5]))


def read_webvtt(source: Source) -> Transcripts:
    return _read(source, is_vtt=True)


def read_srt(source: Source) -> Transcripts:
    return _read(source, is_vtt=False)


def _read(source: Source, is_vtt: bool) -> Transcripts:
    cues = [_spoken_lines(cue) for cue in _cues(source, is_vtt)]
    cues = [cue for cue in cues if cue]
    repeats = [0, *(_carried_over(*pair) for pair in pairwise(cues))]
    if _is_rolling(cues, repeats):
        source.warnings.append(
            "The captions roll, so text that a cue repeats from the one before counts once."
        )
        cues = [_without_first(cue, count) for cue, count in zip(cues, repeats, strict=True)]
    runs = [list(lines) for cue in cues for _, lines in groupby(cue, key=lambda line: line.speaker)]
    segments = [lines[0]._replace(text=joined(lines)) for lines in runs]
    return joined_document(source, in_time_order(segments))


def _cues(source: Source, is_vtt: bool) -> list[_Cue]:
    lines = [*map(str.strip, source.lines()), ""]
    cues: list[_Cue] = []
    in_note = False
    for index, line in enumerate(lines[:-1]):
        starts_block = not index or not lines[index - 1]
        if timing := _TIMING.fullmatch(line):
            cues.append(_Cue(_seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])))
            in_note = False
        elif not line:
            continue
        elif is_vtt and starts_block and _NOT_A_CUE.match(line):
            in_note = True
        elif _BROKEN_TIMING.match(line) and (not in_note or starts_block):
            detail = f"The cue's times {quoted(line)} cannot be read."
            remedy = (
                f"Write them as 00:01:02{'.' if is_vtt else ','}500 --> 00:01:04{'.' if is_vtt else ','}000."
            )
            raise source.fault("malformed_file", detail, remedy, index + 1)
        elif in_note or _is_cue_name(lines, index, is_vtt):
            continue
        elif not cues or (
            starts_block
            and line.isdigit()
            and lines[index + 1]
            and not _BROKEN_TIMING.match(lines[index + 1])
        ):
            detail = f"The text {quoted(line)} belongs to no cue with times."
            raise source.fault("malformed_file", detail, "Add the cue's times, or set `format`.", index + 1)
        else:
            cues[-1].lines.append(line)
    return cues


def _is_cue_name(lines: list[str], index: int, is_vtt: bool) -> bool:
    line, following = lines[index], lines[index + 1]
    starts_block = not index or not lines[index - 1]
    if "-->" in following or _BROKEN_TIMING.match(following):
        # With no blank line before it, a number is still a counter, unless it is a cue's only text.
        is_only_text = bool(index) and bool(_TIMING.fullmatch(lines[index - 1]))
        return (starts_block and (is_vtt or line.isdigit())) or (
            line.isdigit() and not is_vtt and not is_only_text
        )
    # Files whose line endings were converted twice have a blank line after every line.
    after_blank = lines[index + 2] if not following and index + 2 < len(lines) else ""
    return not is_vtt and starts_block and line.isdigit() and bool(_TIMING.fullmatch(after_blank))


def _seconds(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    return float(f"{int(hours or 0) * 3600 + int(minutes) * 60 + int(whole)}.{fraction or 0}")


def _spoken_lines(cue: _Cue) -> list[Segment]:
    spoken, speaker = [], None
    for line in cue.lines:
        # Splitting on a pattern with one group gives text, speaker, text, speaker and so on.
        for index, part in enumerate(_VOICE.split(line)):
            if index % 2:
                speaker = part.strip() or None
                continue
            plain = _ENTITY.sub(
                lambda entity: html.unescape(entity[0]), _MARKUP.sub("", _BREAK.sub(" ", part))
            )
            if words := plain.split():
                spoken.append(Segment(" ".join(words), speaker, cue.start, cue.end))
    return spoken


def _words(cue: list[Segment]) -> list[str]:
    return [word for line in cue for word in line.text.split()]


def _carried_over(before: list[Segment], cue: list[Segment]) -> int:
    """Count a cue's first words that are the last lines of the cue before."""
    if (cue[0].start or 0.0) - (before[0].end or 0.0) > _ROLL_GAP or len(before) > 4:
        return 0
    words = _words(cue)
    for first in range(len(before)):
        if before[first].speaker == cue[0].speaker and words[: len(shown := _words(before[first:]))] == shown:
            return len(shown)
    return 0


def _is_rolling(cues: list[list[Segment]], repeats: list[int]) -> bool:
    """Whether most cues carry text over and some add to it. Less may be people repeating themselves."""
    added = [(cue, count) for cue, count in zip(cues, repeats, strict=False) if 0 < count < len(_words(cue))]
    by_line = any(count == len(cue[0].text.split()) for cue, count in added)
    return 2 * sum(map(bool, repeats)) > len(cues) - 1 and (by_line or len(added) > 2)


def _without_first(cue: list[Segment], count: int) -> list[Segment]:
    kept = []
    for line in cue:
        words = line.text.split()
        if len(words) > count:
            kept.append(line._replace(text=" ".join(words[count:])))
        count = max(0, count - len(words))
    return kept

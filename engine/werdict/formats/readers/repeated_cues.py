"""Cues that show the same speech again. People repeat themselves too, so equal text alone proves nothing."""

from dataclasses import dataclass, replace
from itertools import pairwise

from werdict.formats.source import Source
from werdict.model.corpus import Segment

# A caption that rolls on follows the one before it within this many seconds.
_ROLL_GAP = 0.5
# A cue that was cut in two goes on within this many.
_CUT_GAP = 0.05


@dataclass(slots=True)
class Cue:
    start: float
    end: float
    # Each has the cue's times, and words that are parted by single spaces.
    lines: list[Segment]
    # How many characters lie before the end of each highlight, without white space.
    highlights: tuple[int, ...]
    # Which of the files that were joined end to end it came from.
    part: int

    def wording(self) -> tuple[str | None, str]:
        # WhisperX puts spaces into Chinese only in the cues that have a highlight.
        return self.lines[0].speaker, "".join([line.text for line in self.lines]).replace(" ", "")


def each_once(cues: list[Cue], source: Source) -> list[list[Segment]]:
    """Return each cue's lines, without the speech that an earlier cue has shown."""
    distinct = _without_copies(_without_highlights(cues))
    if len(distinct) < len(cues):
        source.warnings.append("Some cues show the same speech again, which counts once.")
    if any(after.part > cue.part and after.end <= cue.start for cue, after in pairwise(distinct)):
        raise source.fault(
            "ambiguous_format",
            "The file holds several files of subtitles whose times start again, so their order is unclear.",
            "If they follow each other, shift their times or give them as separate files. "
            "If they are simultaneous, merge their cues in time order.",
        )
    blocks = [cue.lines for cue in distinct]
    repeats = [0, *map(_carried_over, blocks, blocks[1:])]
    if not _is_rolling(blocks, repeats):
        return blocks
    source.warnings.append("The captions roll, so text that a cue repeats from the one before counts once.")
    return [*filter(None, map(_without_first, blocks, repeats))]


def _lasting(cue: Cue, start: float, end: float) -> Cue:
    return replace(
        cue, start=start, end=end, lines=[line._replace(start=start, end=end) for line in cue.lines]
    )


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """Join the cues through which a highlight moves word by word. It starts anew for a real repeat."""
    marked = [cue for cue in cues if cue.highlights]
    if not any(
        after.highlights > cue.highlights and after.wording() == cue.wording()
        for cue, after in pairwise(marked)
    ):
        return cues
    runs: list[list[Cue]] = []
    reached: tuple[int, ...] = ()
    for cue in cues:
        goes_on = bool(runs) and cue.wording() == runs[-1][-1].wording()
        if goes_on and cue.highlights and reached:
            goes_on = cue.highlights > reached
        elif goes_on:
            # A cue without a highlight fills the pause between two words.
            goes_on = bool(cue.highlights or reached) and cue.start - runs[-1][-1].end <= _CUT_GAP
        if not goes_on:
            runs.append([])
            reached = ()
        runs[-1].append(cue)
        reached = cue.highlights or reached
    return [
        _lasting(min(run, key=lambda cue: bool(cue.highlights)), run[0].start, run[-1].end) for run in runs
    ]


def _without_copies(cues: list[Cue]) -> list[Cue]:
    """Drop a cue that stands twice. A stream repeats one that crosses two segments, whole or cut in two."""
    if len({cue.start for cue in cues}) == len(cues) and len({cue.part for cue in cues}) == 1:
        return cues
    kept: list[Cue] = []
    seen = set()
    latest: dict[object, int] = {}
    for cue in cues:
        wording = cue.wording()
        if (wording, cue.start, cue.end) in seen and cue.end > cue.start:
            # The next cue of its own part is no copy, even with the same words.
            kept[latest[wording]].part = cue.part
            continue
        seen.add((wording, cue.start, cue.end))
        before = kept[latest[wording]] if wording in latest else None
        if before and before.part < cue.part and before.start <= cue.start <= before.end + _CUT_GAP:
            kept[latest[wording]] = _lasting(cue, before.start, max(before.end, cue.end))
        else:
            latest[wording] = len(kept)
            kept.append(cue)
    return kept


def _words(cue: list[Segment]) -> list[str]:
    return [word for line in cue for word in line.text.split()]


def _carried_over(before: list[Segment], cue: list[Segment]) -> int:
    """Count a cue's first words that are the last lines of the cue before."""
    text, speaker, start, _, _ = cue[0]
    if (start or 0.0) - (before[0].end or 0.0) > _ROLL_GAP or len(before) > 4:
        return 0
    for first, line in enumerate(before):
        is_alike = (text.startswith(line.text) or line.text.startswith(text)) and line.speaker == speaker
        if is_alike and _words(cue)[: len(shown := _words(before[first:]))] == shown:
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

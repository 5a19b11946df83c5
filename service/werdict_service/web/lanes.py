"""The geometry of a recording's timeline: a strip of all of it, and a table of one page of its words."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from werdict.model.alignments import HIT, OPERATIONS
from werdict.model.ragged import Indexes, Mask
from werdict.results.timeline import Lane, TimedWords, Timeline

# A row of the table spans this many seconds, or else this many steps of the alignment.
_ROW_SECONDS, _ROW_STEPS = 10, 30
_PAGE_WORDS = 3_000
_MOST_CELLS = 400
_LINKS = 200
# Of a strip's lanes. The table has all.
_MOST_LANES = 24


class Word(NamedTuple):
    text: str
    op: str
    # Whom the other side gives it to, if that is someone else.
    other_speaker: str | None


class Run(NamedTuple):
    """Words that follow one another in one cell and one utterance, and the step that the first is at."""

    utterance: str
    step: int
    words: list[Word]


class Row(NamedTuple):
    number: int
    label: str
    # By lane and side.
    cells: dict[tuple[int, int], list[Run]]


class Strip(NamedTuple):
    lane: Lane
    # For each side, the SVG paths of its speech, its errors and its words of another speaker.
    sides: list[dict[str, str]]


class Link(NamedTuple):
    """A stretch of the strip, and the row that it leads to."""

    start: float
    width: float
    page: int
    row: int


class Sheet:
    """One page of a timeline."""

    def __init__(self, timeline: Timeline, page: int) -> None:
        self._timeline, self._sides = timeline, (timeline.reference, timeline.hypothesis)
        self._span = _ROW_SECONDS if timeline.has_times else _ROW_STEPS
        # The strip's cells. With more than there are words, speech would be drawn as thin lines.
        self.width = min(max(len(side.times) for side in self._sides) + 1, _MOST_CELLS)
        self.undrawn_lanes = len(timeline.lanes[_MOST_LANES:])
        # Only the rows that hold words are shown.
        slots = np.concatenate([side.times for side in self._sides]) // self._span
        self._slots, rows, words = np.unique(slots, return_inverse=True, return_counts=True)
        self._rows = np.split(rows, [len(timeline.reference.times)])
        self._pages = np.unique((np.cumsum(words) - words) // _PAGE_WORDS, return_inverse=True)[1] + 1
        self.pages = int(self._pages.max(initial=1))
        self.page = min(max(page, 1), self.pages)
        self.rows = self._table()
        shown = sorted({lane for row in self.rows for lane, _ in row.cells})
        self.lanes = {place: timeline.lanes[place] for place in shown}
        self.has_times = timeline.has_times

    def _label(self, position: float) -> str:
        if not self._timeline.has_times:
            return f"{int(position) + 1:,}"
        minutes, seconds = divmod(abs(int(position)), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else f"{minutes}"
        return f"{'−' * bool(position < 0)}{clock}:{seconds:02}"

    def _table(self) -> list[Row]:
        rows = {
            number: Row(number, self._label(self._slots[number] * self._span), {})
            for number in np.flatnonzero(self._pages == self.page).tolist()
        }
        for side, (words, numbers) in enumerate(zip(self._sides, self._rows, strict=True)):
            shown = np.flatnonzero(self._pages[numbers] == self.page)
            shown = shown[np.lexsort((words.rows[shown], words.lanes[shown], numbers[shown]))]
            keys = zip(
                numbers[shown].tolist(), words.lanes[shown].tolist(), words.rows[shown].tolist(), strict=True
            )
            for (number, lane, row), run in groupby(
                zip(keys, shown.tolist(), strict=True), lambda pair: pair[0]
            ):
                places = [place for _, place in run]
                found = [self._word(words, place, side) for place in places]
                cell = rows[number].cells.setdefault((lane, side), [])
                cell.append(Run(self._timeline.ids[row], int(words.steps[places[0]]), found))
        return list(rows.values())

    def _word(self, words: TimedWords, place: int, side: int) -> Word:
        lane = self._timeline.lanes[words.other_lanes[place]] if words.other_lanes[place] >= 0 else None
        return Word(
            words.texts[place], OPERATIONS[words.ops[place]], lane and (lane.reference or lane.hypothesis)
        )

    def _across(self, positions: np.ndarray) -> np.ndarray:
        """Return places on the strip, from 0 to its width."""
        first, last = self._slots[0] * self._span, (self._slots[-1] + 1) * self._span
        across: np.ndarray = (positions - first) / max(last - first, self._span) * self.width
        return across

    @property
    def strips(self) -> list[Strip]:
        cells = [self._across(side.times).astype(int).clip(0, self.width - 1) for side in self._sides]
        return [
            Strip(
                lane,
                [
                    _paths(side, own, side.lanes == place, self.width)
                    for side, own in zip(self._sides, cells, strict=True)
                ],
            )
            for place, lane in enumerate(self._timeline.lanes[:_MOST_LANES])
        ]

    @property
    def links(self) -> list[Link]:
        rows = np.union1d(
            np.linspace(0, len(self._slots) - 1, _LINKS).astype(int), np.flatnonzero(np.diff(self._pages)) + 1
        )
        starts = self._across(self._slots[rows] * self._span)
        widths = np.diff(starts, append=self.width)
        columns = starts.round(2), widths.round(2), self._pages[rows], rows
        return list(map(Link, *(column.tolist() for column in columns)))

    @property
    def ticks(self) -> list[str]:
        first, last = self._slots[0] * self._span, (self._slots[-1] + 1) * self._span
        return list(map(self._label, np.linspace(first, last, 5)))


def _paths(words: TimedWords, cells: Indexes, in_lane: Mask, width: int) -> dict[str, str]:
    """Draw a lane. In each cell the errors rise from below by their share, and misattributed words hang."""
    spoken = np.bincount(cells[in_lane], minlength=width)
    edges = np.flatnonzero(np.diff(spoken > 0, prepend=False, append=False)).reshape(-1, 2).tolist()
    paths = {"speech": "".join(f"M{start} 0H{end}v1H{start}z" for start, end in edges)}
    marked = {"wrong": (words.ops != HIT, 1, -1), "misattributed": (words.other_lanes >= 0, 0, 1)}
    for name, (chosen, base, direction) in marked.items():
        # A stray word or two is a low bar, and not a full one.
        shares = np.bincount(cells[in_lane & chosen], minlength=width) / np.maximum(spoken, 5)
        paths[name] = "".join(
            f"M{cell} {base}h1v{direction * shares[cell]:.2f}h-1z" for cell in np.flatnonzero(shares).tolist()
        )
    return paths

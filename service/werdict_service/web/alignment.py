"""Laying alignments out as running text: the reference, and under each error what a system wrote."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import regex

from werdict.analysis.highlight import Highlight
from werdict.model.schemas.result import StepDict, StripCell, UtteranceDict
from werdict.text.scripts import UNSPACED

BLOCK_COLUMNS = 100
# Two hours of speech in words, which a browser still lays out at once.
PAGE_BLOCKS = 200
EXCERPT_COLUMNS = 120

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]+")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}+")


class Column(NamedTuple):
    reference: str | None
    # One for each system. None where only another system inserted something.
    steps: Sequence[StepDict | None]
    # When it was spoken or, for a step without times, when the last one that has them ended.
    times: tuple[float, float] | None = None

    @property
    def is_right(self) -> bool:
        return all(step and step["op"] == "hit" for step in self.steps)

    @property
    def restyled(self) -> list[tuple[int, StepDict]]:
        """The systems that wrote this word in another way, with their steps."""
        return [(system, step) for system, step in enumerate(self.steps) if step and "style" in step]


class Block(NamedTuple):
    number: int
    # Text that every system got right, or an error.
    pieces: list[str | Column]


class Bar(NamedTuple):
    """A cell of the strip, and the column that it leads to."""

    place: int
    # The top and height of each kind of error, on a strip of height 1.
    stack: dict[str, tuple[float, float]]
    column: int


class Layout:
    """One utterance, as one or more systems heard it. Their reference tokens must be the same."""

    def __init__(
        self, utterances: Sequence[UtteranceDict], options: dict[str, Any], sought: Highlight | None = None
    ) -> None:
        self.utterances = utterances
        self.sought = sought or Highlight()
        self.language = (options.get("language") or "").replace("_", "-")
        self.direction = direction(utterances[0]["reference"] or utterances[0]["hypothesis"])
        self._options = options
        self._column_of_step: list[list[int]] = [[] for _ in utterances]
        self.columns = list(self._merged())

    @classmethod
    def of(cls, utterances: Sequence[UtteranceDict], options: dict[str, Any]) -> list["Layout"]:
        """One for all or, where the systems took different alternatives of the reference, one each."""
        references = {
            tuple(step["reference"] for step in utterance["alignment"] if step["op"] != "insertion")
            for utterance in utterances
        }
        groups = [utterances] if len(references) == 1 else [[utterance] for utterance in utterances]
        return [cls(group, options) for group in groups]

    @property
    def pages(self) -> int:
        return max(1, -(-len(self.columns) // (BLOCK_COLUMNS * PAGE_BLOCKS)))

    @property
    def is_long(self) -> bool:
        return len(self.columns) > 2 * BLOCK_COLUMNS

    def blocks(self, page: int) -> list[Block]:
        if not self.is_long:
            return [Block(0, self._pieces(self.columns))]
        starts = range(0, len(self.columns), BLOCK_COLUMNS)[(page - 1) * PAGE_BLOCKS :][:PAGE_BLOCKS]
        return [Block(start, self._pieces(self.columns[start : start + BLOCK_COLUMNS])) for start in starts]

    @cached_property
    def focus(self) -> int:
        """The column most worth seeing: an error on the word that is sought, that word, or any error."""
        found = [place for place, column in enumerate(self.columns) if self.sought.is_in(column.steps[0])]
        places = found or range(len(self.columns))
        return next((place for place in places if not self.columns[place].is_right), found[0] if found else 0)

    def excerpt(self) -> list[str | Column]:
        """All of a short utterance; of a long one, the part around its focus."""
        if len(self.columns) <= EXCERPT_COLUMNS:
            return self._pieces(self.columns)
        start = max(0, self.focus - EXCERPT_COLUMNS // 8)
        return ["… " * bool(start), *self._pieces(self.columns[start : start + EXCERPT_COLUMNS // 2])]

    @property
    def is_cut(self) -> bool:
        return max(len(self.columns), self.utterances[0]["alignment_length"]) > EXCERPT_COLUMNS

    def bars(self, system: int, strips: Sequence[Sequence[StripCell]]) -> list[Bar]:
        """All systems' strips have one scale, which the worst stretch fills."""
        worst = max((sum(_shares(cell).values()) for strip in strips for cell in strip), default=0)
        return [
            Bar(place, _stack(cell, worst), self._column_of_step[system][cell["start"]])
            for place, cell in enumerate(strips[system])
        ]

    def _merged(self) -> Iterator[Column]:
        remaining = [iter(utterance["alignment"]) for utterance in self.utterances]
        waiting = [next(steps, None) for steps in remaining]
        place, times = 0, None
        while any(waiting):
            inserted = [step if step and step["op"] == "insertion" else None for step in waiting]
            taken = inserted if any(inserted) else list(waiting)
            timed = next((step for step in taken if step and "start" in step), None)
            times = (timed["start"], timed["end"]) if timed else times and (times[1], times[1])
            yield Column(next(filter(None, taken))["reference"], taken, times)
            for system, step in enumerate(taken):
                if step:
                    self._column_of_step[system].append(place)
                    waiting[system] = next(remaining[system], None)
            place += 1

    def _pieces(self, columns: Sequence[Column]) -> list[str | Column]:
        pieces: list[str | Column] = []
        text = before = ""
        for column in columns:
            token = column.reference or next(filter(None, column.steps))["hypothesis"] or ""
            text += " " * self._are_spaced(before, token)
            if column.is_right and not column.restyled:
                text += token
            else:
                pieces += [text, column]
                text = ""
            before = token
        return [*pieces, text]

    def _are_spaced(self, before: str, after: str) -> bool:
        if not before or self._options.get("unit") == "character":
            return False
        # Only single characters close up: the borders of longer words are part of what was scored.
        by_character = self._options.get("segmenter", "characters") == "characters"
        return not (by_character and all(len(word) == 1 and UNSPACED.match(word) for word in (before, after)))


def place_of(column: int) -> dict[str, Any]:
    """The arguments of `url_for` that lead to a column."""
    block = column // BLOCK_COLUMNS
    return {"page": block // PAGE_BLOCKS + 1, "_anchor": f"step-{block * BLOCK_COLUMNS}"}


def _shares(cell: StripCell) -> dict[str, float]:
    counts = {
        "substitution": cell["substitutions"],
        "deletion": cell["deletions"],
        "insertion": cell["insertions"],
    }
    return {op: count / cell["length"] for op, count in counts.items() if count}


def _stack(cell: StripCell, worst: float) -> dict[str, tuple[float, float]]:
    stack, top = {}, 1.0
    for op, share in _shares(cell).items():
        top -= share / worst
        stack[op] = round(top, 3), round(share / worst, 3)
    return stack


def direction(text: str) -> str:
    """By most letters, not the first: an Arabic sentence may well begin with a Latin name."""
    right, left = (sum(map(len, runs.findall(text[:2000]))) for runs in (_RIGHT_TO_LEFT, _LEFT_TO_RIGHT))
    return "rtl" if right > left else "ltr"

"""Laying alignments out as running text: the reference, and under each error what a system wrote."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from werdict.model.schemas.result import StepDict, StripCell, UtteranceDict
from werdict.text.scripts import UNSPACED
from werdict_service.web.directions import direction, opposite_runs

BLOCK_COLUMNS = 100
# Two hours of speech in words, which a browser still lays out at once.
PAGE_BLOCKS = 200
EXCERPT_COLUMNS = 120
# In a list, the places of one long utterance that are shown, and the columns on each side of one.
_MOST_EXCERPTS, _CONTEXT_COLUMNS = 10, 8


class Column(NamedTuple):
    reference: str | None
    # One for each system. None where only another system inserted something.
    steps: Sequence[StepDict | None]
    # When it was spoken or, for a step without times, when the last one that has them ended.
    times: tuple[float, float] | None = None
    # Whether a filter is about it.
    sought: bool = False
    # Its number among the places that the keys move between: the matches or, without any, the errors.
    stop: int | None = None

    @property
    def is_right(self) -> bool:
        return all(step and step["op"] == "hit" for step in self.steps)

    @property
    def restyled(self) -> list[tuple[int, StepDict]]:
        """The systems that wrote this word in another way, with their steps."""
        return [(system, step) for system, step in enumerate(self.steps) if step and "style" in step]

    @property
    def token(self) -> str:
        return self.reference or next(filter(None, self.steps))["hypothesis"] or ""


class Turned(NamedTuple):
    """Pieces that go the other way than the text around them."""

    direction: str
    pieces: "list[Piece]"


# Text that every system got right, a column that is marked, or a run of both.
Piece = str | Column | Turned


class Excerpt(NamedTuple):
    # The step of the whole alignment that it is about.
    step: int
    pieces: list[Piece]


class Block(NamedTuple):
    number: int
    pieces: list[Piece]


class Bar(NamedTuple):
    """A cell of the strip, and the column that it leads to."""

    place: int
    # The top and height of each kind of error, on a strip of height 1.
    stack: dict[str, tuple[float, float]]
    column: int


class Layout:
    """One utterance, as one or more systems heard it. Their reference tokens must be the same."""

    def __init__(self, utterances: Sequence[UtteranceDict], options: dict[str, Any]) -> None:
        self.utterances = utterances
        self.language = (options.get("language") or "").replace("_", "-")
        self.direction = direction(utterances[0]["reference"] or utterances[0]["hypothesis"])
        self._options = options
        self._offset = utterances[0]["alignment_start"]
        self._column_of_step: list[list[int]] = [[] for _ in utterances]
        self.columns = list(self._merged())
        self.matches = [
            range(start - self._offset, min(end - self._offset, len(self.columns)))
            for start, end in utterances[0].get("matches", ())
            if 0 <= start - self._offset < len(self.columns)
        ]
        errors = ([place] for place, column in enumerate(self.columns) if not column.is_right)
        self.stops: Sequence[Sequence[int]] = self.matches or list(errors)
        for number, places in enumerate(self.stops, 1):
            for place in places:
                stop = number if place == places[0] else None
                self.columns[place] = self.columns[place]._replace(sought=bool(self.matches), stop=stop)

    @classmethod
    def of(cls, utterances: Sequence[UtteranceDict], options: dict[str, Any]) -> list["Layout"]:
        """Return one layout for all systems or, if they took different alternatives, one for each."""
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

    def excerpt(self) -> list[Piece]:
        """Return all of a short utterance, and of a long one the part around its first error."""
        if len(self.columns) <= EXCERPT_COLUMNS and not self._offset:
            return self._pieces(self.columns)
        start = max(0, self.stops[0][0] - EXCERPT_COLUMNS // 8) if self.stops else 0
        return self._between(start, start + EXCERPT_COLUMNS // 2)

    def excerpts(self) -> list[Excerpt]:
        """Return the text around each of a long utterance's first matches, those with an error first."""
        if not (self.matches and self.is_cut):
            return [Excerpt(self._offset + (self.stops[0][0] if self.stops else 0), self.excerpt())]
        chosen = sorted(self.matches, key=lambda places: all(self.columns[p].is_right for p in places))
        reach = _CONTEXT_COLUMNS * (4 if self._options.get("unit") == "character" else 1)
        return [
            Excerpt(
                self._offset + places[0],
                self._between(max(0, places[0] - reach), places[: EXCERPT_COLUMNS // 4][-1] + 1 + reach),
            )
            for places in chosen[:_MOST_EXCERPTS]
        ]

    def _between(self, start: int, end: int) -> list[Piece]:
        goes_on = self._offset + end < max(len(self.columns), self.utterances[0]["alignment_length"])
        return ["… " * bool(self._offset + start), *self._pieces(self.columns[start:end]), " …" * goes_on]

    @property
    def is_cut(self) -> bool:
        return max(len(self.columns), self.utterances[0]["alignment_length"]) > EXCERPT_COLUMNS

    def bars(self, system: int, strips: Sequence[Sequence[StripCell]]) -> list[Bar]:
        """Return the bars of one system's strip. All strips have one scale, which the worst stretch fills."""
        worst = max((sum(_shares(cell).values()) for strip in strips for cell in strip), default=0)
        return [
            Bar(place, _stack(cell, worst), self._first_error(system, cell))
            for place, cell in enumerate(strips[system])
        ]

    def _first_error(self, system: int, cell: StripCell) -> int:
        """Return the column of a cell's first error, or else its first column."""
        places = self._column_of_step[system][cell["start"] : cell["start"] + cell["length"]]
        return next((place for place in places if not self.columns[place].is_right), places[0])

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

    def _pieces(self, columns: Sequence[Column], base: str | None = None) -> list[Piece]:
        tokens, inserted = [column.token for column in columns], [not column.reference for column in columns]
        spaced = self._options.get("unit") != "character"
        runs = {run.start: run for run in opposite_runs(tokens, inserted, base or self.direction, spaced)}
        pieces: list[Piece] = []
        text, place = "", 0
        while place < len(columns):
            column, run = columns[place], runs.get(place)
            text += " " * (place > 0 and self._are_spaced(tokens[place - 1], tokens[place]))
            if run:
                pieces += [text, Turned(run.direction, self._pieces(columns[place : run.end], run.direction))]
                text = ""
            elif column.is_right and not (column.restyled or column.sought):
                text += tokens[place]
            else:
                pieces += [text, column]
                text = ""
            place = run.end if run else place + 1
        return [*pieces, text]

    def _are_spaced(self, before: str, after: str) -> bool:
        if not before or self._options.get("unit") == "character":
            return False
        # Only single characters close up: the borders of longer words are part of what was scored.
        by_character = self._options.get("segmenter", "characters") == "characters"
        return not (by_character and all(len(word) == 1 and UNSPACED.match(word) for word in (before, after)))


def place_of(column: int) -> dict[str, Any]:
    """Return the arguments of `url_for` that lead to a column."""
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

"""Transcripts as columns, before and after the two sides are paired."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, cast

from typing_extensions import TypedDict

from werdict.model.spooled import SpooledColumn

if TYPE_CHECKING:
    from werdict.model.ragged import Integers

Scalar = str | int | float | bool | None
Rows = range | Sequence[int]
_Value = TypeVar("_Value")
_AUDIO_KEYS = ("audio_url", "audio_path", "audio_filepath", "audio")


class Segment(NamedTuple):
    """A stretch of an utterance: a turn, a cue or one timed word. Times are in seconds."""

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    # Each word with its own start and end, where the file has those.
    words: list[tuple[str, float | None, float | None]] | None = None


class Sound(TypedDict, total=False):
    """Where an utterance can be heard: its file or recording, and its seconds in that."""

    audio: str
    recording: str
    start: float
    end: float


class Entity(NamedTuple):
    """A tagged span of a reference, in characters from its start."""

    label: str
    start: int
    end: int


def is_valid_text(text: str) -> bool:
    """Whether a text has neither NUL, which parts a batch's texts, nor a surrogate, which UTF-8 lacks."""
    return "\0" not in text and (text.isascii() or text == text.encode(errors="replace").decode())


def take_rows(column: Sequence[_Value], rows: Rows) -> list[_Value]:
    if isinstance(rows, range):
        return cast(list[_Value], column[rows.start : rows.stop : rows.step])
    return [column[row] for row in rows]


@dataclass(frozen=True)
class Transcripts:
    """One side's raw utterances. Every column is as long as `texts`, or None if the source lacks it."""

    # This and `ids` are lists or, for a very large upload, each a `SpooledColumn`.
    texts: Sequence[str]
    # None where the position, counted from 1, is the id.
    ids: Sequence[str] | None = None
    speakers: list[str | None] | None = None
    recordings: list[str | None] | None = None
    starts: list[float | None] | None = None
    ends: list[float | None] | None = None
    # The pieces that a text was joined from, in order, where they have speakers or times.
    segments: list[list[Segment] | None] | None = None
    # What NIST's ignored segments left out of scoring, kept so that the job can be paired again.
    unscored: list[list[Segment] | None] | None = None
    # References beyond the first.
    alternatives: list[list[str] | None] | None = None
    # Each utterance's own keywords: a list of them, or a mapping to their weights.
    keywords: list[list[str] | dict[str, float] | None] | None = None
    metadata: dict[str, list[Scalar]] = field(default_factory=dict)
    # True if the texts hold NIST's alternations, such as `{ a / b c / @ }`.
    markup: bool = False
    # The path or address of each utterance's sound file.
    audio: list[str | None] | None = None
    # Spans of `texts`. Whatever changes a text must move them: see `spans.with_texts`.
    entities: list[list[Entity] | None] | None = None

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def lengths(self) -> "Integers":
        """The number of characters in each text."""
        import numpy as np

        if isinstance(self.texts, SpooledColumn):
            return np.array(self.texts.lengths)
        return np.fromiter(map(len, self.texts), np.int64, len(self.texts))

    def ids_or_positions(self, rows: Rows | None = None) -> Sequence[str]:
        if self.ids is None:
            return [str(row + 1) for row in (range(len(self)) if rows is None else rows)]
        return self.ids if rows is None else take_rows(self.ids, rows)

    def chosen_text(self, row: int, chosen: int) -> str:
        """Return one of an utterance's references, 0 being the first."""
        others = self.alternatives and self.alternatives[row]
        return others[chosen - 1] if chosen and others else self.texts[row]

    def chosen_texts(self, chosen: Iterable[int] | None) -> Sequence[str]:
        """Return the reference that counts in each row, given `Alignments.chosen`."""
        return self.texts if chosen is None else [self.chosen_text(*pair) for pair in enumerate(chosen)]

    def sound(self, row: int) -> Sound:
        columns = {"audio": self.audio, "recording": self.recordings, "start": self.starts, "end": self.ends}
        known = {name: each[row] for name, each in columns.items() if each and each[row] is not None}
        # In a table that has ids of its own, the column of files is read as metadata.
        named = (self.metadata[key][row] for key in _AUDIO_KEYS if key in self.metadata)
        files = (file for file in named if isinstance(file, str))
        return cast(Sound, {"audio": file} | known if (file := next(files, None)) else known)

    def take(self, rows: Rows) -> Self:
        """Return the given rows, each under the id that it has here."""
        columns: dict[str, Any] = {
            column.name: take_rows(values, rows)
            for column in fields(self)
            if isinstance(values := getattr(self, column.name), Sequence)
        }
        if self.ids is None:
            columns["ids"] = self.ids_or_positions(rows)
        metadata = {key: take_rows(values, rows) for key, values in self.metadata.items()}
        return replace(self, metadata=metadata, **columns)


@dataclass(frozen=True)
class Labels:
    """What utterances are found and grouped by, without their text."""

    ids: Sequence[str]
    speakers: list[str | None] | None
    recordings: list[str | None] | None
    metadata: dict[str, list[Scalar]]


@dataclass(frozen=True)
class Corpus:
    """Two sides, paired row by row."""

    reference: Transcripts
    hypothesis: Transcripts
    # True where no hypothesis was given and an empty text stands in; None if all were given.
    missing: list[bool] | None = None
    # True if cpWER is reported unasked. That is settled for a whole job, so that its parts agree.
    by_speaker: bool = False

    def __len__(self) -> int:
        return len(self.reference)

    def take(self, rows: Rows) -> "Corpus":
        missing = self.missing and take_rows(self.missing, rows)
        return Corpus(self.reference.take(rows), self.hypothesis.take(rows), missing, self.by_speaker)

    def labels(self) -> Labels:
        """Return the reference's labels, and the hypothesis's where the reference has none."""
        reference, hypothesis = self.reference, self.hypothesis
        return Labels(
            reference.ids_or_positions(),
            reference.speakers or hypothesis.speakers,
            reference.recordings or hypothesis.recordings,
            hypothesis.metadata | reference.metadata,
        )


_Part = TypeVar("_Part", Transcripts, Labels)


def _join_parts(parts: Sequence[_Part], sizes: Sequence[int]) -> _Part:
    """Put the parts' rows end to end, with None in the rows of a part that lacks a column."""

    def joined(columns: list[Any]) -> Any:
        values = chain.from_iterable(
            column or [None] * size for column, size in zip(columns, sizes, strict=True)
        )
        return SpooledColumn(values) if SpooledColumn in map(type, columns) else list(values)

    if len(parts) == 1:
        return parts[0]
    given = {column.name: list(map(attrgetter(column.name), parts)) for column in fields(parts[0])}
    columns: dict[str, Any] = {
        name: joined(values)
        for name, values in given.items()
        if {list, SpooledColumn} & set(map(type, values))
    }
    keys = dict.fromkeys(key for part in parts for key in part.metadata)
    metadata = {key: joined([part.metadata.get(key) for part in parts]) for key in keys}
    return replace(parts[0], metadata=metadata, **columns)


def join_transcripts(parts: Sequence[Transcripts]) -> Transcripts:
    """Put the parts' rows end to end. Either all of them have ids, or none has."""
    whole = _join_parts(parts, list(map(len, parts)))
    return replace(whole, markup=any(part.markup for part in parts))


def join_labels(parts: Sequence[Labels]) -> Labels:
    return _join_parts(parts, [len(part.ids) for part in parts])

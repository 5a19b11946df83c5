"""One file, as a reader sees it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Literal, Protocol

from werdict.errors import InputError, LimitError
from werdict.model.limits import Limits
from werdict.model.spooled import SpooledColumn

# What a file was given as.
FileRole = Literal["reference", "hypothesis", "pairs", "speakers", "labels"]

_CHUNK = 1 << 19
_SAMPLE_LINES = 100


class ReaderSettings(Protocol):
    """The settings that readers look at. `ReadSettings` has them, and is built on the table of readers."""

    @property
    def id_column(self) -> str | None: ...
    @property
    def reference_column(self) -> str | None: ...
    @property
    def hypothesis_column(self) -> str | None: ...
    @property
    def speaker_column(self) -> str | None: ...
    @property
    def sheet(self) -> str | None: ...
    @property
    def tier(self) -> str | None: ...
    @property
    def channel(self) -> int | str | None: ...
    @property
    def score_speaker_labels(self) -> bool: ...


@dataclass(slots=True)
class Source:
    name: str
    role: FileRole
    settings: ReaderSettings
    limits: Limits
    # The text or, while there is a `tail`, its first lines. Sniffers look at this.
    head: str = field(default="", repr=False)
    # Yields the rest of a large file in runs of whole lines, from the disk each time.
    tail: Callable[[], Iterator[str]] | None = field(default=None, repr=False)
    encoding: str | None = None
    data: bytes = field(default=b"", repr=False)
    # The id of the recording, if the file turns out to be one document.
    stem: str = ""
    # False if the side has other files too.
    is_alone: bool = True
    has_channels: bool = False
    # The column that was taken for the hypotheses by a name such as `text`, which references have too.
    assumed_column: str | None = None
    # The first cells of that column, and of those whose lists or objects could hold the true hypotheses.
    first_cells: dict[str, list[Any]] = field(default_factory=dict)
    # For each run of empty rows within a table: how many other rows stand above it, and its length.
    empty_rows: list[tuple[int, int]] = field(default_factory=list)
    is_spooled: bool = False
    # What the result should say about how the file was read.
    warnings: list[str] = field(default_factory=list)
    # The parsed value of a JSON file, which the sniffers and the reader share.
    json: Any = field(default=None, repr=False)
    _sample: list[str] | None = field(default=None, repr=False)

    @property
    def text(self) -> str:
        """The whole text. A reader that goes by `chunks` or `lines` instead needs far less memory."""
        if self.tail:
            self.head, self.tail = "".join([self.head, *self.tail()]), None
        return self.head

    @text.setter
    def text(self, text: str) -> None:
        self.head, self.tail = text, None

    def holds(self, part: str) -> bool:
        """Return whether some line of the text holds this."""
        return part in self.head or bool(self.tail and any(part in run for run in self.tail()))

    def start(self) -> str:
        """Return the start of the text, without leading white space."""
        return self.head[:2000].lstrip()

    def sample(self) -> list[str]:
        """Return the first lines that are neither blank nor NIST's comments, stripped."""
        if self._sample is None:
            filled = self.stripped_lines()
            if self.tail or ";;" in self.head:
                filled = (line for line in filled if not line.startswith(";;"))
            self._sample = list(islice(filled, _SAMPLE_LINES))
        return self._sample

    def new_column(self) -> list[str] | SpooledColumn:
        """Return an empty column for ids or texts, which is on disk for a very large upload."""
        return SpooledColumn() if self.is_spooled else []

    def release(self) -> None:
        """Free the content, once it has been read."""
        self.text, self.data, self.json, self._sample = "", b"", None, None

    def fault(self, code: str, detail: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(code, detail, remedy, file=self.name, line=line)

    def check_count(self, utterances: int) -> None:
        check_count(utterances, self.limits, self.name)

    def chunks(self, start: int = 0) -> Iterator[str]:
        """Yield runs of whole lines, so that a large file is never held a second time as a list of them."""
        for text in chain([self.head], self.tail() if self.tail else ()):
            while start < len(text):
                end = text.find("\n", start + _CHUNK) + 1 or len(text)
                yield text[start:end]
                start = end
            start -= len(text)

    def lines(self, start: int = 0) -> Iterator[str]:
        if start < len(self.head) < _CHUNK and not self.tail:
            return iter(self.head[start:].removesuffix("\n").split("\n"))
        return chain.from_iterable(chunk.removesuffix("\n").split("\n") for chunk in self.chunks(start))

    def stripped_lines(self) -> Iterator[str]:
        """Yield each line that is not blank, stripped."""
        return filter(None, map(str.strip, self.lines()))

    def filled_lines(self, comment: tuple[str, ...] = ()) -> Iterator[tuple[int, str]]:
        """Yield each line that is neither blank nor a comment, stripped, with its number."""
        for number, line in enumerate(map(str.strip, self.lines()), 1):
            if line and not line.startswith(comment):
                yield number, line

    def line_of(self, row: int, comment: tuple[str, ...] = ()) -> int | None:
        """Return the number of the filled line that gave a row."""
        return next(
            (number for seen, (number, _) in enumerate(self.filled_lines(comment)) if seen == row), None
        )


@contextmanager
def blamed_on(role: FileRole) -> Iterator[None]:
    """Name the role in a refusal of a file, since two sides' files may have the same name."""
    try:
        yield
    except InputError as fault:
        fault.field = fault.field or role
        raise


def check_count(utterances: int, limits: Limits, file: str | None = None) -> None:
    if utterances > limits.max_utterances:
        raise LimitError(
            "too_many_utterances",
            f"The input holds more than the limit of {limits.max_utterances:,} utterances.",
            "Split it into several jobs, or raise WERDICT_MAX_UTTERANCES.",
            file=file,
            field=None if file else "utterances",
        )


def quoted(text: object) -> str:
    """Quote the start of a value for a message."""
    return repr(text[:60] if isinstance(text, str) else text)[:100]

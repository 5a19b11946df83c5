"""Alignments laid out as in sclite's `pra` report."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest

from werdict.alignments import Operation, Step
from werdict.metrics import Metrics
from werdict.result import Result

LINE_WIDTH = 1000

_LABELS = ("REF:  ", "HYP:  ", "Eval: ")
_MARKS: dict[Operation, str] = {"hit": "", "substitution": "S", "deletion": "D", "insertion": "I"}
# The file is read in terminals, where these would move the cursor or start a line.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def _width(text: str) -> int:
    """In the cells of a terminal."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def _column(step: Step, shout: bool) -> tuple[str, str, str]:
    """The three cells of a step, equally wide, each with a space after it."""
    words = [(word or "").replace(" ", "␣") for word in (step.reference, step.hypothesis)]
    said, heard = (_printable(word.upper() if shout and step.op != "hit" else word) for word in words)
    width = max(_width(said), _width(heard), 1)
    gap = "" if step.op == "hit" else "*" * width
    said, heard, mark = (
        cell + " " * (width - _width(cell) + 1) for cell in (said or gap, heard or gap, _MARKS[step.op])
    )
    return said, heard, mark


def _scores(metrics: Metrics) -> str:
    return f"(#C #S #D #I) {metrics.hits} {metrics.substitutions} {metrics.deletions} {metrics.insertions}"


def _blocks(columns: list[tuple[str, str, str]]) -> Iterator[list[tuple[str, str, str]]]:
    first = width = 0
    for place, (_, _, mark) in enumerate(columns):
        if width and width + len(mark) > LINE_WIDTH:
            yield columns[first:place]
            first, width = place, 0
        width += len(mark)
    yield columns[first:]


def aligned_text(result: Result) -> Iterator[str]:
    options = result.options
    # Capitals mark errors, unless case is itself scored.
    shout = not options.keep_case and options.normalizer != "none"
    column = lru_cache(100_000)(lambda step: _column(step, shout))
    yield f"Signature: {result.signature}\nTotals: {_scores(result.metrics)}\n\n"
    for utterance in result.utterances:
        yield f"id: ({_printable(utterance.id)})\nScores: {_scores(utterance.metrics)}\n"
        for block in _blocks(list(map(column, utterance.steps(raw=False)))):
            for label, cells in zip_longest(_LABELS, zip(*block, strict=True), fillvalue=()):
                yield f"{label}{''.join(cells)}".rstrip() + "\n"
            yield "\n"

"""Alignments laid out as in sclite's `pra` report."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import zip_longest

from werdict.model.alignments import Operation
from werdict.model.counts import Metrics
from werdict.model.formatting import display_width, printable
from werdict.results.result import Result

LINE_WIDTH = 1000

_LABELS = ("REF:  ", "HYP:  ", "Eval: ")
_MARKS: dict[Operation, str] = {"hit": "", "substitution": "S", "deletion": "D", "insertion": "I"}


def _column(
    op: Operation, reference: str | None, hypothesis: str | None, restyled: bool, shout: bool
) -> tuple[str, str, str]:
    """Return the three cells of a step, equally wide, each with a space after it."""
    words = [(word or "").replace(" ", "␣") for word in (reference, hypothesis)]
    ref, hyp = (printable(word.upper() if shout and op != "hit" else word) for word in words)
    width = max(display_width(ref), display_width(hyp), 1)
    gap = "" if op == "hit" else "*" * width
    ref, hyp, mark = (
        cell + " " * (width - display_width(cell) + 1)
        for cell in (ref or gap, hyp or gap, _MARKS[op] or "~" * restyled)
    )
    return ref, hyp, mark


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
    shout = options.folds_case
    column = lru_cache(100_000)(partial(_column, shout=shout))
    yield f"Signature: {result.signature}\nTotals: {_scores(result.metrics)}\n\n"
    for utterance in result.utterances:
        yield f"id: ({printable(utterance.id)})\n"
        if "start" in (sound := utterance.sound) and "end" in sound:
            yield f"Times: {sound['start']} {sound['end']}\n"
        yield f"Scores: {_scores(utterance.metrics)}\n"
        steps = utterance.columns(raw=False)
        # What the system wrote stands under the first word that it was restyled as.
        written = [
            raw or (None if style and op == "hit" else word)
            for op, word, raw, style in zip(
                steps.ops, steps.hypothesis, steps.raw_hypothesis, steps.style, strict=True
            )
        ]
        restyled = map(bool, steps.style)
        for block in _blocks(list(map(column, steps.ops, steps.reference, written, restyled))):
            lines = zip_longest(_LABELS, zip(*block, strict=True), fillvalue=())
            yield "".join([f"{label}{''.join(cells)}".rstrip() + "\n" for label, cells in lines]) + "\n"

"""An utterance's reference above its hypothesis, folded to the terminal's width."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from werdict.model.formatting import counted, rate_name
from werdict_cli.terminal import Piece, Span, out, screen_width, width_of
from werdict_cli.views.figures import percent

if TYPE_CHECKING:
    from werdict.model.schemas.result import StepDict, UtteranceDict

COLOURS = {"substitution": "yellow", "deletion": "red", "insertion": "cyan"}
_LABELS = ("REF  ", "HYP  ", "     ")
_MOST_LINES = 5

_Column = tuple[int, "StepDict"]


def show_alignment(utterance: "UtteranceDict", unit: str) -> None:
    """Print an alignment. Of a long one that has `matches`, print only the lines that hold them."""
    metrics = utterance["metrics"]
    gap = int("wer" in metrics)
    out()
    share = f"{counted(metrics['errors'], 'error')} in {counted(metrics['reference_length'], unit)}"
    missing = ", no hypothesis" if utterance.get("missing") else ""
    figures = f"  {rate_name(unit)} {percent(metrics['error_rate'])}, {share}{missing}"
    out(Span("Utterance ", dim=True), Span(utterance["id"], bold=True), Span(figures, dim=True))
    lines = list(_folded(utterance["alignment"], gap))
    if len(lines) > _MOST_LINES:
        sought = {step for start, end in utterance.get("matches", ()) for step in range(start, end)}
        starts = accumulate(map(len, lines), initial=utterance["alignment_start"])
        spans = zip(lines, pairwise(starts), strict=True)
        holding = [line for line, span in spans if not sought.isdisjoint(range(*span))]
        if 0 < len(holding) < len(lines):
            out(
                Span(f"{len(holding):,} of {len(lines):,} lines. To see all, filter by --id alone.", dim=True)
            )
            lines = holding
    for place, columns in enumerate(lines):
        if place:
            out()
        cells = [_cells(width, step) for width, step in columns]
        labels = _LABELS if any(_mark(step) for _, step in columns) else _LABELS[:2]
        for row, label in enumerate(labels):
            out(Span(label, dim=True), *_pieces(columns, [each[row] for each in cells], gap))


def _cells(width: int, step: "StepDict") -> list[str]:
    # The letter tells the kind of error where there is no colour.
    mark = _mark(step)
    return [*(word or ("*" * width if step["op"] != "hit" else "") for word in _words(step)), mark]


def _pieces(columns: list[_Column], cells: list[str], gap: int) -> Iterator[Piece]:
    """Yield a line's pieces. All between two errors is one, since a call has thousands of words."""
    plain = ""
    for (width, step), cell in zip(columns, cells, strict=True):
        if colour := COLOURS.get(step["op"]):
            yield from (plain, Span(cell, colour))
            plain = ""
        else:
            plain += cell
        plain += " " * (width - width_of(cell) + gap)
    yield plain.rstrip()


def _mark(step: "StepDict") -> str:
    return "~" * ("style" in step) if step["op"] == "hit" else step["op"][0].upper()


def _words(step: "StepDict") -> list[str]:
    words = [step["reference"] or "", step["hypothesis"] or ""]
    if "style" in step:
        # What the system wrote stands under the first word that it was restyled as.
        words[1] = step.get("raw_hypothesis", "" if step["op"] == "hit" else words[1])
        return words
    return words if step["op"] == "hit" else [word.replace(" ", "␣") for word in words]


def _folded(steps: list["StepDict"], gap: int) -> Iterator[list[_Column]]:
    room = screen_width() - len(_LABELS[0]) + gap
    line: list[_Column] = []
    used = 0
    for step in steps:
        width = max(*map(width_of, _words(step)), len(_mark(step)))
        if line and used + width + gap > room:
            yield line
            line, used = [], 0
        line.append((width, step))
        used += width + gap
    yield line

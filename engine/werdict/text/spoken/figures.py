"""Find the figures in a snippet, and their values."""

import re
from typing import NamedTuple

from werdict.model.languages import language_of
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.neighbours import FOLLOWING_TEXT, Following, Neighbours, Scale

VULGAR = "¼½¾⅐-⅞"
HAS_FIGURES = re.compile(rf"[0-9{VULGAR}]")
MARK = re.compile(r"([^0-9])")

_AND_FOLLOWING = f"(?=({FOLLOWING_TEXT}))"
_FIGURE = re.compile(r"(?:(?<![^\s$€£~<>-])[.,])?[0-9]+(?:[.,:/'٫٬·][0-9]+)*" + _AND_FOLLOWING)
_SPACED_THOUSANDS = re.compile(
    r"(?<![0-9.,:/])[1-9][0-9]{0,2}(?: [0-9]{3})+(?![0-9])(?:[.,][0-9]+)?" + _AND_FOLLOWING
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2})+(?=,))?([.,'٬ ])[0-9]{3}(?:\1[0-9]{3})*(?![0-9])")
# Longer figures are only read digit by digit.
LONGEST = 40


class Figure(NamedTuple):
    """Digits with any marks between them, and the words that belong to them."""

    start: int
    end: int
    written: str
    # The digits on each side of the decimal mark. `whole` is empty if this is not one value, as in 120/80.
    whole: str
    fraction: str
    # The symbol before it, if any, and where that starts.
    currency: str
    currency_start: int
    following: Following

    @property
    def scales(self) -> list[Scale]:
        return self.following.money_scales if self.currency else self.following.scales


class FigureFinder:
    """Finds figures by a language's decimal and grouping marks."""

    def __init__(self, grammar: Grammar, neighbours: Neighbours, decimal_comma: bool) -> None:
        self._neighbours = neighbours
        self._groups_by_space = language_of(grammar.language).decimal_comma
        self._usual_mark = "," if decimal_comma else "."
        self._decimal_marks = ".,٫·" if decimal_comma or grammar["either_decimal_mark"] else ".٫·"

    def find(self, text: str) -> list[Figure]:
        """Return the figures in order, and after them any that have spaces between their thousands."""
        matches, found = list(_FIGURE.finditer(text)), []
        if self._groups_by_space and len(matches) > 1:
            matches += _SPACED_THOUSANDS.finditer(text)
        for match in matches:
            (start, end), written = match.span(), match[0]
            whole, fraction = self._value(written) if len(written) <= LONGEST else ("", "")
            symbol, first = self._neighbours.currency_before(text, start)
            following = self._neighbours.read(match[1])
            found.append(Figure(start, end, written, whole, fraction, symbol, first, following))
        return found

    def _value(self, written: str) -> tuple[str, str]:
        """Return the digits before and after the decimal mark, or none if this is not one value."""
        if written.isdigit():
            return written, ""
        whole, grouped = "", _THOUSANDS.match(written)
        if grouped and (grouped[1] != self._usual_mark or grouped[0].count(grouped[1]) > 1):
            whole, written = MARK.sub("", grouped[0]), written[grouped.end() :]
        head, *rest = MARK.split(written)
        if len(rest) > 2 or (rest and rest[0] not in self._decimal_marks):
            return "", ""
        return whole + head or "0", rest[1] if rest else ""

"""Find the punctuation mark that follows each word."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from werdict.metrics.written.tracing import WrittenSide, WrittenText
from werdict.model.ragged import Indexes, Mask, concatenated_ranges, distinct, offsets_of, rows_of

# Each mark with its forms in other scripts. Of several after one word, the last in this table counts.
_FORMS = {
    # The dot of an abbreviation, which may or may not end a sentence too.
    "abbreviation": "",
    ",": ",，、､،၊፣",
    ":": ":：",
    ";": ";；؛፤\u037e",
    ".": ".．。｡।॥۔։።။។",
    "…": "…",
    "!": "!！‼",
    "?": "?？؟፧⁇⁈⁉",
}
MARKS = list(_FORMS)
ABBREVIATION, FULL_STOP, _ELLIPSIS = map(MARKS.index, ("abbreviation", ".", "…"))
_CODES = {form: code for code, forms in enumerate(_FORMS.values()) for form in forms}
_NO_MARK = -1
_CODE_TABLE = np.full(ord(max(_CODES)) + 2, _NO_MARK, np.int8)
_CODE_TABLE[list(map(ord, _CODES))] = list(_CODES.values())

_MARK = f"[{''.join(_CODES)}]"
_RUN = re.compile(f"{_MARK}+")
# Between digits these are part of a number or a time.
_SEPARATORS = ".,:"
_SHORT_FORMS = "mr|mrs|ms|dr|prof|st|sr|sra|jr|mme|mlle|vs|etc|inc|corp|ltd"
_LONGEST_SHORT_FORM = 4
# Read backwards from the dot: a title, dotted initials, or one capital that is not the word I.
_ABBREVIATED = regex.compile(
    rf"(?r)(?:(?<![\w'’&])(?:(?i:{_SHORT_FORMS})|(?!I)\p{{Lu}})|\p{{Cased}}\.\p{{Cased}})"
)
_SHORT_PIECES = frozenset(f"{form}." for form in _SHORT_FORMS.split("|"))


def ends_with(spelling: str, mark: str) -> bool:
    """Whether a mark, in any script's form, is among the punctuation after a word."""
    return not set(_FORMS.get(mark, "")).isdisjoint(regex.search(r"(?r)\p{P}*$", spelling)[0])


class Marks(NamedTuple):
    """At most one mark for each word of a side, in order."""

    # The place among the side's words of the word before it.
    words: Indexes
    rows: Indexes
    codes: Indexes

    def take(self, chosen: Mask) -> "Marks":
        return Marks(*(column[chosen] for column in self))


def _is_digit(characters: NDArray[np.uint32]) -> Mask:
    return (characters >= ord("0")) & (characters <= ord("9"))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _marks_in(spelling: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """Yield each mark of a piece: how many of the piece's words follow it, and its code."""
    words_before = {
        letters: count for count, letters in enumerate(accumulate(map(_letters, words), initial=0))
    }
    total, letters, done = _letters(spelling), 0, 0
    for run in _RUN.finditer(spelling):
        letters, done = letters + _letters(spelling[done : run.start()]), run.end()
        marks = run[0]
        if "..." in marks:
            codes = [_ELLIPSIS]
        elif marks[0] == "." and _ABBREVIATED.match(spelling, 0, run.start()):
            codes, marks = [ABBREVIATION], marks[1:]
        else:
            codes = []
        code = max(codes + [_CODES[mark] for mark in marks])
        if letters == total:
            yield 0, code
        # Not within a number, and not the dots and colons of an address.
        elif letters in words_before and run[0] not in (".", ":"):
            yield len(words) - words_before[letters], code


class MarkFinder:
    """Reads the marks of each distinct piece once."""

    def __init__(self, text: WrittenText) -> None:
        self._word_counts = np.diff(text.piece_words.offsets)
        characters, ends = text.characters, text.ends
        table = _CODE_TABLE.take(characters, mode="clip")
        positions = np.flatnonzero(table != _NO_MARK)
        in_number = _is_digit(characters[positions - 1]) & _is_digit(characters[positions + 1])
        positions = positions[~(in_number & np.isin(characters[positions], list(map(ord, _SEPARATORS))))]
        pieces, codes = np.searchsorted(ends, positions), table[positions]
        # Most marks just end a piece. The others, and what may be an abbreviation, need a closer look.
        unusual = np.zeros(len(ends), bool)
        unusual[pieces[characters[positions + 1] != 0]] = True
        short = np.diff(ends, prepend=-1)[pieces] <= _LONGEST_SHORT_FORM + 2
        for piece in pieces[short & (codes == FULL_STOP)].tolist():
            spelling = text.spellings[piece]
            if len(spelling) == 2 or spelling.lower().lstrip("\"'“‘(") in _SHORT_PIECES:
                unusual[piece] = True
        usual = ~unusual[pieces]
        others = [
            (piece, *mark)
            for piece in distinct(pieces[~usual])
            for mark in _marks_in(text.spellings[piece], text.words_of(piece))
        ]
        found = np.column_stack([pieces, np.zeros_like(pieces), codes])[usual]
        found = np.concatenate([found, np.array(others, np.intp).reshape(-1, 3)])
        pieces, self._words_after, self._codes = found[np.argsort(found[:, 0], kind="stable")].T
        self._counts = np.bincount(pieces, minlength=len(ends))
        self._starts = offsets_of(self._counts)

    def find(self, side: WrittenSide) -> Marks:
        ids, offsets = side.pieces.ids, side.words.offsets
        places = np.flatnonzero((self._counts > 0).take(ids))
        if not len(places):
            return Marks(places, places, places)
        counts = self._counts[ids[places]]
        entries = concatenated_ranges(self._starts[ids[places]], counts)
        places = np.repeat(places, counts)
        words = np.cumsum(self._word_counts.take(ids))[places] - 1 - self._words_after[entries]
        rows = rows_of(places, side.pieces.offsets)
        # A mark before an utterance's first word follows none.
        words, rows, codes = Marks(words, rows, self._codes[entries]).take(words >= offsets[rows])
        firsts = np.flatnonzero(np.diff(words, prepend=-1))
        marks = Marks(words[firsts], rows[firsts], np.maximum.reduceat(codes, firsts))
        marks.codes[(marks.codes == ABBREVIATION) & (marks.words + 1 == offsets[marks.rows + 1])] = FULL_STOP
        return marks

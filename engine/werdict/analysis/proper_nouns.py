"""Which reference words are names, going by the raw text's capitals."""

import re
from collections.abc import Callable

import numpy as np
import regex

from werdict.model.alignments import Alignments, Ids
from werdict.model.languages import language_of
from werdict.model.options import Options
from werdict.model.ragged import Indexes, Mask, concatenated_ranges, distinct, rows_of
from werdict.text.boundaries import boundary_classes
from werdict.text.phrase_lists import ABSENT, Phrases

# Read from the end. A title or an initial ends no sentence; a change of speaker and a tag do.
_ENDS_SENTENCE = regex.compile(
    r"(?r)(?:(?<!^(?:Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Mme|\p{Lu}))[\p{Sentence_Terminal}…:]\p{P}{0,4}|[\]>]|^[-–—]+)"
)
# A capital after an opening quote starts a sentence. Tags, speakers' labels, I and OK are no names either.
_NOT_A_NAME = re.compile(r"""["'“‘«„¿¡\[<-]|(?:I(?:['’]\w+)?|OK)\W*$|.*:$""")
_LONGEST_NAME = 100


def _name_in(spelling: str) -> str:
    """Return the part of a spelling that may be a name, if any."""
    if len(spelling) > _LONGEST_NAME or _NOT_A_NAME.match(spelling):
        return ""
    if "-" not in spelling:
        return spelling if spelling != spelling.lower() else ""
    # Of "Boston-based", only "Boston".
    return "-".join([part for part in spelling.split("-") if part != part.lower()])


def _holds(test: Callable[[str], object], spellings: list[str], pieces: Ids) -> Mask:
    """Apply a test to every piece, calling it once for each distinct spelling."""
    tested, outcomes = distinct(pieces), np.zeros(len(spellings), bool)
    outcomes[tested] = np.fromiter(map(test, map(spellings.__getitem__, tested)), bool, len(tested))
    return outcomes.take(pieces)


def _has_inner_capital(spelling: str) -> bool:
    """Whether its capitals make it a name wherever it stands, as in NASA, McDonald and iPhone."""
    return spelling[1:] != spelling[1:].lower()


def _capitalized(texts: list[str]) -> tuple[list[str], Indexes, Indexes]:
    """Return the spellings whose capitals do not just start a sentence, and each use's spelling and row."""
    # Here, so that reading a stored analysis does not load numba.
    from werdict.text.interner import Interner

    symbols = Interner(boundary_classes(tags=True))
    pieces = symbols.intern(texts)
    spellings = symbols.strings()
    positions = np.flatnonzero(~np.fromiter(map(str.islower, spellings), bool).take(pieces.ids))
    rows, found, before = rows_of(positions, pieces.offsets), pieces.ids[positions], pieces.ids[positions - 1]
    starts = positions == pieces.offsets[rows]
    after_mark = ~starts & ~_holds(str.isalnum, spellings, before)
    starts[after_mark] = _holds(_ENDS_SENTENCE.match, spellings, before[after_mark])
    telling = ~starts
    telling[starts] = _holds(_has_inner_capital, spellings, found[starts])
    # Where every word has a capital, capitals say nothing.
    telling &= np.bincount(rows)[rows] < np.diff(pieces.offsets)[rows]
    listed = distinct(found[telling])
    places = np.zeros(len(spellings), np.intp)
    places[listed] = np.arange(len(listed))
    return [_name_in(spellings[piece]) for piece in listed], places[found[telling]], rows[telling]


def name_positions(texts: list[str], alignments: Alignments, options: Options) -> Indexes:
    """Return the places of the names in `alignments.reference.ids`.

    A word is a name throughout an utterance if at least half its uses there have a telling capital. So no
    token has to be traced to its raw spelling, which some normalizers make impossible.
    """
    none = np.zeros(0, np.intp)
    if language_of(options.language).capitalizes_nouns or _lack_mixed_case(texts):
        return none
    spellings, used, rows = _capitalized(texts)
    if not len(used):
        return none
    size, reference = len(alignments.vocabulary), alignments.reference
    words = Phrases(spellings, options).translated(alignments.vocabulary)
    lengths = np.diff(words.offsets)[used]
    tokens, rows = words.ids[concatenated_ranges(words.offsets[used], lengths)], np.repeat(rows, lengths)
    keys, capitals = np.unique((rows * size + tokens)[tokens != ABSENT], return_counts=True)
    possible = np.zeros(size, bool)
    possible[keys % size] = True
    has_name = np.bincount(keys // size, minlength=len(alignments)) > 0
    positions = np.flatnonzero(possible.take(reference.ids) & np.repeat(has_name, np.diff(reference.offsets)))
    candidates = rows_of(positions, reference.offsets) * size + reference.ids[positions]
    places = np.searchsorted(keys, candidates).clip(max=len(keys) - 1)
    matched = keys[places] == candidates
    positions, places = positions[matched], places[matched]
    named: Indexes = positions[(2 * capitals >= np.bincount(places, minlength=len(keys)))[places]]
    return named


def _lack_mixed_case(texts: list[str]) -> bool:
    # Many texts at a time, and not by islower, which looks each character up.
    batches = (" ".join(texts[start : start + 256]) for start in range(0, len(texts), 256))
    return all(text == text.lower() or (text.isascii() and text == text.upper()) for text in batches)

"""Which reference words are names, going by the raw text's capitals."""

import numpy as np
import regex

from werdict.alignments import Alignments
from werdict.analysis.arrays import Indexes, rows_of, spread
from werdict.analysis.phrases import ABSENT, Phrases
from werdict.options import Options
from werdict.symbols import Symbols
from werdict.text.boundaries import boundary_classes

# They give every noun a capital.
CAPITALIZING_LANGUAGES = ("de", "lb", "gsw")

_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Sr|Sra|Mme"
_ENDS_SENTENCE = regex.compile(
    rf"(?<!^(?:{_TITLES}|\p{{Lu}}))[\p{{Sentence_Terminal}}…:]\p{{P}}*$|^(?:>>|[-–—]+|[\[<].*[\]>])$",
    regex.V1,
)
# A capital after an opening quote starts a sentence; tags, speakers' labels and the English I are no names.
_NOT_A_NAME = regex.compile(r"""[\p{Pi}"'„¿¡\[<-]|I(?:['’]\p{L}+)?\p{P}*$|OK\p{P}*$|.*:$""")
# As in NASA, McDonald and iPhone, which are names wherever they stand.
_INNER_CAPITAL = regex.compile(r"\p{L}\p{Lu}")
# Up to the last stretch that has a capital: of "Boston-based", only "Boston" is the name.
_NAME = regex.compile(r"[\p{L}\p{M}\p{N}'’.&]*\p{Lu}(?:.*\p{Lu})?[\p{L}\p{M}\p{N}'’.&]*")
_LONGEST_NAME = 100


def _capitalized(texts: list[str]) -> tuple[list[str], Indexes, Indexes]:
    """Spellings whose capitals no sentence's start explains; for each use, its spelling and its row."""
    symbols = Symbols(boundary_classes(tags=True))
    pieces = symbols.intern(texts)
    spellings = symbols.strings()
    lower = np.fromiter(map(str.islower, spellings), bool, len(spellings))
    names, anywhere = {}, np.zeros(len(spellings), bool)
    for piece in np.flatnonzero(~lower).tolist():
        spelling = spellings[piece][:_LONGEST_NAME]
        if not _NOT_A_NAME.match(spelling) and (name := _NAME.search(spelling)):
            names[piece] = name[0]
            anywhere[piece] = _INNER_CAPITAL.search(spelling) is not None
    places = np.full(len(spellings), -1)
    places[list(names)] = np.arange(len(names))
    positions = np.flatnonzero(places.take(pieces.ids) >= 0)
    rows, found, before = rows_of(positions, pieces.offsets), pieces.ids[positions], pieces.ids[positions - 1]
    ends = np.zeros(len(spellings), bool)
    for piece in np.flatnonzero(np.bincount(before)).tolist():
        ends[piece] = _ENDS_SENTENCE.search(spellings[piece][-_LONGEST_NAME:]) is not None
    starts_sentence = (positions == pieces.offsets[rows]) | ends[before]
    # Where every word has a capital, capitals say nothing.
    lower_before = np.concatenate([[0], np.cumsum(lower.take(pieces.ids))])
    has_lower = np.diff(lower_before[pieces.offsets]) > 0
    kept = has_lower[rows] & (anywhere[found] | ~starts_sentence)
    return list(names.values()), places[found[kept]], rows[kept]


def name_positions(texts: list[str], alignments: Alignments, options: Options) -> Indexes:
    """Places in `alignments.reference.ids`.

    A word is a name throughout an utterance if at least half its uses there have a telling capital. So no
    token has to be traced to its raw spelling, which some normalizers make impossible.
    """
    none = np.zeros(0, np.intp)
    if options.primary_language in CAPITALIZING_LANGUAGES or all(map(_has_one_case, texts)):
        return none
    spellings, used, rows = _capitalized(texts)
    if not len(used):
        return none
    size, reference = len(alignments.vocabulary), alignments.reference
    words = Phrases(spellings, options).translated(alignments.vocabulary)
    lengths = np.diff(words.offsets)[used]
    tokens, rows = words.ids[spread(words.offsets[used], lengths)], np.repeat(rows, lengths)
    keys, capitals = np.unique((rows * size + tokens)[tokens != ABSENT], return_counts=True)
    possible = np.zeros(size, bool)
    possible[keys % size] = True
    positions = np.flatnonzero(possible.take(reference.ids))
    candidates = rows_of(positions, reference.offsets) * size + reference.ids[positions]
    places = np.searchsorted(keys, candidates).clip(max=len(keys) - 1)
    matched = keys[places] == candidates
    positions, places = positions[matched], places[matched]
    named: Indexes = positions[(2 * capitals >= np.bincount(places, minlength=len(keys)))[places]]
    return named


def _has_one_case(text: str) -> bool:
    # Quicker than islower, which looks each character up.
    return text == text.lower() or text == text.upper()

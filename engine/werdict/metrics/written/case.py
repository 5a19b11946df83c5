"""Whether the words that were recognized have the right capitals."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import regex

from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.detection import detection_quotients
from werdict.metrics.written.tracing import WrittenSide, WrittenText
from werdict.model.alignments import HIT, Ids
from werdict.model.counts import Ratio, ratio
from werdict.model.ragged import Indexes, Mask, distinct, offsets_of, rows_of
from werdict.model.tally import Tally

# A word's shape has a bit for each of its first letters, set for a capital.
_SHAPE_BITS = 31
_INITIAL = 1
# A filler that starts a sentence. Some transcribers write every filler in capitals.
_OPENING = regex.compile(r"\p{Lu}\p{Ll}")


def _shapes_in(spelling: str, words: list[str]) -> Iterator[int]:
    """Yield the shape of each word of a piece. Each takes as many of its letters as it has."""
    capitals = (letter.isupper() for letter in spelling if letter.isalpha())
    for word in words:
        own = list(islice(capitals, sum(map(str.isalpha, word)) if len(words) > 1 else _SHAPE_BITS))
        yield sum(capital << place for place, capital in enumerate(own[:_SHAPE_BITS]))


def _shapes(text: WrittenText) -> Ids:
    """Return the shape of each word of each distinct piece."""
    offsets, characters = text.piece_words.offsets, text.characters
    shapes = np.zeros(len(text.piece_words.ids), np.int32)
    capitals = np.flatnonzero(np.char.isupper(characters.view("<U1")))
    pieces = np.searchsorted(text.ends, capitals)
    # Most are the first letter of a piece that is one word. The last character of all is a NUL.
    plain = (characters[capitals - 1] == 0) & (np.diff(offsets)[pieces] == 1)
    shapes[offsets[pieces[plain]]] = _INITIAL
    for piece in distinct(pieces[~plain]):
        shapes[offsets[piece] : offsets[piece + 1]] = [
            *_shapes_in(text.spellings[piece], text.words_of(piece))
        ]
    return shapes


def _word_shapes(text: WrittenText, side: WrittenSide, shapes: Ids) -> Ids:
    """Return the shapes of a side's words. A filler's capital, as in "Um, so", passes to the next word."""
    found, (pieces, offsets) = text.for_each_word(side.pieces, shapes).ids, side.pieces
    counts = np.diff(text.piece_words.offsets)
    opens = counts == 0
    opens[opens] = [bool(_OPENING.match(text.spellings[piece])) for piece in np.flatnonzero(opens).tolist()]
    if len(fillers := np.flatnonzero(opens[pieces])):
        following = offsets_of(counts[pieces])[fillers]
        following = following[following < side.words.offsets[rows_of(fillers, offsets) + 1]]
        found[following] = np.maximum(found[following], _INITIAL)
    return found


def _at_hits(side: WrittenSide, values: Ids, hits: Indexes | slice) -> Ids:
    # A token may be traced to the end of the text, if nothing was written for it.
    return np.append(values, np.int32(0))[side.hits[hits]]


def _start_alike(text: WrittenText, hits: Indexes) -> Mask:
    ref, hyp = (_at_hits(side, side.words.ids, hits).tolist() for side in (text.reference, text.hypothesis))
    words = text.vocabulary
    return np.array([words[one][:1] == words[other][:1] for one, other in zip(ref, hyp, strict=True)], bool)


class Case(Metric):
    def measure(self, part: LivePart) -> Measurement:
        text = WrittenText(part)
        shapes, sides = _shapes(text), (text.reference, text.hypothesis)
        ref, hyp = (_at_hits(side, _word_shapes(text, side, shapes), slice(None)) for side in sides)
        hits = np.flatnonzero((ref | hyp) != 0)
        ref, hyp = ref[hits], hyp[hits]
        # "I'm" and "i am" can be compared by their first letter, and "Twenty" and "20" not at all.
        restyled = np.flatnonzero(~(text.reference.unchanged[hits] & text.hypothesis.unchanged[hits]))
        compared = _start_alike(text, hits[restyled]) * np.int32(_INITIAL)
        ref[restyled] &= compared
        hyp[restyled] &= compared
        rows = rows_of(hits, offsets_of(text.alignments.counts[:, HIT]))
        counted = {
            "reference_count": ref != 0,
            "hypothesis_count": hyp != 0,
            "hits": (ref == hyp) & (ref != 0),
        }
        counts = {name: np.bincount(rows[chosen], minlength=part.size) for name, chosen in counted.items()}
        ratios = {name: Ratio(*terms) for name, terms in detection_quotients(counts, "case_").items()}
        return Measurement({name: int(column.sum()) for name, column in counts.items()}, ratios)

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {name: ratio(*terms) for name, terms in detection_quotients(totals, "case_").items()}

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals["reference_count"]:
            yield "No recognized word has a capital in the references, so case recall is undefined."

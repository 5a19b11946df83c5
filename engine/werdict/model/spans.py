"""Keep entities on their words while a reference's text changes."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from werdict.model.corpus import Entity, Transcripts

# A word, or any other one character. From Thai on, scripts may have no spaces.
_TOKEN = re.compile(r"[^\W\u0e00-\U0010ffff]+|.", re.DOTALL)


def with_texts(side: Transcripts, texts: Sequence[str]) -> Transcripts:
    """Return a side with other texts. Each entity covers whatever now stands in its place, if anything."""
    entities = side.entities and [
        _moved(spans, old, new) if spans and old != new else spans
        for spans, old, new in zip(side.entities, side.texts, texts, strict=True)
    ]
    return replace(side, texts=texts, entities=entities)


def _moved(spans: list[Entity], old: str, new: str) -> list[Entity] | None:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    old_starts, new_starts = ([*accumulate(map(len, tokens), initial=0)] for tokens in (before, after))
    # For each old token, the characters that take its place.
    places: list[tuple[int, int]] = []
    done = 0
    for same in Levenshtein.opcodes(before, after, score_hint=1).as_matching_blocks():
        places += [(new_starts[done], new_starts[same.b])] * (same.a - len(places))
        done = same.b + same.size
        places += pairwise(new_starts[same.b : done + 1])
    moved = [
        Entity(
            label,
            places[bisect_right(old_starts, start) - 1][0],
            places[bisect_right(old_starts, end - 1) - 1][1],
        )
        for label, start, end in spans
    ]
    return [span for span in moved if new[span.start : span.end].strip()] or None

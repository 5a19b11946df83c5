"""Likely faults in the references, each with the text that would mend it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, Alignments
from werdict.model.corpus import Transcripts
from werdict.model.listed_order import in_listed_order
from werdict.model.part import Part
from werdict.model.schemas.suspects import Heard, Suspect
from werdict.results.result import Result
from werdict.results.token_places import TokenFinder, TokenPlaces
from werdict.results.word_times import segment_at, times_at
from werdict.statistics import mending
from werdict.statistics.comparability import ComparisonKey, require_comparable
from werdict.statistics.consensus import Consensus
from werdict.statistics.mending import Mend

# Tokens on each side of a place: those that identify it, and those that are shown of each system.
_IDENTIFYING, _SHOWN = 2, 4


class Suspects:
    """The places, likeliest first. Each is spelt out only when it is asked for.

    The results must be of different systems, with their utterances in one order. `references` is what they
    were scored on, where that had other utterances: an STM's segments are scored as whole recordings.
    """

    def __init__(
        self, results: Sequence[Result], names: Sequence[str], references: Transcripts | None = None
    ) -> None:
        for other in results[1:]:
            require_comparable(ComparisonKey.of(results[0]), ComparisonKey.of(other))
        self._results, self._names = results, names
        same_units = not references or references.ids_or_positions() == results[0].labels.ids
        self._references = None if same_units else references
        self._options = results[0].options
        self._consensus = Consensus(results)
        self._places = self._consensus.places
        self._found: dict[tuple[int, str], TokenPlaces] = {}
        self._found_row = -1
        self._listed: dict[int, tuple[Part, Alignments]] = {}

    def __len__(self) -> int:
        return len(self._places.rows)

    def keys_among(self, wanted: set[str]) -> dict[int, str]:
        """Return the numbers of the places that have one of these keys."""
        utterances, ids = {key.partition("-")[0] for key in wanted}, self._results[0].labels.ids
        rows = self._places.rows.tolist() if wanted else []
        keys = {
            number: self._key(number) for number, row in enumerate(rows) if _digest(ids[row]) in utterances
        }
        return {number: key for number, key in keys.items() if key in wanted}

    def spelt_out(self, numbers: Sequence[int]) -> list[Suspect]:
        """Return these places, less any that cannot be found in the raw text."""
        # In the order of storage, so that each part is loaded once.
        in_order = sorted(numbers, key=lambda number: self._places.rows[number])
        suspects = {number: self._suspect(number) for number in in_order}
        return [suspect for number in numbers if (suspect := suspects[number])]

    def _extent(self, number: int) -> tuple[int, int, int]:
        """Return a place's row, and the positions of its reference tokens, which may be none."""
        places = self._places
        slots = self._consensus.systems[places.system[number]].slots
        first, last = slots[places.first[number]], slots[places.last[number] - 1]
        return int(places.rows[number]), int(first) // 2, (int(last) + 1) // 2

    def _around(self, number: int, reach: int) -> tuple[int, int]:
        row, start, end = self._extent(number)
        offsets = self._consensus.offsets
        return max(start - reach, int(offsets[row])), min(end + reach, int(offsets[row + 1]) - 1)

    def _key(self, number: int) -> str:
        """Return a place's name, made from the words at and beside it so that it outlasts other mends."""
        (row, start, end), (low, high) = self._extent(number), self._around(number, _IDENTIFYING)
        reference, row_start = self._consensus.reference, int(self._consensus.offsets[row])
        earlier = np.arange(row_start, low)
        for step, token in enumerate(reference[low:high]):
            earlier = earlier[reference[earlier + step] == token]
        words = self._consensus.words(reference[low:high].tolist())
        place = _digest("\0".join([*words, f"{start - low} {end - start} {len(earlier)}"]))
        return f"{_digest(self._results[0].labels.ids[row])}-{place}"

    def _suspect(self, number: int) -> Suspect | None:
        row = int(self._places.rows[number])
        part, own_row = self._results[0].locate(row)
        corpus, chosen = part.corpus, part.alignments.chosen
        text = corpus.reference.texts[own_row]
        mend = None if chosen is not None and chosen[own_row] else self._mend(number, text)
        if not mend or (corpus.reference.markup and set("{/}@") & set(text[mend.start : mend.end])):
            return None
        source, source_row, times = corpus.reference, own_row, self._times(number, mend)
        if self._references:
            source, (segment, offset) = self._references, segment_at(source, own_row, mend.start)
            key = corpus.reference.ids_or_positions([own_row])[0], *(segment or ())[:4]
            mend = Mend(mend.start - offset, mend.end - offset, mend.replacement)
            if (source_row := self._turn_rows.get(key, -1)) < 0 or mend.end > len(source.texts[source_row]):
                return None
        text, agreeing = source.texts[source_row], int(self._places.agreeing[number])
        if mend.applied(text) == text:
            return None
        heard: list[Heard] = [
            {
                "system": name,
                "words": self._joined(self._consensus.written(system, *self._around(number, _SHOWN))),
                "agrees": bool(agreeing >> system & 1),
            }
            for system, name in enumerate(self._names)
        ]
        return {
            "id": source.ids_or_positions([source_row])[0],
            "place": self._key(number),
            "reference": text,
            "suggestion": mend.applied(text),
            "span": [mend.start, mend.end],
            "replacement": mend.replacement,
            "systems": [each["system"] for each in heard if each["agrees"]],
            "heard": heard,
            "times": times,
            **source.sound(source_row),
        }

    def _mend(self, number: int, text: str) -> Mend | None:
        consensus, places = self._consensus, self._places
        row, start, end = self._extent(number)
        first, stop = consensus.offsets[row : row + 2].tolist()
        found = self._located(0, row, "reference")
        start, end, length = start - first, end - first, stop - 1 - first
        errors = consensus.systems[places.system[number]]
        words = consensus.words(errors.tokens[places.first[number] : places.last[number]].tolist())
        before, after = found.span(start - 1), found.span(end)
        by_character = self._options.unit == "character"
        if start == end:
            if length and not (before or after):
                return None
            gap = before[1] if before else after[0] if after else 0
            written = self._written(number, words, text, (gap, gap))
            return (
                Mend(gap, gap, written) if by_character else mending.inserting(text, before, after, written)
            )
        opening, closing = found.span(start), found.span(end - 1)
        if by_character:
            # A space reaches from one word to the next.
            opening, closing = opening or (before and before[::-1]), closing or (after and after[::-1])
        if not opening or not closing:
            return None
        span = opening[0], closing[1]
        # A rule can make several tokens of the same letters, and then one cannot be changed alone.
        if (before and before[1] > span[0]) or (after and after[0] < span[1]):
            return None
        written = self._written(number, words, text, span) if words else ""
        if by_character:
            return Mend(*span, written)
        return mending.replacing(text, span, written) if words else mending.removing(text, span)

    def _written(self, number: int, words: list[str], text: str, span: tuple[int, int]) -> str:
        """Return the words as the system spelt them, if they can be found, in the reference's case."""
        row, system = int(self._places.rows[number]), int(self._places.system[number])
        part, own_row = self._results[system].locate(row)
        raw, found = part.corpus.hypothesis.texts[own_row], self._located(system, row, "hypothesis")
        first = self._hypothesis_position(number)
        opening, closing = found.span(first), found.span(first + len(words) - 1)
        written, cased = self._joined(words), False
        if opening and closing and self._tokens(system, row, "hypothesis", first, len(words)) == words:
            written, around = raw[opening[0] : closing[1]], raw[max(0, opening[0] - 500) : closing[1] + 500]
            cased = not (around.islower() or around.isupper())
            if mending.starts_sentence(raw, opening[0]) and not mending.starts_sentence(text, span[0]):
                cased = cased and not written[:2].istitle()
        if not self._options.folds_case:
            return written
        english = self._options.primary_language in (None, "en")
        return mending.in_case_of(text, span, written, cased=cased, english=english)

    def _hypothesis_position(self, number: int) -> int:
        """Return how many of its system's tokens come before a place, in its utterance."""
        row, start, _ = self._extent(number)
        errors, row_start = self._consensus.systems[self._places.system[number]], self._consensus.offsets[row]
        earlier = slice(np.searchsorted(errors.slots, 2 * row_start), self._places.first[number])
        written, replaced = errors.tokens[earlier] >= 0, errors.slots[earlier] % 2
        return int(start - row_start + written.sum() - replaced.sum())

    def _times(self, number: int, mend: Mend) -> list[float] | None:
        """Return the shortest stretch of time that any side is known to give the place."""
        row, start, end = self._extent(number)
        start, end = (position - int(self._consensus.offsets[row]) for position in (start, end))
        part, own_row = self._results[0].locate(row)
        known = [times_at(part.corpus.reference, own_row, mend.start, mend.end)]
        for system in range(len(self._results)):
            part, own_row = self._results[system].locate(row)
            if (segments := part.corpus.hypothesis.segments) and segments[own_row]:
                ops = self._alignments(system, part).row_ops(own_row)
                found = self._located(system, row, "hypothesis")
                # The steps after the token before the place, up to the token after it.
                steps = np.searchsorted(np.cumsum(np.append(0, ops != INSERTION)), [start, end + 1]) - [0, 1]
                first, last = (int(np.count_nonzero(ops[:step] != DELETION)) for step in steps)
                tokens = range(first, last) or (first - 1, first)
                if spans := [span for token in tokens if (span := found.span(token))]:
                    known.append(times_at(part.corpus.hypothesis, own_row, spans[0][0], spans[-1][1]))
                    break
        return min(filter(None, known), key=lambda times: times[1] - times[0], default=None)

    def _alignments(self, system: int, part: Part) -> Alignments:
        """Return a part's alignments in the order of the reference's text, even where speech overlaps."""
        if system not in self._listed or self._listed[system][0] is not part:
            self._listed[system] = part, in_listed_order(part.alignments)
        return self._listed[system][1]

    def _tokens(
        self, system: int, row: int, side: str, first: int = 0, limit: int | None = None
    ) -> list[str]:
        part, own_row = self._results[system].locate(row)
        ids = getattr(self._alignments(system, part), side).row(own_row)[first:][:limit]
        return list(map(part.alignments.vocabulary.__getitem__, ids.tolist()))

    def _located(self, system: int, row: int, side: str) -> TokenPlaces:
        if row != self._found_row:
            self._found, self._found_row = {}, row
        if (system, side) not in self._found:
            part, own_row = self._results[system].locate(row)
            text = getattr(part.corpus, side).texts[own_row]
            self._found[system, side] = self._finder.find(text, self._tokens(system, row, side))
        return self._found[system, side]

    def _joined(self, words: list[str]) -> str:
        return "".join(words) if self._options.unit == "character" else mending.joined(words)

    @cached_property
    def _finder(self) -> TokenFinder:
        return TokenFinder(self._options)

    @cached_property
    def _turn_rows(self) -> dict[tuple[object, ...], int]:
        turns = self._references or Transcripts([])
        columns = (turns.recordings, turns.texts, turns.speakers, turns.starts, turns.ends)
        keys = zip(*(column or [None] * len(turns) for column in columns), strict=True)
        return {key: row for row, key in enumerate(keys)}


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()

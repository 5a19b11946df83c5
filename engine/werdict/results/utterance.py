"""One utterance of a result, built only when someone looks at it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from werdict.model.alignments import (
    DELETION,
    INSERTION,
    OPERATIONS,
    STYLE_KINDS,
    SUBSTITUTION,
    Operation,
    Step,
)
from werdict.model.corpus import Sound
from werdict.model.counts import Metrics
from werdict.model.options import Options
from werdict.model.part import Part
from werdict.model.schemas.result import StepDict, StripCell, UtteranceDict
from werdict.results.notebook import MOST_STEPS, alignment_html, utterance_html
from werdict.results.token_places import TokenFinder
from werdict.results.word_times import token_times
from werdict.text.scripts import join_words
from werdict.text.spellings import Speller

_Found = TypeVar("_Found")


class StepColumns(NamedTuple):
    """The fields of an alignment's steps, a list each, which is quicker to make than a `Step` each."""

    ops: list[Operation]
    reference: list[str | None]
    hypothesis: list[str | None]
    raw_reference: list[str | None]
    raw_hypothesis: list[str | None]
    style: list[Any]

    def to_dicts(self) -> list[StepDict]:
        steps: list[StepDict] = [
            {"op": op, "reference": ref, "hypothesis": hyp}
            for op, ref, hyp in zip(self.ops, self.reference, self.hypothesis, strict=True)
        ]
        for step, ref, hyp, style in zip(
            steps, self.raw_reference, self.raw_hypothesis, self.style, strict=True
        ):
            if style is not None:
                step["style"] = style
            if ref is not None:
                step["raw_reference"] = ref
            if hyp is not None:
                step["raw_hypothesis"] = hyp
        return steps


def _differing_spellings(text: str, words: list[str], speller: Speller) -> list[str | None] | None:
    """Return each word's raw spelling where that differs, or None if none does or they are unknown."""
    if speller.options.unit != "word" or text.split() == words:
        return None
    # Today's rules may not give the stored words: those came through alternations, or an older release.
    if (found := speller.spellings(text, list(filter(None, words)))) is None:
        return None
    spellings = iter(found)
    return [raw if word and (raw := next(spellings)) != word else None for word in words]


def _as_written(
    words: list[str], differences: Iterable[tuple[list[int], str]], text: str, speller: Speller | None
) -> tuple[list[str | None], list[str | None]]:
    """Return, for each token of a restyled hypothesis, what the system wrote and the kind of difference."""
    places = [place for place, word in enumerate(words) if word]
    tokens = list(filter(None, words))
    # The words before restyling, and where each difference lies among them and among the tokens.
    original: list[str] = []
    stretches, done = [], 0
    for (start, end, kind), written in differences:
        original += tokens[done:start]
        first = len(original)
        original += written.split(" ")
        stretches.append((first, len(original), end - start, STYLE_KINDS[kind]))
        done = end
    original += tokens[done:]
    spellings = (speller and _differing_spellings(text, original, speller)) or [None] * len(original)
    raw: list[str | None] = [None] * len(words)
    kinds: list[str | None] = [None] * len(words)
    # In the order of the tokens, so a difference of several words leaves its spelling on the first.
    by_token: list[str | None] = []
    done = 0
    for first, last, length, name in stretches:
        by_token += spellings[done:first]
        for place in places[len(by_token) : len(by_token) + length]:
            kinds[place] = name
        spelled = join_words([spellings[at] or original[at] for at in range(first, last)])
        by_token += [spelled, *[None] * length][:length]
        done = last
    for place, spelling in zip(places, by_token + spellings[done:], strict=True):
        raw[place] = spelling
    return raw, kinds


def _by_step(
    values: Sequence[str | None] | None, first: int, ops: list[int], absent: int
) -> list[str | None]:
    """Return one side's values from `first` on, with None at each step that takes none of its tokens."""
    if values is None:
        return [None] * len(ops)
    taken = iter(values[first : first + len(ops)])
    return [None if op == absent else next(taken) or None for op in ops]


@dataclass(frozen=True, repr=False)
class Utterance:
    _part: Part
    _row: int
    _speller: Speller

    @property
    def id(self) -> str:
        return self._part.labels.ids[self._row]

    @property
    def reference(self) -> str:
        """The raw reference, or the closest where there are several."""
        return self._part.corpus.reference.chosen_text(self._row, self.chosen_reference or 0)

    @property
    def chosen_reference(self) -> int | None:
        """The place of the closest reference, 0 being the first, or None if there is only one."""
        others = self._part.corpus.reference.alternatives
        chosen = self._part.alignments.chosen if others and others[self._row] else None
        return None if chosen is None else int(chosen[self._row])

    @property
    def hypothesis(self) -> str:
        return self._part.corpus.hypothesis.texts[self._row]

    @property
    def sound(self) -> Sound:
        """Where it can be heard, as far as the input says."""
        corpus = self._part.corpus
        return corpus.hypothesis.sound(self._row) | corpus.reference.sound(self._row)

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics.of_one(self._part.counts[self._row].tolist(), self._speller.options.unit)

    @cached_property
    def alignment(self) -> list[Step]:
        return self.steps()

    def steps(self, start: int = 0, limit: int | None = None, *, raw: bool = True) -> list[Step]:
        """Return some steps of the alignment. Finding the raw spellings takes most of the time."""
        return list(map(Step, *self.columns(start, limit, raw=raw)))

    def columns(self, start: int = 0, limit: int | None = None, *, raw: bool = True) -> StepColumns:
        alignments = self._part.alignments
        ops = alignments.row_ops(self._row)
        window = ops[start:][:limit].tolist()
        columns = []
        styles: list[str | None] = [None] * len(window)
        spellings: list[str | None] | None
        for side, absent in (("reference", INSERTION), ("hypothesis", DELETION)):
            ids = getattr(alignments, side).row(self._row).tolist()
            words = list(map(alignments.vocabulary.__getitem__, ids))
            first = start and int(np.count_nonzero(ops[:start] != absent))
            if side == "hypothesis" and (restyled := self._differences()):
                spellings, kinds = _as_written(
                    words, restyled, self.hypothesis if raw else "", self._speller if raw else None
                )
                styles = _by_step(kinds, first, window, absent)
            elif raw:
                spell = partial(_differing_spellings, getattr(self, side), speller=self._speller)
                spellings = self._through_text(side, words, spell)
            else:
                spellings = None
            columns += [_by_step(words, first, window, absent), _by_step(spellings, first, window, absent)]
        ref, raw_ref, hyp, raw_hyp = columns
        return StepColumns([OPERATIONS[op] for op in window], ref, hyp, raw_ref, raw_hyp, styles)

    def _through_text(
        self, side: str, tokens: list[str], find: Callable[[list[str]], list[_Found] | None]
    ) -> list[_Found] | None:
        """Find something for each token in the raw text, whose order overlapping speech may have left."""
        order, offsets = self._part.alignments.reference_order, self._part.alignments.reference.offsets
        if side == "hypothesis" or order is None:
            return find(tokens)
        places = order[offsets[self._row] : offsets[self._row + 1]]
        found = find([tokens[place] for place in np.argsort(places).tolist()])
        return found and [found[place] for place in places.tolist()]

    def _differences(self) -> list[tuple[list[int], str]]:
        if (differences := self._part.alignments.differences) is None:
            return []
        own = slice(*differences.offsets[self._row : self._row + 2].tolist())
        return list(zip(differences.table[own].tolist(), differences.written[own].tolist(), strict=True))

    @property
    def first_error(self) -> int:
        """The first step that is an error, or 0 if none is."""
        return int(np.append(self._part.alignments.row_ops(self._row) != 0, False).argmax())

    def error_strip(self, cells: int = 200) -> list[StripCell]:
        """Count the errors in at most `cells` stretches of the alignment, of about equal length."""
        ops = self._part.alignments.row_ops(self._row)
        cells = min(cells, len(ops))
        places = np.arange(len(ops)) * cells // len(ops) if cells else np.zeros(0, int)
        table = np.bincount(places * 4 + ops[: len(places)], minlength=4 * cells).reshape(cells, 4).tolist()
        return [
            {
                "start": start,
                "length": sum(counts),
                "substitutions": counts[SUBSTITUTION],
                "deletions": counts[DELETION],
                "insertions": counts[INSERTION],
            }
            for start, counts in zip(accumulate(map(sum, table), initial=0), table, strict=False)
        ]

    def to_dict(self, start: int = 0, limit: int | None = None) -> UtteranceDict:
        """Return the utterance as JSON values, with at most `limit` steps of its alignment from `start`."""
        row, corpus = self._row, self._part.corpus
        # Not the part's labels, which a stored part would decode a second time.
        labels = corpus.labels()
        shown: UtteranceDict = {
            "id": labels.ids[row],
            "reference": self.reference,
            "hypothesis": self.hypothesis,
            "metrics": self.metrics.to_dict(),
            "alignment": self.columns(start, limit).to_dicts(),
            "alignment_start": start,
            "alignment_length": self.metrics.hits + self.metrics.errors,
        }
        shown = {**shown, **self.sound}
        self._add_times(shown["alignment"], start)
        if speaker := labels.speakers and labels.speakers[row]:
            shown["speaker"] = speaker
        if recording := labels.recordings and labels.recordings[row]:
            shown["recording"] = recording
        if metadata := {
            key: column[row] for key, column in labels.metadata.items() if column[row] is not None
        }:
            shown["metadata"] = metadata
        if corpus.missing and corpus.missing[row]:
            shown["missing"] = True
        if (chosen := self.chosen_reference) is not None:
            others = corpus.reference.alternatives and corpus.reference.alternatives[row]
            shown["references"] = [corpus.reference.texts[row], *(others or ())]
            shown["chosen_reference"] = chosen
        return shown

    def _add_times(self, steps: list[StepDict], start: int) -> None:
        """Give each step the times of its word or turn, from the side that knows them more closely."""
        corpus, alignments = self._part.corpus, self._part.alignments
        for side, absent in (("reference", INSERTION), ("hypothesis", DELETION)):
            transcripts = getattr(corpus, side)
            if not (steps and transcripts.segments and transcripts.segments[self._row]):
                continue
            ops, ids = alignments.row_ops(self._row), getattr(alignments, side).row(self._row).tolist()
            tokens = list(map(alignments.vocabulary.__getitem__, ids))
            find = partial(token_times, transcripts, self._row, finder=TokenFinder(self._speller.options))
            times = self._through_text(side, tokens, find) or []
            own_steps = (step for step in steps if step["op"] != OPERATIONS[absent])
            for step, known in zip(own_steps, times[np.count_nonzero(ops[:start] != absent) :], strict=False):
                if known and ("start" not in step or known[1] - known[0] < step["end"] - step["start"]):
                    step["start"], step["end"] = known

    def _alignment_html(self) -> str:
        return alignment_html(self.metrics, self.steps(limit=MOST_STEPS, raw=False))

    def _repr_html_(self, unit: str | None = None) -> str:
        return utterance_html(self.id, self.metrics, unit or self.metrics.unit, self._alignment_html())

    def __repr__(self) -> str:
        return f"Utterance(id={self.id!r}, errors={self.metrics.errors})"


class Utterances(Sequence[Utterance]):
    def __init__(self, parts: Sequence[Part], options: Options) -> None:
        self._parts, self._speller = parts, Speller(options)
        self._starts = [0, *accumulate(part.size for part in parts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Utterance]:
        return (Utterance(part, row, self._speller) for part in self._parts for row in range(part.size))

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> list[Utterance]: ...

    def __getitem__(self, index: int | slice) -> Utterance | list[Utterance]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        part = bisect_right(self._starts, row) - 1
        return Utterance(self._parts[part], row - self._starts[part], self._speller)

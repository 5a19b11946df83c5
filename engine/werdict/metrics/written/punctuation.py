"""Whether the hypothesis has the reference's punctuation marks, at the same words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from werdict.alignment.plain import align
from werdict.alignment.verification import verify
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.detection import detection_quotients, detection_score, worst_first
from werdict.metrics.written.marks import ABBREVIATION, FULL_STOP, MARKS, MarkFinder, Marks
from werdict.metrics.written.tracing import WrittenSide, WrittenText
from werdict.model.alignments import DELETION, HIT, INSERTION, Tokens
from werdict.model.counts import Ratio, ratio
from werdict.model.ragged import Indexes, Mask, distinct, offsets_of
from werdict.model.schemas.analysis import MarkScore
from werdict.model.tally import Tally

# Between two hits no word equals one of the other side, and any mark may stand for any other.
_GAP_VOCABULARY = ["reference word", "hypothesis word", "mark"]
_REFERENCE_WORD, _HYPOTHESIS_WORD, _ANY_MARK = range(3)
_UNPAIRED = -1


class _PlacedMarks:
    """One side's marks, each in its gap: the stretch between two words that both sides have."""

    def __init__(self, marks: Marks, side: WrittenSide, shared: Mask) -> None:
        self.words, self.rows, self.codes = marks
        anchors = np.concatenate([[-1], side.hits[shared], [len(side.words.ids)]])
        following = np.searchsorted(anchors, self.words, "right")
        # Equal on both sides for the same gap.
        self.gaps = following + self.rows
        self.starts = np.maximum(anchors[following - 1] + 1, side.words.offsets[self.rows])
        self.ends = np.minimum(anchors[following], side.words.offsets[self.rows + 1])
        self.follows_hit = self.words < self.starts
        # The code of the other side's mark in the same place.
        self.partners = np.full(len(self.words), _UNPAIRED)

    def spell_gaps(self, chosen: Indexes, word: int) -> tuple[Tokens, Indexes]:
        """Return the chosen marks' gaps as rows of words and marks, and each mark's place in them."""
        is_first = np.diff(self.gaps[chosen], prepend=-1) != 0
        firsts, gaps = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        offsets = offsets_of((self.ends - self.starts)[chosen[firsts]] + np.bincount(gaps))
        earlier_marks = np.arange(len(chosen)) - firsts[gaps]
        places = offsets[gaps] + (self.words + 1 - self.starts)[chosen] + earlier_marks
        ids = np.full(offsets[-1], word, np.int32)
        ids[places] = _ANY_MARK
        return Tokens(ids, offsets), places

    def counted(self) -> tuple[Indexes, Indexes, Indexes]:
        """Return rows, codes and partners. An abbreviation's dot counts only where it faces a full stop."""
        codes, partners = (
            np.where((own == ABBREVIATION) & (other == FULL_STOP), FULL_STOP, own)
            for own, other in ((self.codes, self.partners), (self.partners, self.codes))
        )
        kept = codes != ABBREVIATION
        return self.rows[kept], codes[kept], np.where(partners == ABBREVIATION, _UNPAIRED, partners)[kept]


def _pair(ref: _PlacedMarks, hyp: _PlacedMarks, part: LivePart) -> None:
    """Find each mark's partner. Among misheard words, align the words and marks, as Meister et al. do."""
    if not len(ref.gaps) or not len(hyp.gaps):
        return
    facing = np.searchsorted(hyp.gaps, ref.gaps).clip(max=len(hyp.gaps) - 1)
    same = (hyp.gaps[facing] == ref.gaps) & (hyp.codes[facing] == ref.codes)
    same &= ref.follows_hit & hyp.follows_hit[facing]
    ref.partners[same] = hyp.partners[facing[same]] = ref.codes[same]

    ref_left, hyp_left = (np.flatnonzero(side.partners == _UNPAIRED) for side in (ref, hyp))
    ref_left = ref_left[np.isin(ref.gaps[ref_left], hyp.gaps[hyp_left], kind="table")]
    hyp_left = hyp_left[np.isin(hyp.gaps[hyp_left], ref.gaps[ref_left], kind="table")]
    if not len(ref_left):
        return
    ref_gaps, ref_places = ref.spell_gaps(ref_left, _REFERENCE_WORD)
    hyp_gaps, hyp_places = hyp.spell_gaps(hyp_left, _HYPOTHESIS_WORD)
    aligned = align(_GAP_VOCABULARY, ref_gaps, hyp_gaps)
    if part.verified:
        firsts = np.searchsorted(ref_places, ref_gaps.offsets)
        verify(aligned, lambda gap: part.labels.ids[ref.rows[ref_left[firsts[gap]]]])
    ops = aligned.ops
    ref_paired = ref_left[ops[ops != INSERTION][ref_places] == HIT]
    hyp_paired = hyp_left[ops[ops != DELETION][hyp_places] == HIT]
    ref.partners[ref_paired], hyp.partners[hyp_paired] = hyp.codes[hyp_paired], ref.codes[ref_paired]


def _quotients(counts: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    # Correct, substituted, deleted and inserted marks together.
    places = counts["reference_count"] + counts["hypothesis_count"] - counts["pairs"]
    error_rate = {"punctuation_error_rate": (places - counts["hits"], places)}
    return detection_quotients(counts, "punctuation_") | error_rate


class Punctuation(Metric):
    def measure(self, part: LivePart) -> Measurement:
        text = WrittenText(part)
        finder, shared = MarkFinder(text), text.reference.unchanged & text.hypothesis.unchanged
        ref, hyp = (
            _PlacedMarks(finder.find(side), side, shared) for side in (text.reference, text.hypothesis)
        )
        _pair(ref, hyp, part)
        (ref_rows, ref_codes, partners), (hyp_rows, hyp_codes, hyp_partners) = ref.counted(), hyp.counted()
        hits = ref_codes == partners
        counted = {
            "reference_count": (ref_rows, ref_codes),
            "hypothesis_count": (hyp_rows, hyp_codes),
            "hits": (ref_rows[hits], ref_codes[hits]),
        }
        counts = {name: np.bincount(rows, minlength=part.size) for name, (rows, _) in counted.items()}
        counts["pairs"] = np.bincount(ref_rows[partners != _UNPAIRED], minlength=part.size)
        by_code = {name: np.bincount(codes, minlength=len(MARKS)) for name, (_, codes) in counted.items()}
        wrong = np.concatenate([~hits, hyp_codes != hyp_partners])
        rows, codes = (
            np.concatenate([ref_rows, hyp_rows])[wrong],
            np.concatenate([ref_codes, hyp_codes])[wrong],
        )
        by_mark = {
            mark: {name: int(column[code]) for name, column in by_code.items()}
            | {"rows": distinct(rows[codes == code])}
            for code, mark in enumerate(MARKS)
            if any(column[code] for column in by_code.values())
        }
        ratios = {name: Ratio(*terms) for name, terms in _quotients(counts).items()}
        return Measurement({name: int(column.sum()) for name, column in counts.items()}, ratios, by_mark)

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {name: ratio(*terms) for name, terms in _quotients(totals).items()}

    def warnings(self, totals: Tally) -> Iterator[str]:
        if not totals["reference_count"]:
            yield "The references have no punctuation marks, so punctuation recall is undefined."

    def entries(self, analysis: Tally) -> list[MarkScore]:
        return [{"mark": mark, **detection_score(analysis[mark])} for mark in worst_first(analysis)]

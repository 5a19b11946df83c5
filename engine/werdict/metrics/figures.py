"""From a part to the totals of its further metrics, and from a job's totals to those metrics."""

from collections import UserDict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal

from werdict.metrics.base import LivePart
from werdict.metrics.keywords import keyword_metrics
from werdict.metrics.oov import vocabulary_metrics
from werdict.metrics.requirements import check_meteor
from werdict.model.alignments import Alignments, Tokens
from werdict.model.counts import Metrics, ratio
from werdict.model.part import Part
from werdict.model.tally import Tally, add_tallies

_NGRAM_METRICS: tuple[Literal["bleu", "chrf"], ...] = ("bleu", "chrf")
_SIGNED = (*_NGRAM_METRICS, "meteor")


def _words(alignments: Alignments, side: Tokens) -> list[list[str]]:
    words = list(map(alignments.vocabulary.__getitem__, side.ids.tolist()))
    return [list(filter(None, words[start:end])) for start, end in pairwise(side.offsets.tolist())]


def extra_totals(part: LivePart) -> Tally:
    asked, totals = part.options.extra_metrics, {}
    if "cer" in asked:
        characters = Metrics.pooled(part.in_unit("character").counts, "character")
        totals["cer"] = {"errors": characters.errors, "reference_length": characters.reference_length}
    if "cpwer" in asked:
        from werdict.metrics.cpwer import speaker_tally

        totals["speakers"] = speaker_tally(part)
    if set(asked).isdisjoint(_SIGNED):
        return totals
    alignments = part.in_unit("word").alignments
    for name in _NGRAM_METRICS:
        if name in asked:
            from werdict.metrics.bleu_chrf import ngram_tally

            totals[name] = ngram_tally(name, alignments)
    if "meteor" in asked:
        check_meteor()
        from werdict.metrics.meteor import meteor_tally

        references, hypotheses = (
            _words(alignments, side) for side in (alignments.reference, alignments.hypothesis)
        )
        totals["meteor"] = meteor_tally(references, hypotheses, part.options.primary_language)
    return totals


def _extra_metrics(totals: Tally) -> Iterator[tuple[str, float | None]]:
    if found := totals.get("cer"):
        yield "cer", ratio(found["errors"], found["reference_length"])
    for name in _NGRAM_METRICS:
        if found := totals.get(name):
            from werdict.metrics.bleu_chrf import ngram_score

            yield name, ngram_score(name, found)
    if found := totals.get("meteor"):
        yield "meteor", ratio(found["sum"], found["scale"])
    if found := totals.get("speakers"):
        from werdict.metrics.cpwer import cpwer

        yield "cpwer", cpwer(found)
    if found := totals.get("keywords"):
        yield from keyword_metrics(found).items()
    if found := totals.get("vocabulary"):
        yield from vocabulary_metrics(found).items()
    if found := totals.get("concepts"):
        yield "concept_error_rate", ratio(found["errors"], found["reference_count"])


def metric_signatures(totals: Tally) -> dict[str, str]:
    """There are several for one metric only if its library changed while the job ran."""
    return {name: " + ".join(sorted(totals[name]["signature"])) for name in _SIGNED if name in totals}


class ExtraMetrics(UserDict[str, float | None]):
    """Computed on first use, so that the plain rates never wait for them."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts

    @cached_property
    def data(self) -> dict[str, float | None]:  # type: ignore[override]
        return dict(_extra_metrics(add_tallies(part.totals for part in self._parts)))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return dict, (self.data,)

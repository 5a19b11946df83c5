"""The part of a result for a few pairs, of which most callers want only the counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels, Transcripts
from werdict.model.counts import Ratio
from werdict.model.options import Options
from werdict.model.provenance import Provenance, fingerprint
from werdict.model.tally import Tally
from werdict.results.saved import pickled_part
from werdict.scoring.pipeline import ScoredPart, score_part


@dataclass(eq=False)
class SmallPart:
    """A Part with no extra metric, aligned a quicker way. One scored the usual way makes its report."""

    references: list[str]
    hypotheses: list[str]
    options: Options
    verify: bool
    # Builds the alignments from what that way found, or gives None if that is not enough.
    build_alignments: Callable[[], Alignments | None]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return pickled_part(self)

    @property
    def size(self) -> int:
        return len(self.references)

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(Transcripts(self.references), Transcripts(self.hypotheses))

    @cached_property
    def alignments(self) -> Alignments:
        return self.build_alignments() or self._in_full.alignments

    @property
    def counts(self) -> Counts:
        return self.alignments.counts

    @cached_property
    def labels(self) -> Labels:
        return self.corpus.labels()

    @cached_property
    def _in_full(self) -> ScoredPart:
        return score_part(self.corpus, self.options, self.verify)

    @property
    def totals(self) -> Tally:
        return self._in_full.totals

    @property
    def metric_totals(self) -> Tally:
        return {}

    @property
    def ratios(self) -> dict[str, Ratio]:
        return {}

    @property
    def analysis(self) -> Tally:
        return self._in_full.analysis

    def provenance(self) -> Provenance:
        return Provenance(fingerprint(self.corpus.reference))

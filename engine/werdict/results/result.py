"""Every view of a scored job, the same for the library, the command and the service."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import cast

from werdict.analysis.filtering import select
from werdict.analysis.grouping import slice_keys
from werdict.analysis.query import UtteranceQuery
from werdict.analysis.report import error_analysis
from werdict.analysis.slices import slices
from werdict.metrics.registry import ExtraMetrics, measured_metrics, metric_signatures
from werdict.model.counts import Metrics
from werdict.model.options import Options
from werdict.model.part import Part, Parts
from werdict.model.provenance import Provenance
from werdict.model.ragged import Indexes
from werdict.model.schemas.analysis import ErrorAnalysis, Slices
from werdict.model.schemas.result import Coverage, Estimate, Rating, ResultDict, Sampling
from werdict.results.notebook import MOST_UTTERANCES, result_html
from werdict.results.ratings import rate
from werdict.results.signature import signature
from werdict.results.utterance import Utterances
from werdict.results.warnings import warnings_for
from werdict.uncertainty.intervals import estimate


class Result(Parts):
    """A scored job. Each member is computed on first use, from only what it needs of the parts."""

    def __init__(
        self, options: Options, parts: Sequence[Part], provenance: Provenance | Callable[[], Provenance]
    ) -> None:
        super().__init__(options, parts)
        self._provenance = provenance

    @cached_property
    def provenance(self) -> Provenance:
        return self._provenance() if callable(self._provenance) else self._provenance

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics.pooled(self.counts, self.options.unit, ExtraMetrics(self.parts))

    @cached_property
    def utterances(self) -> Utterances:
        return Utterances(self.parts, self.options)

    @property
    def verified(self) -> bool:
        return bool(self.totals["verified"] == len(self.utterances))

    @property
    def signature(self) -> str:
        return signature(self.options)

    @property
    def fingerprint(self) -> str:
        return self.provenance.fingerprint

    @property
    def rating(self) -> Rating | None:
        return rate(self.metrics, self.options)

    @property
    def warnings(self) -> list[str]:
        return [*self.provenance.warnings, *warnings_for(self.metrics, self.totals, self.options)]

    @cached_property
    def _estimate(self) -> Estimate:
        return estimate(self)

    @property
    def interval(self) -> list[float] | None:
        """The 95% interval of the error rate, or None with a single unit of sampling."""
        return self._estimate["interval"]

    @property
    def sampling(self) -> Sampling:
        return self._estimate["sampling"]

    def error_analysis(self, limit: int | None = 20) -> ErrorAnalysis:
        """Return what went wrong, with at most `limit` entries in each list."""
        return error_analysis([part.analysis for part in self.parts], self.options, limit)

    @property
    def slice_keys(self) -> list[str]:
        return slice_keys(self.labels)

    def slices(self, by: str, start: int = 0, limit: int | None = None) -> Slices:
        """Return the metrics for each value of one of the `slice_keys`."""
        return slices(self, by, start, limit)

    def select(self, query: UtteranceQuery) -> Indexes:
        """Return the places in `utterances` of those that the query asks for, in its order."""
        return select(self, query)

    def to_dict(self) -> ResultDict:
        """Return a job's `result`, as plain JSON values."""
        coverage: Coverage = {"utterances": len(self.utterances), "missing": self.totals["missing"]}
        if self.provenance.ignored_hypotheses:
            coverage["ignored_hypotheses"] = self.provenance.ignored_hypotheses
        shown: ResultDict = {
            "verified": self.verified,
            "signature": self.signature,
            "fingerprint": self.fingerprint,
            "warnings": self.warnings,
            "coverage": coverage,
            "metrics": self.metrics.to_dict(),
            "interval": self.interval,
            "sampling": self.sampling,
            "rating": self.rating,
            "inputs": self.provenance.readings,
        }
        if signatures := metric_signatures(self.totals):
            shown["metric_signatures"] = signatures
        if "excess_errors" in self.totals:
            shown["excess_errors"] = self.totals["excess_errors"]
        for metric, totals in measured_metrics(self.totals):
            shown |= cast(ResultDict, metric.details(totals))
        return shown

    def _repr_html_(self) -> str:
        total, notes = self.size, self.warnings
        if total == 1:
            return result_html(self.metrics, notes, [self.utterances[0]._alignment_html()])
        rows = list(range(total))
        if total > MOST_UTTERANCES:
            rows = self.select(UtteranceQuery.model_validate({"sort": "errors"}))[:MOST_UTTERANCES].tolist()
            notes.append(f"Showing the {MOST_UTTERANCES} of {total:,} utterances that have the most errors.")
        return result_html(self.metrics, notes, [self.utterances[row]._repr_html_() for row in rows])

    def __repr__(self) -> str:
        shown = ("error_rate", "errors", "reference_length")
        return f"Result({', '.join(f'{name}={getattr(self.metrics, name)}' for name in shown)})"

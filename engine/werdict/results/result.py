"""Every view of a scored job, the same for the library, the command and the service."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

from werdict.analysis.filtering import select
from werdict.analysis.grouping import slice_keys
from werdict.analysis.measures import estimate_metric, measure, measure_if_counted
from werdict.analysis.query import UtteranceQuery, parse_query
from werdict.analysis.report import error_analysis
from werdict.analysis.slices import slices
from werdict.analysis.speakers import has_turn_speakers
from werdict.analysis.speed import measured_speed
from werdict.analysis.words import WordTable
from werdict.errors import InputError
from werdict.metrics.registry import ExtraMetrics, measured_metrics, metric_signatures
from werdict.model.corpus import Labels
from werdict.model.counts import SMALL_SAMPLE, Metrics, ratio
from werdict.model.formatting import counted_units, too_few
from werdict.model.metric_specs import ENTITY_PREFIX, require_output
from werdict.model.options import Options
from werdict.model.part import Part, Parts
from werdict.model.provenance import Provenance, covers_overlap
from werdict.model.ragged import Indexes
from werdict.model.schemas.analysis import ErrorAnalysis, MetricEstimate, Slices
from werdict.model.schemas.result import Coverage, Estimate, Rating, ResultDict, Sampling, Speed, Style
from werdict.results.frames import FrameLibrary, data_frame, slice_columns, utterance_columns
from werdict.results.notebook import MOST_UTTERANCES, result_html
from werdict.results.ratings import rate
from werdict.results.signature import signature
from werdict.results.suspicions import find_suspicions
from werdict.results.utterance import Utterances
from werdict.results.warnings import warnings_for
from werdict.text.scripts import UNSPACED
from werdict.uncertainty.intervals import estimate


class Result(Parts):
    """A scored job. Each member is computed on first use, from only what it needs of the parts.

    >>> result = werdict.score(["we met Ana", "yes"], ["we met Hannah", "yes"], ids=["u1", "u2"])
    >>> [(utterance.id, utterance.metrics.errors) for utterance in result.utterances]
    [('u1', 1), ('u2', 0)]
    >>> result.error_analysis()["substitutions"]
    [{'reference': 'ana', 'hypothesis': 'hannah', 'count': 1}]
    """

    _signature = ""

    def __init__(
        self, options: Options, parts: Sequence[Part], provenance: Provenance | Callable[[], Provenance]
    ) -> None:
        super().__init__(options, parts)
        self._provenance = provenance

    def __getstate__(self) -> dict[str, object]:
        # With the signature, since the release that loads it may have other rules.
        return {
            "options": self.options,
            "parts": self.parts,
            "_provenance": self.provenance,
            "_signature": self.signature,
        }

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
        return self._signature or signature(self.options, covers_overlap(self.fingerprint))

    @property
    def fingerprint(self) -> str:
        return self.provenance.fingerprint

    @property
    def language(self) -> str | None:
        """The language that was given or, where the rules need one, detected."""
        return self.options.language

    @property
    def style(self) -> Style | None:
        """The differences of writing that were forgiven, or None under rules that forgive none."""
        if (tally := self.totals.get("style")) is None:
            return None
        kinds = dict(sorted(tally.get("kinds", {}).items(), key=lambda entry: (-entry[1], entry[0])))
        standard = ratio(tally["standard_errors"], tally["standard_length"])
        return {"differences": sum(kinds.values()), "kinds": kinds, "standard_error_rate": standard}

    @property
    def rating(self) -> Rating | None:
        return rate(self.metrics, self.options)

    @cached_property
    def suspicions(self) -> list[str]:
        """The signs that the input was misread or wrongly paired. Any of them fails a gate."""
        return find_suspicions(self)

    @property
    def warnings(self) -> list[str]:
        found = [
            *self.suspicions,
            *self.provenance.warnings,
            *warnings_for(self.metrics, self.totals, self.options),
        ]
        if self.metrics.reference_length >= SMALL_SAMPLE and too_few(self.interval, self.sampling):
            found.append(f"{counted_units(self.sampling)} are too few for a useful interval.")
        return found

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

    @cached_property
    def sampling_labels(self) -> Labels:
        """The labels that decide the unit of sampling."""
        return Labels(self.labels.ids, self.labels.speakers, self.labels.recordings, {})

    @cached_property
    def speed(self) -> Speed | None:
        return measured_speed(self.labels)

    def value(self, metric: str) -> float | None:
        """Return any metric by its name, or raise InputError if the job was scored without it."""
        require_output(metric)
        if metric in (figures := cast(dict[str, Any], self.metrics.to_dict())):
            return cast(float | None, figures[metric])
        # A class that the job lacks is refused with those that it has.
        if counted := (measure if metric.startswith(ENTITY_PREFIX) else measure_if_counted)(self, metric):
            return counted.value
        remedy = "Score it with that metric, or with the list that the metric needs."
        raise InputError("invalid_metric", f"The job has no {metric}.", remedy, field="metric")

    def estimate(self, metric: str = "error_rate") -> Estimate:
        """Return a metric's 95% `interval` and its `sampling`."""
        self.value(metric)
        return self._estimate if metric == "error_rate" else estimate_metric(self, metric)

    def error_analysis(self, limit: int | None = 20) -> ErrorAnalysis:
        """Return what went wrong, with at most `limit` entries in each list."""
        return error_analysis([part.analysis for part in self.parts], self.options, limit)

    @property
    def slice_keys(self) -> list[str]:
        keys = slice_keys(self.labels)
        return ["speaker", *keys] if "speaker" not in keys and has_turn_speakers(self) else keys

    def slices(
        self, by: str, start: int = 0, limit: int | None = None, *, metric: str = "error_rate"
    ) -> Slices:
        """Return the metrics for each value of one of the `slice_keys`, with intervals for `metric`."""
        return slices(self, by, start, limit, metric)

    def select(self, query: UtteranceQuery | Mapping[str, Any]) -> Indexes:
        """Return the places in `utterances` of those that the query asks for, in its order."""
        return select(self, parse_query(query))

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
        if self.language:
            shown["language"] = self.language
        if self.style:
            shown["style"] = self.style
        if self._counts_mostly_characters():
            shown["mostly_characters"] = True
        if signatures := metric_signatures(self.totals):
            shown["metric_signatures"] = signatures
        if self.speed:
            shown["speed"] = self.speed
        if self.suspicions:
            shown["suspicions"] = self.suspicions
        if found := self.totals.get("overlap"):
            shown["overlap"] = {
                "stretches": found["stretches"],
                "exhaustive": found["exhaustive"],
                "bounded": found["bounded"],
            }
        if "timeline" in self.totals:
            shown["timeline"] = True
        if "excess_errors" in self.totals:
            shown["excess_errors"] = self.totals["excess_errors"]
        for metric, totals in measured_metrics(self.totals):
            shown |= cast(ResultDict, metric.details(totals))
        return shown

    def _counts_mostly_characters(self) -> bool:
        options = self.options
        is_split = (
            options.unit == "word" and options.segmenter == "characters" and options.traits.splits_scripts
        )
        if not (is_split and self.totals["has_unspaced_script"]):
            return False
        words = WordTable([part.analysis["words"] for part in self.parts])
        return 2 * words.count_where(UNSPACED.match) > self.metrics.reference_length

    def to_frame(
        self, by: str | None = None, *, metric: str = "error_rate", library: FrameLibrary = "pandas"
    ) -> Any:
        """Return a data frame with a row for each utterance, or for each slice by a key.

        A slice's interval is that of `metric`. The library that makes the frame must be installed.

        >>> result = werdict.score(["a b", "c", "d"], ["a", "c", "e"], speakers=["ana", "ana", "ben"])
        >>> result.to_frame()["errors"].tolist()
        [1, 0, 1]
        >>> result.to_frame(by="speaker")[["speaker", "utterances", "errors"]].values.tolist()
        [['ben', 1, 1], ['ana', 2, 1]]
        """
        columns = utterance_columns(self) if by is None else slice_columns(self.slices(by, metric=metric))
        return data_frame(columns, library)

    def _repr_html_(self) -> str:
        total, notes = self.size, self.warnings
        unit = "character" if self._counts_mostly_characters() else self.metrics.unit
        if total == 1:
            return result_html(self.metrics, unit, notes, [self.utterances[0]._alignment_html()])
        rows = list(range(total))
        if total > MOST_UTTERANCES:
            rows = self.select(UtteranceQuery.model_validate({"sort": "errors"}))[:MOST_UTTERANCES].tolist()
            notes.append(f"Showing the {MOST_UTTERANCES} of {total:,} utterances that have the most errors.")
        return result_html(
            self.metrics, unit, notes, [self.utterances[row]._repr_html_(unit) for row in rows]
        )

    def __repr__(self) -> str:
        shown = ("error_rate", "errors", "reference_length")
        return f"Result({', '.join(f'{name}={getattr(self.metrics, name)}' for name in shown)})"


def metric_estimate(result: Result, metric: str) -> MetricEstimate:
    """Return any metric of a whole job, with its interval."""
    return {"metric": metric, "value": result.value(metric), **result.estimate(metric)}

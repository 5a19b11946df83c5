"""Find the metrics that a job asks for, or that its tallies hold."""

from collections import UserDict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pkgutil import resolve_name

from werdict.metrics.base import Metric
from werdict.model.corpus import Corpus
from werdict.model.metric_specs import METRICS, MetricSpec
from werdict.model.options import Options
from werdict.model.part import Part
from werdict.model.tally import Tally, add_tallies


@cache
def load_metric(spec: MetricSpec) -> Metric:
    module, _, name = spec.implementation.rpartition(".")
    metric: Metric = resolve_name(f"werdict.metrics.{module}:{name}")()
    return metric


def requested_metrics(corpus: Corpus, options: Options) -> list[MetricSpec]:
    """Return those named in `extra_metrics`, and those whose own option or column of utterances is given."""
    sources = (options, corpus.reference, corpus.hypothesis)
    return [
        spec
        for spec in METRICS
        if (
            spec.name in options.extra_metrics or (spec.follows_speakers and corpus.by_speaker)
            if spec.name
            else any(getattr(source, spec.key, None) for source in sources)
        )
    ]


def measured_metrics(tally: Tally) -> Iterator[tuple[Metric, Tally]]:
    """Yield each metric that has a section in the tally, with that section."""
    return ((load_metric(spec), tally[spec.key]) for spec in METRICS if spec.key in tally)


def metric_totals(parts: Sequence[Part]) -> Tally:
    return add_tallies(part.metric_totals for part in parts)


def metric_signatures(totals: Tally) -> dict[str, str]:
    """Return how each metric was computed. One has several only if its library changed while the job ran."""
    return {
        spec.key: " + ".join(sorted(totals[spec.key]["signature"]))
        for spec in METRICS
        if "signature" in totals.get(spec.key, ())
    }


class ExtraMetrics(UserDict[str, float | None]):
    """A job's extra outputs. They are computed on first use, so that the plain rates never wait for them."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts

    @cached_property
    def data(self) -> dict[str, float | None]:  # type: ignore[override]
        measured = measured_metrics(metric_totals(self._parts))
        return {name: value for metric, totals in measured for name, value in metric.values(totals).items()}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return dict, (self.data,)

"""95% intervals for error rates. They are closed forms, so the same counts always give the same bounds."""

import numpy as np

from werdict.model.counts import errors_and_lengths
from werdict.model.part import Parts
from werdict.model.ragged import Floats
from werdict.model.schemas.result import Estimate
from werdict.uncertainty.clusters import Clusters, Sources
from werdict.uncertainty.error_positions import locate
from werdict.uncertainty.jackknife import NORMAL_QUANTILE, Sample, divide, jackknife, plain_intervals
from werdict.uncertainty.stretches import sample_stretches, stretch_count


def estimate(result: Parts) -> Estimate:
    """Return a whole job's interval. Only a lone long utterance needs more than counts and labels."""
    errors, lengths = errors_and_lengths(result.counts)
    if len(lengths) > 1:
        units = Clusters(Sources(result.labels))
        sample = Sample(units.totals(errors), units.totals(lengths), units.groups)
        return {"interval": rate_intervals(sample)[0], "sampling": units.samplings()[0]}
    if count := stretch_count(lengths, result.options.unit):
        (sample,), sampling = sample_stretches([locate(result.parts[0].alignments)], int(lengths[0]), count)
        return {"interval": rate_intervals(sample)[0], "sampling": sampling}
    return {"interval": None, "sampling": {"unit": "utterance", "units": 1}}


def rate_intervals(sample: Sample) -> list[list[float] | None]:
    """Return Student's interval bent upwards: rates are skewed, and samples often lack the worst units."""
    rates, shifts = sample.rates(), sample.shifts()
    spread = jackknife(sample, shifts)
    margins = spread.margin()
    shares = margins / np.where(rates > 0, rates, 1)
    # Below, the interval of the rate's square root. Above, that of its logarithm, up to the second order.
    low = rates * np.maximum(1 - shares / 2, 0) ** 2
    high = rates + margins * (1 + shares / 2) + _skew_allowance(sample, shifts) * spread.standard_error
    lowest, highest = _wilson(rates, sample.total(sample.lengths))
    return plain_intervals(np.minimum(low, lowest), np.maximum(high, highest))


def _skew_allowance(sample: Sample, shifts: Floats) -> Floats:
    """Return how many standard errors the first Edgeworth term raises Student's upper bound by."""
    squares = shifts * shifts
    skew = divide(sample.total(squares * shifts), sample.total(squares) ** 1.5)
    return np.fmax(skew, 0) * (2 * NORMAL_QUANTILE**2 + 1) / 6


def _wilson(rates: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """Return Wilson's interval over the tokens. Units that agree by luck earn no narrower one."""
    shares, weights = np.minimum(rates, 1), divide(np.full_like(rates, NORMAL_QUANTILE**2), lengths)
    centres = (shares + weights / 2) / (1 + weights) + (rates - shares)
    margins = np.sqrt(weights * shares * (1 - shares) + weights**2 / 4) / (1 + weights)
    return np.clip(centres - margins, 0, rates), np.maximum(centres + margins, rates)

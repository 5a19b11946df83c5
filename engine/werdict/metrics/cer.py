"""The character error rate, beside a word error rate."""

from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.model.counts import Ratio, errors_and_lengths, ratio
from werdict.model.tally import Tally


class CharacterErrorRate(Metric):
    def measure(self, part: LivePart) -> Measurement:
        errors, lengths = errors_and_lengths(part.in_unit("character").counts)
        totals = {"errors": int(errors.sum()), "reference_length": int(lengths.sum())}
        return Measurement(totals, {"cer": Ratio(errors, lengths)})

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {"cer": ratio(totals["errors"], totals["reference_length"])}

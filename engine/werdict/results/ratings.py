"""Rules of thumb for a word error rate. All bounds here are in percent."""

from typing import NamedTuple

from werdict.model.counts import Metrics
from werdict.model.languages import language_of
from werdict.model.options import Domain, Options
from werdict.model.schemas.result import Rating, RatingLabel


class _Expectation(NamedTuple):
    # Excellent, good and acceptable lie below these; None where the general bands apply.
    bands: tuple[int, int, int] | None
    usual_range: tuple[int, int]
    pass_mark: int


_DOMAIN_LABELS: tuple[RatingLabel, ...] = ("excellent", "good", "acceptable")
_GENERAL_BANDS: dict[RatingLabel, int] = {"excellent": 5, "good": 15, "moderate": 30}
_DOMAINS: dict[Domain, _Expectation] = {
    "dictation": _Expectation((5, 10, 15), (5, 15), 12),
    "medical": _Expectation((3, 6, 10), (3, 10), 7),
    "call-center": _Expectation((8, 15, 20), (8, 20), 15),
    "voice-search": _Expectation((10, 18, 25), (10, 25), 18),
    "captioning": _Expectation((12, 20, 28), (12, 30), 22),
    "legal": _Expectation(None, (4, 12), 8),
    "meeting": _Expectation(None, (15, 35), 25),
}


def _fractions(percents: tuple[int, int] | None) -> list[float] | None:
    return [percent / 100 for percent in percents] if percents else None


def rate(metrics: Metrics, options: Options) -> Rating | None:
    """Rate a word error rate, with bounds as fractions. A character error rate gets no rating."""
    if options.unit != "word" or not metrics.reference_length:
        return None

    def below(percent: int) -> bool:
        # In integers, so that a rate on a boundary always takes the worse band.
        return 100 * metrics.errors < percent * metrics.reference_length

    expected = _DOMAINS[options.domain] if options.domain else None
    bands = _GENERAL_BANDS
    if expected and expected.bands:
        bands = dict(zip(_DOMAIN_LABELS, expected.bands, strict=True))
    return {
        "label": next((label for label, bound in bands.items() if below(bound)), "poor"),
        "basis": "rule of thumb",
        "domain": options.domain,
        "usual_range": _fractions(expected.usual_range if expected else None),
        "pass_mark": expected.pass_mark / 100 if expected else None,
        "under_pass_mark": below(expected.pass_mark) if expected else None,
        "language_range": _fractions(language_of(options.language).usual_range),
    }

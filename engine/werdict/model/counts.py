"""Counts, and the rates that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from werdict.model.alignments import HIT, Counts
from werdict.model.metric_specs import CORE_OUTPUTS, ExtraOutputs
from werdict.model.options import Unit
from werdict.model.ragged import Integers
from werdict.model.schemas.result import MetricsDict

# Reference tokens. With fewer, a rate is mostly luck.
SMALL_SAMPLE = 100
_RATE_NAMES = {"word": "wer", "character": "cer"}
REPORTED = [
    "reference_length",
    "hypothesis_length",
    "hits",
    "substitutions",
    "deletions",
    "insertions",
    "errors",
    *CORE_OUTPUTS,
]


def errors_of(counts: Counts) -> Integers:
    errors: Integers = counts[:, 1].astype(np.int64) + counts[:, 2] + counts[:, 3]
    return errors


def sclite_costs_of(counts: Counts) -> Integers:
    costs: Integers = 3 * errors_of(counts) + counts[:, 1]
    return costs


def errors_and_lengths(counts: Counts) -> tuple[Integers, Integers]:
    hits, substitutions, deletions, insertions = counts.T
    wrong = np.add(substitutions, deletions, dtype=np.int64)
    return wrong + insertions, wrong + hits


class Ratio(NamedTuple):
    """A metric's two counts in each utterance. Its value for any of them is the quotient of the sums."""

    numerators: NDArray[Any]
    denominators: NDArray[Any]


def core_ratio(name: str, counts: Counts, unit: Unit) -> Ratio | None:
    """Return the ratio of this name if it follows from the alignments' counts alone."""
    errors, lengths = errors_and_lengths(counts)
    if name in ("error_rate", _RATE_NAMES[unit]):
        return Ratio(errors, lengths)
    match name:
        case "accuracy":
            return Ratio(lengths - errors, lengths)
        case "mer":
            return Ratio(errors, errors + counts[:, HIT])
        case "ser":
            return Ratio(np.sign(errors), np.ones_like(errors))
    return None


def ratio(part: float, whole: float) -> float | None:
    """Return a fraction, or None where it is undefined."""
    return part / whole if whole else None


@dataclass(frozen=True)
class Metrics(ExtraOutputs):
    """Pooled counts. Rates are fractions, and None where they are undefined.

    The names in `extras`, and `wer` or `cer` by the unit, are attributes too.

    >>> metrics = werdict.score("we met Ana there", "we met Hannah").metrics
    >>> metrics.substitutions, metrics.deletions, metrics.wer
    (1, 1, 0.5)
    """

    hits: int
    substitutions: int
    deletions: int
    insertions: int
    utterances: int
    wrong_utterances: int
    unit: Unit = "word"
    extras: Mapping[str, float | None] = field(default_factory=dict)

    @classmethod
    def pooled(
        cls, counts: Counts, unit: Unit, extras: Mapping[str, float | None] | None = None
    ) -> "Metrics":
        columns = np.ascontiguousarray(counts.T)
        hits, substitutions, deletions, insertions = np.add.reduce(columns, 1, np.int64).tolist()
        wrong = int(np.count_nonzero(columns[1] | columns[2] | columns[3]))
        extras = {} if extras is None else extras
        return cls(hits, substitutions, deletions, insertions, len(counts), wrong, unit, extras)

    @classmethod
    def of_one(cls, counts: Sequence[int], unit: Unit) -> "Metrics":
        hits, substitutions, deletions, insertions = counts
        one = object.__new__(cls)
        # A frozen dataclass sets its fields so slowly that it would be a twentieth of a short pair's time.
        vars(one).update(
            hits=hits,
            substitutions=substitutions,
            deletions=deletions,
            insertions=insertions,
            utterances=1,
            wrong_utterances=1 if substitutions or deletions or insertions else 0,
            unit=unit,
            extras={},
        )
        return one

    @property
    def reference_length(self) -> int:
        return self.hits + self.substitutions + self.deletions

    @property
    def hypothesis_length(self) -> int:
        return self.hits + self.substitutions + self.insertions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def error_rate(self) -> float | None:
        return ratio(self.errors, self.reference_length)

    @property
    def accuracy(self) -> float | None:
        return ratio(self.reference_length - self.errors, self.reference_length)

    @property
    def mer(self) -> float | None:
        """Match error rate."""
        return ratio(self.errors, self.hits + self.errors)

    @property
    def wip(self) -> float | None:
        """Word information preserved."""
        if not self.hits:
            return 0.0 if self.errors else None
        return self.hits**2 / (self.reference_length * self.hypothesis_length)

    @property
    def wil(self) -> float | None:
        """Word information lost."""
        return None if self.wip is None else 1 - self.wip

    @property
    def ser(self) -> float | None:
        """The share of utterances with an error."""
        return ratio(self.wrong_utterances, self.utterances)

    @property
    def wer(self) -> float | None:
        return self.figure("wer")

    def figure(self, name: str) -> float | None:
        """Return `wer`, `cer` or one of the `extras`, or raise AttributeError."""
        if name == _RATE_NAMES[self.unit]:
            return self.error_rate
        if name in self.extras:
            return self.extras[name]
        raise AttributeError(f"These metrics have no {name!r}. Is it in `extra_metrics`?")

    def to_dict(self) -> MetricsDict:
        figures = {name: getattr(self, name) for name in REPORTED}
        return cast(MetricsDict, {**figures, _RATE_NAMES[self.unit]: self.error_rate, **self.extras})

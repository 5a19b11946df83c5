"""What comparisons, rankings and the gate give: plain JSON values. Rates and their changes are fractions."""

from typing import Literal

from typing_extensions import TypedDict

from werdict.model.schemas.result import Estimate

Verdict = Literal["better", "worse", "inconclusive"]
Direction = Literal["any", "worse", "better", "unchanged"]


class JobFigures(Estimate):
    """One job's own figures. The value and the interval are those of the comparison's metric."""

    value: float | None
    error_rate: float | None
    errors: int
    reference_length: int
    substitutions: int
    deletions: int
    insertions: int
    missing: int
    rtfx: float | None
    cost_per_hour: float | None


class Change(Estimate):
    """The candidate's value minus the baseline's, with its paired interval."""

    difference: float | None
    p_value: float | None


class MatchedPairsTest(TypedDict):
    """NIST's MAPSSWE. The mean and z are of the baseline's errors minus the candidate's in a segment."""

    segments: int
    mean: float | None
    standard_deviation: float | None
    z: float | None
    p_value: float | None


class McNemarTest(TypedDict):
    """Counts of utterances. The p-value is the exact binomial one."""

    both_right: int
    only_baseline_right: int
    only_candidate_right: int
    both_wrong: int
    p_value: float


class SignTest(TypedDict):
    """Counts of sampling units. The p-value is the exact binomial one, without the ties."""

    better: int
    worse: int
    ties: int
    p_value: float


class WilcoxonTest(TypedDict):
    """On the sampling units' rates. The statistic is the smaller rank sum, so z is never positive."""

    statistic: float | None
    z: float | None
    p_value: float


class SignificanceTests(TypedDict):
    """All are two-sided. The verdict follows the interval, not these."""

    mapsswe: MatchedPairsTest
    mcnemar: McNemarTest
    sign: SignTest
    wilcoxon: WilcoxonTest


class ChangedUtterance(TypedDict):
    """A row is the utterance's position in that job, counted from 0."""

    id: str
    baseline_row: int
    candidate_row: int
    reference_length: int
    baseline_errors: int
    candidate_errors: int


class UtteranceChanges(TypedDict):
    """How many changed, and those that changed most."""

    better: int
    worse: int
    unchanged: int
    most_improved: list[ChangedUtterance]
    most_worsened: list[ChangedUtterance]


class ChangedWord(TypedDict):
    """A word's errors are the times that it was substituted, deleted or inserted."""

    word: str
    occurrences: int
    baseline_errors: int
    candidate_errors: int


class WordChanges(TypedDict):
    """How many distinct words changed, and those that changed most."""

    better: int
    worse: int
    most_improved: list[ChangedWord]
    most_worsened: list[ChangedWord]


class ChangedSlice(Change):
    value: str | None
    utterances: int
    reference_length: int
    baseline_value: float | None
    candidate_value: float | None
    baseline_error_rate: float | None
    candidate_error_rate: float | None


class SliceChanges(TypedDict):
    """Numbers in rising order, other values from most improved. Of many, those that changed most."""

    by: str
    total: int
    items: list[ChangedSlice]


class ComparisonResult(Change):
    """The verdict is on the candidate. The relative change is the difference over the baseline's rate."""

    metric: str
    verdict: Verdict
    summary: str
    relative_change: float | None
    signature: str
    baseline: JobFigures
    candidate: JobFigures
    warnings: list[str]
    tests: SignificanceTests
    utterances: UtteranceChanges
    words: WordChanges
    slices: list[SliceChanges]


class Standing(TypedDict):
    """The difference is from the best's value. The p-value is corrected for the number of systems."""

    rank: int | None
    value: float | None
    difference: float | None
    p_value: float | None
    tied_with_best: bool


class GateCheck(TypedDict):
    """With `by`, it is about one `slice`, or sums up several. `dataset` is given in a suite."""

    rule: str
    passed: bool
    reason: str
    metric: str | None
    dataset: str | None
    by: str | None
    slice: str | None


class Judgement(TypedDict):
    """The summary gives the reasons of the checks that failed, or of all if none did."""

    passed: bool
    summary: str
    checks: list[GateCheck]
    warnings: list[str]

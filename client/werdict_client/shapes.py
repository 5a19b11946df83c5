"""The types of the API's replies, with times as RFC 3339 text.

Generated from the OpenAPI document by `make client-types`. Do not edit.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class Actor(TypedDict):
    team: str
    key_id: str | None
    key_name: str | None
    key_prefix: str | None


class ChangedUtterance(TypedDict):
    id: str
    baseline_row: int
    candidate_row: int
    reference_length: int
    baseline_errors: int
    candidate_errors: int


class ChangedUtterancePage(TypedDict):
    total: int
    next_cursor: str | None
    items: list[ChangedUtterance]


class ChangedWord(TypedDict):
    word: str
    occurrences: int
    baseline_errors: int
    candidate_errors: int


class ChangedWordPage(TypedDict):
    total: int
    next_cursor: str | None
    items: list[ChangedWord]


class ConceptErrors(TypedDict):
    concept: str
    reference_count: int
    substitutions: int
    deletions: int
    insertions: int


class Coverage(TypedDict):
    utterances: int
    missing: int
    ignored_hypotheses: NotRequired[int]


EntityErrors = TypedDict(
    "EntityErrors",
    {
        "class": str,
        "reference_length": int,
        "substitutions": int,
        "deletions": int,
        "insertions": int,
        "errors": int,
        "error_rate": float | None,
    },
)


class Event(TypedDict):
    action: str
    subject: str
    subject_name: str | None
    actor: Actor | None
    details: dict[str, Any]
    created_at: str


class Failure(TypedDict):
    code: str
    detail: str
    remedy: str


class FlagExample(TypedDict):
    id: str
    start: int
    length: int
    text: str


class FlagSummary(TypedDict):
    flag: Literal["insertion_run", "loop", "empty_reference", "deletion_run"]
    description: str
    count: int
    utterances: int
    tokens: int
    examples: list[FlagExample]


class Gap(TypedDict):
    best: str
    worst: str
    difference: float
    small: bool


class GateCheck(TypedDict):
    rule: str
    passed: bool
    reason: str
    metric: str | None
    dataset: str | None
    by: str | None
    slice: str | None


class Health(TypedDict):
    status: Literal["ok"]


class Heard(TypedDict):
    system: str
    words: str
    agrees: bool


class Identity(TypedDict):
    key_id: str
    team: str
    role: Literal["reader", "writer", "admin"]
    operator: bool


class JudgedSystem(TypedDict):
    team: str
    system: str
    checkpoint: str | None
    jobs: dict[str, str]


class Key(TypedDict):
    id: str
    team: str
    name: str | None
    role: Literal["reader", "writer", "admin"]
    operator: bool
    prefix: str
    created_at: str
    revoked_at: str | None


class KeywordScore(TypedDict):
    reference_count: int
    hypothesis_count: int
    hits: int
    recall: float | None
    precision: float | None
    f1: float | None
    keyword: str


class MarkScore(TypedDict):
    reference_count: int
    hypothesis_count: int
    hits: int
    recall: float | None
    precision: float | None
    f1: float | None
    mark: str


class MatchedPairsTest(TypedDict):
    segments: int
    mean: float | None
    standard_deviation: float | None
    z: float | None
    p_value: float | None


class McNemarTest(TypedDict):
    both_right: int
    only_baseline_right: int
    only_candidate_right: int
    both_wrong: int
    p_value: float


class Metrics(TypedDict):
    reference_length: int
    hypothesis_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    error_rate: float | None
    accuracy: float | None
    mer: float | None
    wip: float | None
    wil: float | None
    ser: float | None
    wer: NotRequired[float | None]
    cer: NotRequired[float | None]
    bleu: NotRequired[float | None]
    chrf: NotRequired[float | None]
    meteor: NotRequired[float | None]
    cpwer: NotRequired[float | None]
    tcpwer: NotRequired[float | None]
    tcorcwer: NotRequired[float | None]
    wder: NotRequired[float | None]
    punctuation_precision: NotRequired[float | None]
    punctuation_recall: NotRequired[float | None]
    punctuation_f1: NotRequired[float | None]
    punctuation_error_rate: NotRequired[float | None]
    case_precision: NotRequired[float | None]
    case_recall: NotRequired[float | None]
    case_f1: NotRequired[float | None]
    entity_error_rate: NotRequired[float | None]
    b_wer: NotRequired[float | None]
    u_wer: NotRequired[float | None]
    weighted_wer: NotRequired[float | None]
    keyword_recall: NotRequired[float | None]
    keyword_precision: NotRequired[float | None]
    keyword_f1: NotRequired[float | None]
    oov_rate: NotRequired[float | None]
    oov_error_share: NotRequired[float | None]
    concept_error_rate: NotRequired[float | None]
    hallucination_rate: NotRequired[float | None]
    insertions_per_utterance: NotRequired[float | None]


class NewKey(TypedDict):
    id: str
    team: str
    name: str | None
    role: Literal["reader", "writer", "admin"]
    operator: bool
    prefix: str
    created_at: str
    revoked_at: str | None
    key: str


class Note(TypedDict):
    version: int
    by: str | None
    note: str | None


class Overlap(TypedDict):
    stretches: int
    exhaustive: int
    bounded: int


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    remedy: str
    field: NotRequired[str]
    file: NotRequired[str]
    line: NotRequired[int]
    request_id: NotRequired[str]


class Rating(TypedDict):
    label: Literal["excellent", "good", "acceptable", "moderate", "poor"]
    basis: Literal["rule of thumb"]
    domain: (
        Literal["dictation", "medical", "call-center", "voice-search", "captioning", "legal", "meeting"]
        | None
    )
    usual_range: list[float] | None
    pass_mark: float | None
    under_pass_mark: bool | None
    language_range: list[float] | None


class Reading(TypedDict):
    role: str
    files: list[str]
    format: str
    encoding: str | None
    utterances: int


class ReferenceChange(TypedDict):
    id: str
    before: str | None
    after: str | None
    labels: list[str]
    notes: list[Note]


class Review(TypedDict):
    id: str
    place: str
    utterance: str
    decision: Literal["accepted", "dismissed"]
    before: str | None
    after: str | None
    note: str | None
    by: str | None
    created_at: str


class Run(TypedDict):
    job: str
    derived_from: str | None
    team: str
    system: str | None
    checkpoint: str | None
    name: str | None
    created_at: str


class Sampling(TypedDict):
    unit: Literal["speaker", "recording", "utterance", "stretch"]
    units: int


class Score(TypedDict):
    job: str
    derived_from: str | None
    team: str
    system: str | None
    checkpoint: str | None
    name: str | None
    created_at: str
    rtfx: float | None
    cost_per_hour: float | None
    metadata: dict[str, Any]
    error_rate: float | None
    interval: list[float] | None
    sampling: Sampling
    coverage: Coverage
    metrics: Metrics
    mostly_characters: bool
    warnings: list[str]


class SignTest(TypedDict):
    better: int
    worse: int
    ties: int
    p_value: float


class SignatureUse(TypedDict):
    signature: str
    jobs: int


class Slice(TypedDict):
    value: str | None
    utterances: int
    metrics: Metrics
    interval: list[float] | None
    sampling: Sampling
    small: bool


class SlicePage(TypedDict):
    by: str
    metric: str
    items: list[Slice]
    total: int
    gap: Gap | None
    next_cursor: str | None
    keys: list[str]


Span = TypedDict(
    "Span",
    {
        "class": str,
        "start": int,
        "end": int,
        "text": NotRequired[str],
    },
)


class SpeakerMatch(TypedDict):
    cpwer: float | None
    errors: int
    reference_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    reference: str | None
    hypothesis: str | None


class Speed(TypedDict):
    audio_seconds: float | None
    processing_seconds: float | None
    rtfx: float | None


class StandIn(TypedDict):
    role: Literal["baseline", "candidate"]
    original: str
    job: str
    notice: str


class Step(TypedDict):
    op: Literal["hit", "substitution", "deletion", "insertion"]
    reference: str | None
    hypothesis: str | None
    raw_reference: NotRequired[str]
    raw_hypothesis: NotRequired[str]
    style: NotRequired[Literal["number", "contraction", "abbreviation", "spelling", "script", "spacing"]]
    start: NotRequired[float]
    end: NotRequired[float]


class StripCell(TypedDict):
    start: int
    length: int
    substitutions: int
    deletions: int
    insertions: int


class Style(TypedDict):
    differences: int
    kinds: dict[str, int]
    standard_error_rate: float | None


class Substitution(TypedDict):
    reference: str
    hypothesis: str
    count: int


class SuiteColumn(TypedDict):
    name: str
    dataset: str
    signature: str | None
    in_average: bool


class SuiteDataset(TypedDict):
    name: str
    dataset: str
    utterances: int
    visibility: Literal["team", "organization"]


class SuiteGate(TypedDict):
    passed: bool
    summary: str
    checks: list[GateCheck]
    warnings: list[str]
    pending: bool
    suite: str
    candidate: JudgedSystem
    baseline: JudgedSystem | None


class SuiteScore(TypedDict):
    rank: int | None
    team: str
    system: str
    checkpoint: str | None
    average: float | None
    interval: list[float] | None
    difference: float | None
    p_value: float | None
    tied_with_best: bool
    rtfx: float | None
    cost_per_hour: float | None
    datasets: dict[str, float | None]
    jobs: dict[str, str]


class Suite(TypedDict):
    id: str
    team: str
    name: str
    description: str | None
    visibility: Literal["team", "organization"]
    created_at: str
    datasets: list[str]
    members: list[SuiteDataset]
    unavailable: int


class Suspect(TypedDict):
    audio: NotRequired[str]
    recording: NotRequired[str]
    start: NotRequired[float]
    end: NotRequired[float]
    id: str
    place: str
    reference: str
    suggestion: str
    span: list[int]
    replacement: str
    systems: list[str]
    heard: list[Heard]
    times: list[float] | None
    dataset: str
    review: Review | None


class Team(TypedDict):
    name: str
    created_at: str


class UnknownWord(TypedDict):
    word: str
    count: int
    errors: int


class UnrankedRun(TypedDict):
    job: str
    derived_from: str | None
    team: str
    system: str | None
    checkpoint: str | None
    name: str | None
    created_at: str
    reason: str


class Reference(TypedDict):
    id: NotRequired[str | int]
    reference: NotRequired[str]
    references: NotRequired[list[str]]
    hypothesis: NotRequired[str]
    speaker: NotRequired[str | int | None]
    recording: NotRequired[str | int | None]
    start: NotRequired[float | None]
    end: NotRequired[float | None]
    audio: NotRequired[str | None]
    keywords: NotRequired[list[str] | dict[str, float] | None]
    entities: NotRequired[list[Span] | None]
    metadata: NotRequired[dict[str, str | int | float | bool | None] | None]


class UtteranceChanges(TypedDict):
    better: int
    worse: int
    unchanged: int
    most_improved: list[ChangedUtterance]
    most_worsened: list[ChangedUtterance]


class UtteranceDetail(TypedDict):
    audio: NotRequired[str]
    recording: NotRequired[str]
    start: NotRequired[float]
    end: NotRequired[float]
    id: str
    reference: str
    hypothesis: str
    metrics: Metrics
    alignment: list[Step]
    alignment_start: int
    alignment_length: int
    speaker: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | float | bool | None]]
    missing: NotRequired[bool]
    references: NotRequired[list[str]]
    chosen_reference: NotRequired[int]
    matches: NotRequired[list[list[int]]]
    error_strip: list[StripCell]


class Utterance(TypedDict):
    audio: NotRequired[str]
    recording: NotRequired[str]
    start: NotRequired[float]
    end: NotRequired[float]
    id: str
    reference: str
    hypothesis: str
    metrics: Metrics
    alignment: list[Step]
    alignment_start: int
    alignment_length: int
    speaker: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | float | bool | None]]
    missing: NotRequired[bool]
    references: NotRequired[list[str]]
    chosen_reference: NotRequired[int]
    matches: NotRequired[list[list[int]]]


class UtterancePage(TypedDict):
    items: list[Utterance]
    next_cursor: str | None
    total: int


class DatasetVersion(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: list[Reading]
    warnings: list[str]
    created_at: str
    created_by: str | None


class WilcoxonTest(TypedDict):
    statistic: float | None
    z: float | None
    p_value: float


class WordAccuracy(TypedDict):
    word: str
    count: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    accuracy: float | None


class WordChanges(TypedDict):
    better: int
    worse: int
    most_improved: list[ChangedWord]
    most_worsened: list[ChangedWord]


class WordCount(TypedDict):
    word: str
    count: int


class Slices(TypedDict):
    by: str
    metric: str
    items: list[Slice]
    total: int
    gap: Gap | None


class ChangePage(TypedDict):
    since: int
    version: int
    versions: list[DatasetVersion]
    items: list[ReferenceChange]
    total: int
    next_cursor: str | None


class ChangedSlice(TypedDict):
    interval: list[float] | None
    sampling: Sampling
    difference: float | None
    p_value: float | None
    value: str | None
    utterances: int
    reference_length: int
    baseline_value: float | None
    candidate_value: float | None
    baseline_error_rate: float | None
    candidate_error_rate: float | None


class ChangedSlicePage(TypedDict):
    total: int
    next_cursor: str | None
    items: list[ChangedSlice]


class Dataset(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: list[Reading]
    warnings: list[str]
    created_at: str
    created_by: str | None
    id: str
    team: str
    name: str
    visibility: Literal["team", "organization"]
    options: dict[str, Any]
    omitted_options: list[str]
    has_rules: bool
    versions: list[DatasetVersion]


class Gate(TypedDict):
    passed: bool
    summary: str
    checks: list[GateCheck]
    warnings: list[str]
    pending: bool
    job: str
    baseline: str | None
    comparison: str | None
    derived: list[StandIn]


class JobFigures(TypedDict):
    interval: list[float] | None
    sampling: Sampling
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


class MetricEstimate(TypedDict):
    interval: list[float] | None
    sampling: Sampling
    metric: str
    value: float | None


class MissedWord(TypedDict):
    word: str
    count: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    accuracy: float | None
    heard_as: list[WordCount]


class RankedScore(TypedDict):
    job: str
    derived_from: str | None
    team: str
    system: str | None
    checkpoint: str | None
    name: str | None
    created_at: str
    rtfx: float | None
    cost_per_hour: float | None
    metadata: dict[str, Any]
    error_rate: float | None
    interval: list[float] | None
    sampling: Sampling
    coverage: Coverage
    metrics: Metrics
    mostly_characters: bool
    warnings: list[str]
    rank: int | None
    value: float | None
    difference: float | None
    p_value: float | None
    tied_with_best: bool


class RecordingSpeakers(TypedDict):
    cpwer: float | None
    errors: int
    reference_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    from_words: NotRequired[float | None]
    from_speakers: NotRequired[float | None]
    recording: str | None
    matching: list[SpeakerMatch]


class ReferencePage(TypedDict):
    items: list[Reference]
    next_cursor: str | None
    total: int


class SignificanceTests(TypedDict):
    mapsswe: MatchedPairsTest
    mcnemar: McNemarTest
    sign: SignTest
    wilcoxon: WilcoxonTest


class SliceChanges(TypedDict):
    by: str
    total: int
    items: list[ChangedSlice]


class SpeakerReport(TypedDict):
    cpwer: float | None
    errors: int
    reference_length: int
    hits: int
    substitutions: int
    deletions: int
    insertions: int
    from_words: NotRequired[float | None]
    from_speakers: NotRequired[float | None]
    recordings: NotRequired[list[RecordingSpeakers]]


class StoredVersion(TypedDict):
    version: int
    description: str | None
    utterances: int
    fingerprint: str
    inputs: list[Reading]
    warnings: list[str]
    created_at: str
    created_by: str | None
    id: str
    team: str
    name: str
    visibility: Literal["team", "organization"]
    options: dict[str, Any]
    omitted_options: list[str]
    has_rules: bool
    versions: list[DatasetVersion]
    unchanged: NotRequired[bool]
    notices: NotRequired[list[str]]


class SuiteLeaderboard(TypedDict):
    suite: str
    metric: str
    checkpoints: Literal["highest", "best", "all"]
    columns: list[SuiteColumn]
    items: list[SuiteScore]
    pending: list[Run]
    unranked: list[UnrankedRun]
    warnings: list[str]
    next_cursor: str | None


class SuspectPage(TypedDict):
    dataset: str
    version: int
    systems: list[str]
    pending: list[Run]
    items: list[Suspect]
    total: int
    next_cursor: str | None


class Trend(TypedDict):
    dataset: str
    version: int
    signature: str | None
    signatures: list[SignatureUse]
    pending: list[Run]
    unranked: list[UnrankedRun]
    next_cursor: str | None
    unscored: int
    items: list[Score]


class ComparisonResult(TypedDict):
    interval: list[float] | None
    sampling: Sampling
    difference: float | None
    p_value: float | None
    metric: str
    verdict: Literal["better", "worse", "inconclusive"]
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


class Comparison(TypedDict):
    id: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    baseline: str
    candidate: str
    metric: str
    derived: list[StandIn]
    created_at: str
    finished_at: str | None
    error: Failure | None
    result: ComparisonResult | None


class KindErrors(TypedDict):
    kind: Literal["name", "number", "filler", "negation", "other"]
    reference_length: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    error_rate: float | None
    words: list[MissedWord]


class Leaderboard(TypedDict):
    dataset: str
    version: int
    signature: str | None
    signatures: list[SignatureUse]
    pending: list[Run]
    unranked: list[UnrankedRun]
    next_cursor: str | None
    metric: str
    checkpoints: Literal["highest", "best", "all"]
    items: list[RankedScore]


class Result(TypedDict):
    verified: bool
    signature: str
    fingerprint: str
    warnings: list[str]
    coverage: Coverage
    metrics: Metrics
    interval: list[float] | None
    sampling: Sampling
    rating: Rating | None
    inputs: list[Reading]
    language: NotRequired[str]
    style: NotRequired[Style]
    mostly_characters: NotRequired[bool]
    metric_signatures: NotRequired[dict[str, str]]
    suspicions: NotRequired[list[str]]
    excess_errors: NotRequired[int]
    speed: NotRequired[Speed]
    speakers: NotRequired[SpeakerReport]
    overlap: NotRequired[Overlap]
    timeline: NotRequired[bool]


class ErrorAnalysis(TypedDict):
    unit: Literal["word", "character"]
    substitutions: list[Substitution]
    deletions: list[WordCount]
    insertions: list[WordCount]
    words: list[WordAccuracy]
    never_right: list[WordCount]
    kinds: list[KindErrors]
    kinds_note: str
    flags: list[FlagSummary]
    keywords: list[KeywordScore] | None
    out_of_vocabulary: list[UnknownWord] | None
    concepts: list[ConceptErrors] | None
    punctuation: list[MarkScore] | None
    entities: list[EntityErrors] | None


class Job(TypedDict):
    id: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    team: str
    name: str | None
    system: str | None
    checkpoint: str | None
    tags: list[str]
    metadata: dict[str, Any]
    visibility: Literal["team", "organization"]
    dataset: str | None
    dataset_version: int | None
    utterances: int
    options: dict[str, Any]
    omitted_options: list[str]
    submitted_by: str | None
    rescored_from: str | None
    derived_from: str | None
    created_at: str
    run_at: str
    started_at: str | None
    finished_at: str | None
    error: Failure | None
    result: Result | None

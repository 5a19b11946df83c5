"""Options and settings as typed keywords. A test holds them equal to `Options` and `ReadSettings`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, TypedDict

from werdict.errors import InputError
from werdict.model.normalizers import NormalizerName
from werdict.model.options import DEFAULT_OPTIONS, Domain, ExtraMetric, Options, Unit, parse_options

GivenOptions = Options | Mapping[str, Any] | None


class OptionKeywords(TypedDict, total=False):
    unit: Unit
    language: str | None
    normalizer: NormalizerName
    keep_case: bool
    keep_punctuation: bool
    drop_tags: bool
    drop_fillers: bool
    keep_fillers: bool
    merge_compounds: bool
    segmenter: Literal["characters", "dictionary", "spaces"]
    replacements: Mapping[str, str]
    alignment: Literal["minimal", "sclite"]
    optional_words: bool
    fragments: bool
    delete_hyphens: bool
    keep_ascii_words: bool
    glm: str | None
    extra_metrics: Sequence[ExtraMetric]
    collar: float
    keywords: Sequence[str] | Mapping[str, float]
    vocabulary: Sequence[str]
    concepts: Mapping[str, Sequence[str]]
    domain: Domain | None


class FileKeywords(OptionKeywords, total=False):
    format: str | None
    reference_format: str | None
    hypothesis_format: str | None
    encoding: str | None
    reference_encoding: str | None
    hypothesis_encoding: str | None
    ignore_extra_hypotheses: bool
    ignore_own_references: bool
    pair_by_position: bool
    id_column: str | int | None
    reference_column: str | int | None
    hypothesis_column: str | int | None
    speaker_column: str | int | None
    sheet: str | None
    tier: str | None
    channel: int | str | None
    score_speaker_labels: bool


@lru_cache(64, typed=True)
def _from_keywords(**named: Any) -> Options:
    """A loop gives the same keywords again and again, and checking them takes as long as scoring a pair."""
    return parse_options(named)


def as_options(options: object, named: Mapping[str, Any]) -> Options:
    """Join the argument `options` with the options that were given by name, which come first."""
    # Pydantic's `isinstance` is slow to say no.
    if options is not None and isinstance(options, Options):
        if not named:
            return options
        options = options.model_dump(exclude_unset=True)
    if options is None or isinstance(options, Mapping):
        named = {**options, **named} if options else named
        try:
            return _from_keywords(**named) if named else DEFAULT_OPTIONS
        except TypeError:
            # A list or a mapping is among the values.
            return parse_options(named)
    detail = f"The options are a {type(options).__name__}."
    raise InputError("invalid_type", detail, "Pass an Options or a mapping.", field="options")

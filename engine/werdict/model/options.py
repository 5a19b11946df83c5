"""The scoring options: one frozen model for Python, JSON and the command line."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from werdict.errors import InputError
from werdict.model.faults import explain
from werdict.model.languages import fillers_of, language_of, languages_with, primary_language, tag_for
from werdict.model.metric_specs import NAMED_METRICS
from werdict.model.normalizers import NORMALIZERS, NormalizerName, NormalizerSpec

Unit = Literal["word", "character"]
Domain = Literal["dictation", "medical", "call-center", "voice-search", "captioning", "legal", "meeting"]
if TYPE_CHECKING:
    ExtraMetric = str
else:
    ExtraMetric = Literal[tuple(NAMED_METRICS)]
Phrase = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Weight = Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)]
LanguageTag = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,6}$")]

MAX_PHRASES = 100_000
# The switches that only some normalizers obey.
_SWITCHES = dict.fromkeys(switch for spec in NORMALIZERS.values() for switch in spec.switches)


class Options(BaseModel):
    """How to score. A bad option raises InputError.

    >>> by_letter = werdict.Options(unit="character")
    >>> werdict.score("word", "ward", options=by_letter).metrics.cer
    0.25
    """

    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_extra={"description": "How to score."})

    if not TYPE_CHECKING:

        def __init__(self, /, **values):
            try:
                super().__init__(**values)
            except ValidationError as invalid:
                raise _refusal(invalid) from None

        # Or pydantic would call it inside a request's body too, and lose the place of the fault.
        __init__.__pydantic_base_init__ = True

    unit: Unit = Field("word", description="What is counted: words or characters.")
    language: LanguageTag | None = Field(
        None, description="A BCP 47 tag, such as en or pt-BR, or a name. Detected if absent."
    )
    normalizer: NormalizerName = Field(
        "spoken",
        description="The text rules. "
        + " ".join(f"{name} {spec.description}." for name, spec in NORMALIZERS.items()),
    )
    keep_case: StrictBool = Field(False, description="Count a difference in letter case as an error.")
    keep_punctuation: StrictBool = Field(False, description="Leave punctuation on its word.")
    drop_tags: StrictBool = Field(False, description="Remove tags such as <unk> and [noise].")
    drop_fillers: StrictBool = Field(False, description="Remove hesitations such as uh and um.")
    keep_fillers: StrictBool = Field(False, description="Under spoken, count hesitations, for verbatim work.")
    merge_compounds: StrictBool = Field(
        False, description="Forgive words that are joined or split, as spoken always does."
    )
    segmenter: Literal["characters", "dictionary", "spaces"] = Field(
        "characters", description="How scripts without spaces become words."
    )
    replacements: dict[Phrase, Annotated[str, StringConstraints(max_length=200)]] = Field(
        {}, max_length=MAX_PHRASES, description="Phrases to replace on both sides."
    )
    alignment: Literal["minimal", "sclite"] = Field(
        "minimal", description="Fewest errors, or sclite's costs of 4, 3 and 3."
    )
    optional_words: StrictBool = Field(False, description="A (word) may be left out, as with sclite -D.")
    fragments: StrictBool = Field(
        False, description="th- matches any word that starts so, as with sclite -F."
    )
    delete_hyphens: StrictBool = Field(False, description="Do not score hyphens, as with sclite -c DH.")
    keep_ascii_words: StrictBool = Field(
        False, description="Do not split ASCII words into characters, as with sclite -c NOASCII."
    )
    glm: str | None = Field(
        None, max_length=1_000_000, description="The rules of a NIST GLM file, applied to both sides."
    )
    extra_metrics: tuple[ExtraMetric, ...] = Field(
        (), max_length=len(NAMED_METRICS), description="Further metrics to report."
    )
    collar: float = Field(
        5.0,
        ge=0,
        le=1e9,
        description="For tcpwer and tcorcwer: how many seconds a word may lie from the reference's time.",
    )
    keywords: (
        Annotated[tuple[Phrase, ...], Field(max_length=MAX_PHRASES)]
        | Annotated[dict[Phrase, Weight], Field(max_length=MAX_PHRASES)]
    ) = Field((), description="Words or phrases that matter most, optionally with weights.")
    vocabulary: tuple[Phrase, ...] = Field(
        (), max_length=500_000, description="The recognizer's word list, for the out-of-vocabulary rate."
    )
    concepts: dict[Phrase, Annotated[tuple[Phrase, ...], Field(max_length=1_000)]] = Field(
        {}, max_length=10_000, description="Names of concepts, each with the phrases that express it."
    )
    domain: Domain | None = Field(None, description="The kind of speech, for the rating and pass mark.")

    @property
    def primary_language(self) -> str | None:
        """The tag's first part in lower case: `pt` for `pt-BR`."""
        return primary_language(self.language)

    @property
    def traits(self) -> NormalizerSpec:
        """The normalizer's row in the table of normalizers."""
        return NORMALIZERS[self.normalizer]

    @property
    def folds_case(self) -> bool:
        return self.traits.folds_case and not self.keep_case

    @property
    def needs_characters(self) -> bool:
        """Whether the texts are aligned by character, for the unit or for a metric."""
        asked = (NAMED_METRICS[name] for name in self.extra_metrics)
        return self.unit == "character" or any(metric.needs_characters for metric in asked)

    @property
    def needs_language(self) -> bool:
        """Whether the rules must be told a language, so that one is detected if none is given."""
        return self.traits.restyles or self.drop_fillers or self.merge_compounds

    @property
    def restyles(self) -> bool:
        """Whether the hypothesis may be rewritten in the reference's style."""
        return self.traits.restyles or self.merge_compounds

    @property
    def imitates_sclite(self) -> bool:
        """Whether both the text rules and the costs are sclite's, so that its quirks are followed too."""
        return self.traits.follows_sclite and self.alignment == "sclite"

    @field_validator("language", mode="before")
    @classmethod
    def _take_name(cls, value: object) -> object:
        return tag_for(value) if isinstance(value, str) else value

    @field_validator("replacements", "glm", "keywords", "vocabulary", "concepts")
    @classmethod
    def _refuse_nul(cls, value: object) -> object:
        # Pydantic itself refuses a lone surrogate in any string that has a length limit.
        if _holds_nul(value):
            raise PydanticCustomError("invalid_text", "The text holds a NUL character")
        return value

    @model_validator(mode="after")
    def _refuse_conflicts(self) -> Self:
        for option, message in _conflicts(self):
            raise PydanticCustomError("conflicting_options", message, {"option": option})
        return self


class DetectedOptions(Options):
    """A job's options, with the language that was detected for it."""


def with_language(options: Options, language: str) -> Options:
    """Return the options with a language that was detected, and not given."""
    values: dict[str, Any] = {**options.__dict__, "language": language}
    return DetectedOptions.model_construct(options.model_fields_set | {"language"}, **values)


def as_given(options: Options) -> Options:
    """Return the options without a language that was only detected."""
    if not isinstance(options, DetectedOptions):
        return options
    values: dict[str, Any] = {**options.__dict__, "language": None}
    return Options.model_construct(options.model_fields_set - {"language"}, **values)


def _holds_nul(value: object) -> bool:
    if isinstance(value, dict):
        return _holds_nul(tuple(value)) or any(map(_holds_nul, value.values()))
    text = "".join(value) if isinstance(value, tuple) else value
    return isinstance(text, str) and "\0" in text


def _conflicts(options: Options) -> Iterator[tuple[str, str]]:
    """Yield each option that the others would leave without its effect, and why."""
    normalizer, traits, language = options.normalizer, options.traits, options.primary_language
    for name in _SWITCHES:
        if getattr(options, name) and name not in traits.switches:
            takers = " or ".join(other for other, spec in NORMALIZERS.items() if name in spec.switches)
            yield name, f"{name} needs the normalizer {takers}, not {normalizer}"
    for name in ("delete_hyphens", "keep_ascii_words"):
        if getattr(options, name) and not options.needs_characters:
            yield name, f"{name} acts on characters, so it needs the unit character or the extra metric cer"
    if traits.language and language not in (None, traits.language):
        its_own = language_of(traits.language).name
        yield "normalizer", f"The normalizer {normalizer} is for {its_own}, but the language is {language}"
    if options.segmenter == "dictionary":
        if not traits.takes_dictionary:
            takers = " or ".join(other for other, spec in NORMALIZERS.items() if spec.takes_dictionary)
            yield "segmenter", f"The segmenter dictionary needs the normalizer {takers}, not {normalizer}"
        if not language_of(language).segmenter:
            known = ", ".join(languages_with("segmenter"))
            yield "segmenter", f"The segmenter dictionary needs a language: {known}"
    if options.drop_fillers and options.keep_fillers:
        yield "keep_fillers", "keep_fillers and drop_fillers contradict each other"
    if options.drop_fillers and not fillers_of(language):
        known = ", ".join(languages_with("fillers"))
        yield "drop_fillers", f"drop_fillers knows only {known}; for {language}, list them in replacements"


DEFAULT_OPTIONS = Options()


def parse_options(values: Mapping[str, Any]) -> Options:
    """Build options, or raise an InputError that names the one at fault."""
    try:
        return Options.model_validate(values)
    except ValidationError as invalid:
        raise _refusal(invalid) from None


def _refusal(invalid: ValidationError) -> InputError:
    # Where a value may have two forms, the fault inside the form that it has says more.
    faults = invalid.errors()
    fault = max(
        (each for each in faults if each["loc"][:1] == faults[0]["loc"][:1]),
        key=lambda each: len(each["loc"]),
    )
    name = str(fault["loc"][0]) if fault["loc"] else fault.get("ctx", {}).get("option", "")
    field = f"options.{name}" if name and name.isprintable() else "options"
    if fault["type"] == "extra_forbidden":
        remedy = f"The options are: {', '.join(Options.model_fields)}."
        return InputError("unknown_option", f"There is no option {name!r}.", remedy, field=field)
    if name == "language":
        detail = f"{fault['input']!r:.60} is neither a language's name nor its tag."
        remedy = "Write it like English, en or pt-BR, or leave it out."
        return InputError("invalid_option", detail, remedy, field=field)
    remedy = "Correct the value, or leave it out for the default."
    return InputError("invalid_option", explain(fault), remedy, field=field)

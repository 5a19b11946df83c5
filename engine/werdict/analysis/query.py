"""Which utterances to list, and in what order."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from werdict.errors import InputError
from werdict.model.faults import explain
from werdict.model.schemas.analysis import Flag, WordKind


class UtteranceQuery(BaseModel):
    """An utterance must pass every filter that is given."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sort: Literal["position", "errors", "error_rate"] = Field(
        "position", description="The input's order, or the worst first. Ties keep the input's order."
    )
    reverse: bool = Field(False, description="Reverse the order.")
    id: str | None = Field(None, description="The utterance with exactly this id.")
    id_contains: str | None = Field(None, description="Utterances with this text in their id.")
    by: str | None = Field(None, description="A key to slice by, such as speaker.")
    value: str | None = Field(
        None, description="One slice of `by`. Leave it out for the utterances that have no value."
    )
    word: str | None = Field(
        None, description="A word or phrase on either side. With `error`, only where that error falls on it."
    )
    replaced_by: str | None = Field(None, description="With `word`: what was written in its place.")
    error: Literal["any", "substitution", "deletion", "insertion", "none"] | None = Field(
        None, description="Utterances with this kind of error, or with none."
    )
    word_kind: WordKind | None = Field(None, description="Utterances with an error on this kind of word.")
    flag: Flag | Literal["any"] | None = Field(
        None, description="Utterances with a likely hallucination or drop-out."
    )
    keyword: str | None = Field(None, description="Utterances with this keyword on either side.")
    concept: str | None = Field(None, description="Utterances with an error on this concept.")
    entity: str | None = Field(None, description="Utterances with an error in an entity of this class.")
    mark: str | None = Field(None, description="Utterances where this punctuation mark is wrong or missing.")

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        for name, needed in (("value", "by"), ("replaced_by", "word")):
            if getattr(self, name) is not None and getattr(self, needed) is None:
                raise ValueError(f"`{name}` needs `{needed}`")
        return self


def parse_query(query: UtteranceQuery | Mapping[str, Any]) -> UtteranceQuery:
    """Build a query, or raise an InputError that names the field at fault."""
    try:
        return UtteranceQuery.model_validate(query)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        remedy = f"The fields of a query are: {', '.join(UtteranceQuery.model_fields)}."
        field = ".".join(map(str, ("query", *fault["loc"][:1])))
        raise InputError("invalid_value", explain(fault), remedy, field=field) from None

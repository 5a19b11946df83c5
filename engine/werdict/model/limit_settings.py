"""The engine's limits as settings, which the service's own settings extend."""

from dataclasses import fields
from functools import cached_property

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from werdict.model.limits import DEFAULT_LIMITS, Limits


class LimitSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WERDICT_", env_ignore_empty=True, frozen=True)

    max_request_bytes: int = Field(
        default=DEFAULT_LIMITS.max_request_bytes, ge=1, description="Bytes in a request, after decompression."
    )
    max_utterances: int = Field(
        default=DEFAULT_LIMITS.max_utterances, ge=1, description="Utterances in a job or dataset."
    )
    max_tokens: int = Field(
        default=DEFAULT_LIMITS.max_tokens, ge=1, description="Tokens on one side of an utterance."
    )
    max_word_length: int = Field(
        default=DEFAULT_LIMITS.max_word_length, ge=1, description="Characters in a word."
    )
    max_json_depth: int = Field(
        default=DEFAULT_LIMITS.max_json_depth, ge=1, description="Levels of nesting in JSON."
    )
    part_seconds: float = Field(
        default=DEFAULT_LIMITS.part_seconds,
        ge=1,
        description="How long one attempt at a part may run before it is stopped.",
    )

    @cached_property
    def limits(self) -> Limits:
        return Limits(**{limit.name: getattr(self, limit.name) for limit in fields(Limits)})

"""How files are read: one frozen model for the API, the pages and the command line."""

import codecs
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from werdict.errors import InputError
from werdict.formats.registry import FORMATS
from werdict.formats.source import FileRole
from werdict.model.faults import explain

if TYPE_CHECKING:
    Format = str
else:
    # The schemas, the command's flags and the pages' menus take their choices from here.
    Format = Literal[tuple(FORMATS)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]

# Python lists these as encodings, but no transcript is saved in them, and they can yield lone surrogates.
_ESCAPE_SCHEMES = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7"}


class ReadSettings(BaseModel):
    """How to read and pair the input."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format | None = Field(None, description="The files' format, in place of the detected one.")
    reference_format: Format | None = Field(None, description="The format of the reference files alone.")
    hypothesis_format: Format | None = Field(None, description="The format of the hypothesis files alone.")
    encoding: Name | None = Field(None, description="The encoding of all files, if it is not UTF-8.")
    reference_encoding: Name | None = Field(None, description="The encoding of the reference files alone.")
    hypothesis_encoding: Name | None = Field(None, description="The encoding of the hypothesis files alone.")
    ignore_extra_hypotheses: bool = Field(False, description="Leave out hypotheses that have no reference.")
    ignore_own_references: bool = Field(
        False, description="Score a hypothesis file even if the references in it disagree with the reference."
    )
    pair_by_position: bool = Field(False, description="Pair the two sides in order, whatever their ids.")
    id_column: Name | None = Field(None, description="The name or number of the column of ids.")
    reference_column: Name | None = Field(
        None, description="The name or number of the reference column. Separate several by commas."
    )
    hypothesis_column: Name | None = Field(None, description="The name or number of the hypothesis column.")
    speaker_column: Name | None = Field(None, description="The name or number of the column of speakers.")
    sheet: Name | None = Field(None, description="The sheet to read from a workbook.")
    tier: Name | None = Field(
        None, description="The tier to read from a TextGrid. Separate several by commas."
    )
    channel: int | Name | None = Field(
        None,
        description="The one channel to read from a speech service's response, as the service numbers it.",
    )
    score_speaker_labels: bool = Field(
        False, description="Score labels such as `Ann:` as words that were said."
    )

    @field_validator("encoding", "reference_encoding", "hypothesis_encoding")
    @classmethod
    def _is_text_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "a".encode(name)
            known = codecs.lookup(name).name not in _ESCAPE_SCHEMES
        except (LookupError, ValueError):
            known = False
        if not known:
            raise ValueError("this is not the name of an encoding, such as utf-8 or cp1251")
        return name

    def format_of(self, role: FileRole) -> Format | None:
        if role == "reference":
            return self.reference_format or self.format
        if role == "hypothesis":
            return self.hypothesis_format or self.format
        return self.format if role == "pairs" else None

    def encoding_of(self, role: FileRole) -> str | None:
        if role == "reference":
            return self.reference_encoding or self.encoding
        if role == "hypothesis":
            return self.hypothesis_encoding or self.encoding
        if role == "pairs":
            return self.encoding or self.reference_encoding or self.hypothesis_encoding
        return self.encoding


DEFAULT_SETTINGS = ReadSettings()


def parse_settings(values: Mapping[str, Any]) -> ReadSettings:
    """Build settings, or raise an InputError that names the one at fault. An empty string means unset."""
    try:
        return ReadSettings.model_validate({name: value for name, value in values.items() if value != ""})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        remedy = "Correct the value, or leave it out for the default."
        raise InputError("invalid_setting", explain(fault), remedy, field=str(fault["loc"][0])) from None

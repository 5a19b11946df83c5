"""Uploads or JSON records in; a paired corpus and its provenance out."""

from werdict.formats.corpora import (
    pair_stored,
    read_corpus,
    read_pair,
    read_records,
    read_reference,
    read_reference_records,
)
from werdict.formats.decoding import read_text
from werdict.formats.settings import DEFAULT_SETTINGS, Format, ReadSettings, parse_settings
from werdict.formats.strict_json import parse_json
from werdict.formats.uploads import Upload, gunzip

__all__ = [
    "DEFAULT_SETTINGS",
    "Format",
    "ReadSettings",
    "Upload",
    "gunzip",
    "pair_stored",
    "parse_json",
    "parse_settings",
    "read_corpus",
    "read_pair",
    "read_records",
    "read_reference",
    "read_reference_records",
    "read_text",
]

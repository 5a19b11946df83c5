"""Uploads or JSON records in; a paired corpus and its provenance out."""

from werdict.formats.archives import Upload
from werdict.formats.decoding import read_text
from werdict.formats.read import (
    pair_stored,
    read_corpus,
    read_pair,
    read_records,
    read_reference,
    read_reference_records,
)
from werdict.formats.records import LongList, parse_body
from werdict.formats.registry import FORMATS
from werdict.formats.safe_json import parse_json
from werdict.formats.settings import DEFAULT_SETTINGS, Format, ReadSettings, parse_settings
from werdict.formats.systems import read_systems, systems_in

__all__ = [
    "DEFAULT_SETTINGS",
    "FORMATS",
    "Format",
    "LongList",
    "ReadSettings",
    "Upload",
    "pair_stored",
    "parse_body",
    "parse_json",
    "parse_settings",
    "read_corpus",
    "read_pair",
    "read_records",
    "read_reference",
    "read_reference_records",
    "read_systems",
    "read_text",
    "systems_in",
]

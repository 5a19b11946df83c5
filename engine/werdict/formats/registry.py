"""The table of formats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from werdict.formats.pairing.timelines import Timeline
from werdict.formats.readers import json_files, nist, nlp, plain, subtitles
from werdict.formats.readers.vendors import (
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    google,
    rev,
    whisper,
    whisper_cpp,
)
from werdict.formats.readers.vendors.recognition import Json, Recognition
from werdict.formats.readers.vendors.response import read_response, sniff_response
from werdict.formats.source import Source
from werdict.formats.tables import delimited, xlsx
from werdict.formats.tables.cells import Table
from werdict.model.corpus import Transcripts

Content = Table | Timeline | Transcripts


@dataclass(frozen=True)
class FileFormat:
    # The value of the setting `format`.
    name: str
    title: str
    read: Callable[[Source], Content]
    endings: tuple[str, ...] = ()
    # Tells the format from the content, where no setting or ending does.
    sniff: Callable[[Source], bool] | None = None
    # The format that this one is a special case of. Only such files are sniffed, and results name it.
    within: str | None = None
    # Whether it reads `Source.data`, and not decoded text.
    binary: bool = False
    # Whether a blank file is still an utterance.
    reads_blank: bool = False


class _Vendor(Protocol):
    def matches(self, response: Json, source: Source, /) -> bool: ...
    def parse(self, response: Json, /) -> Recognition: ...


def _vendor(name: str, title: str, module: _Vendor) -> FileFormat:
    read, sniff = partial(read_response, module.parse), partial(sniff_response, module.matches)
    return FileFormat(name, title, read, sniff=sniff, within="json")


# Content is sniffed in this order.
_ROWS = (
    FileFormat("document", "Plain text, as one text", plain.read_document, reads_blank=True),
    FileFormat("lines", "Plain text, an utterance a line", plain.read_lines, reads_blank=True),
    FileFormat("kaldi", "Kaldi text: id, then words", plain.read_kaldi),
    FileFormat("xlsx", "Excel workbook", xlsx.read_workbook, (".xlsx",), xlsx.is_workbook, binary=True),
    FileFormat(
        "vtt", "WebVTT subtitles", subtitles.read_webvtt, (".vtt",), subtitles.is_webvtt, reads_blank=True
    ),
    FileFormat("json", "JSON", json_files.read_json, (".json",), json_files.is_json),
    FileFormat("jsonl", "JSON Lines", json_files.read_json_lines, (".jsonl", ".ndjson")),
    FileFormat("nlp", "Rev .nlp", nlp.read_nlp, (".nlp",), nlp.is_nlp),
    FileFormat("srt", "SRT subtitles", subtitles.read_srt, (".srt",), subtitles.is_srt, reads_blank=True),
    FileFormat("ctm", "NIST CTM", nist.read_ctm, (".ctm",), nist.is_ctm),
    FileFormat("stm", "NIST STM", nist.read_stm, (".stm",), nist.is_stm),
    FileFormat("tsv", "Tab-separated table", delimited.read_tsv, (".tsv",), delimited.is_tsv),
    FileFormat("csv", "CSV table", delimited.read_csv, (".csv",), delimited.is_csv),
    FileFormat("trn", "NIST trn", nist.read_trn, (".trn",), nist.is_trn),
    _vendor("aws", "AWS Transcribe", aws),
    _vendor("deepgram", "Deepgram", deepgram),
    _vendor("google", "Google Speech-to-Text", google),
    _vendor("rev", "Rev AI", rev),
    _vendor("azure", "Azure Speech", azure),
    _vendor("whisper-cpp", "whisper.cpp", whisper_cpp),
    _vendor("assemblyai", "AssemblyAI", assemblyai),
    _vendor("elevenlabs", "ElevenLabs", elevenlabs),
    _vendor("whisper", "OpenAI, Whisper, WhisperX or transformers", whisper),
)
FORMATS = {row.name: row for row in _ROWS}

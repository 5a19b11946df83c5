"""The table of formats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from werdict.formats.pairing.timelines import Timeline
from werdict.formats.readers import (
    icefall,
    json_files,
    lhotse,
    nist,
    nlp,
    plain,
    speaker_labels,
    subtitles,
    textgrid,
    timed_text,
)
from werdict.formats.readers.vendors import (
    assemblyai,
    aws,
    azure,
    deepgram,
    elevenlabs,
    google,
    rev,
    speechmatics,
    vosk,
    whisper,
    whisper_cpp,
)
from werdict.formats.readers.vendors.recognition import Json, Recognition
from werdict.formats.readers.vendors.response import read_response, sniff_response
from werdict.formats.source import Source
from werdict.formats.tables import delimited, parquet, xlsx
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
    # Tells it beyond doubt, so that its syntax is never scored even if the format is stated to be plain text.
    proof: Callable[[Source], bool] | None = None
    # The formats that this one is a special case of. Only files in one of them are sniffed for it.
    within: tuple[str, ...] = ()
    # The format that results list it as, if not its own.
    listed_as: str | None = None
    # Whether it is a table, which may hold both sides.
    is_table: bool = False
    # Whether it reads `Source.data`, and not decoded text.
    binary: bool = False
    # Whether a blank file is still an utterance.
    reads_blank: bool = False


class _Vendor(Protocol):
    def matches(self, response: Json, source: Source, /) -> bool: ...
    def parse(self, response: Json, /) -> Recognition: ...


def _vendor(name: str, title: str, module: _Vendor) -> FileFormat:
    read, sniff = partial(read_response, module.parse), partial(sniff_response, module.matches)
    return FileFormat(name, title, read, sniff=sniff, within=("json",), listed_as="json")


_JSON = ("json", "jsonl")
# Content is sniffed in this order.
_ROWS = (
    FileFormat(
        "xlsx", "Excel workbook", xlsx.read_workbook, (".xlsx",), xlsx.is_workbook, is_table=True, binary=True
    ),
    FileFormat(
        "parquet",
        "Parquet table",
        parquet.read_parquet,
        (".parquet",),
        parquet.is_parquet,
        is_table=True,
        binary=True,
    ),
    FileFormat(
        "vtt",
        "WebVTT subtitles",
        subtitles.read_webvtt,
        (".vtt",),
        subtitles.is_webvtt,
        proof=subtitles.is_webvtt,
        reads_blank=True,
    ),
    FileFormat(
        "json",
        "JSON",
        json_files.read_json,
        (".json",),
        json_files.is_json,
        proof=json_files.is_surely_json,
        is_table=True,
    ),
    FileFormat("jsonl", "JSON Lines", json_files.read_json_lines, (".jsonl", ".ndjson"), is_table=True),
    FileFormat("nlp", "Rev .nlp", nlp.read_nlp, (".nlp",), nlp.is_nlp, proof=nlp.is_nlp),
    FileFormat(
        "textgrid",
        "Praat TextGrid",
        textgrid.read_textgrid,
        (".textgrid",),
        textgrid.is_textgrid,
        proof=textgrid.is_textgrid,
    ),
    FileFormat(
        "icefall",
        "icefall recogs",
        icefall.read_recogs,
        (),
        icefall.is_recogs,
        proof=icefall.is_recogs,
        is_table=True,
    ),
    FileFormat(
        "srt",
        "SRT subtitles",
        subtitles.read_srt,
        (".srt",),
        subtitles.is_srt,
        proof=subtitles.is_srt,
        reads_blank=True,
    ),
    FileFormat("ctm", "NIST CTM", nist.read_ctm, (".ctm",), nist.is_ctm),
    FileFormat("stm", "NIST STM", nist.read_stm, (".stm",), nist.is_stm),
    FileFormat("tsv", "Tab-separated table", delimited.read_tsv, (".tsv",), delimited.is_tsv, is_table=True),
    FileFormat("csv", "CSV table", delimited.read_csv, (".csv",), delimited.is_csv, is_table=True),
    FileFormat(
        "timed-text",
        "Plain text with times",
        timed_text.read_timed_text,
        (),
        timed_text.is_timed,
        proof=timed_text.is_log,
    ),
    FileFormat("trn", "NIST trn", nist.read_trn, (".trn",), nist.is_trn),
    FileFormat(
        "document",
        "Plain text, as one text",
        plain.read_document,
        (),
        speaker_labels.starts_with_label,
        reads_blank=True,
    ),
    FileFormat("lines", "Plain text, an utterance a line", plain.read_lines, reads_blank=True),
    FileFormat("kaldi", "Kaldi text: id, then words", plain.read_kaldi),
    FileFormat("lhotse", "Lhotse cuts", lhotse.read_cuts, (), lhotse.is_cuts, within=_JSON),
    FileFormat("vosk", "Vosk", vosk.read_vosk, (), vosk.is_vosk, within=_JSON, listed_as="json"),
    _vendor("speechmatics", "Speechmatics", speechmatics),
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

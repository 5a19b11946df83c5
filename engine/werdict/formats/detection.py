"""Telling which format one file is in."""

from collections.abc import Iterable
from dataclasses import dataclass
from os.path import splitext

from werdict.formats.archives import Upload
from werdict.formats.decoding import decode
from werdict.formats.readers import documents, json_files, unsupported
from werdict.formats.registry import FORMATS, Content, FileFormat
from werdict.formats.settings import Format, ReadSettings
from werdict.formats.source import FileRole, Source
from werdict.formats.tables.cells import Table
from werdict.model.corpus import Transcripts
from werdict.model.limits import Limits

_BY_ENDING = {ending: row.name for row in FORMATS.values() for ending in row.endings}
_BINARY = [row for row in FORMATS.values() if row.binary]
_WITHIN = {
    name: [row for row in FORMATS.values() if row.within == name and not row.binary]
    for name in (None, *FORMATS)
}


@dataclass
class File:
    source: Source
    # None for plain text, until the other side shows whether it is `document`, `lines` or `kaldi`.
    format: Format | None
    is_blank: bool = False

    def read(self) -> Content:
        row = FORMATS[self.format or "lines"]
        if self.is_blank and not row.reads_blank:
            return Transcripts([], [])
        content = row.read(self.source)
        if isinstance(content, Table) and self.source.role != "pairs" and documents.is_timed_table(content):
            return documents.read_timed_table(self.source, content)
        return content


def open_file(upload: Upload, role: FileRole, settings: ReadSettings, limits: Limits) -> File:
    """Decode a file, and take its format from the settings, or else its ending, or else its content."""
    source = Source(upload.name, role, settings, limits, data=upload.data)
    found = settings.format_of(role) or _BY_ENDING.get(splitext(upload.name)[1].lower())
    if binary := _sniffed(source, _BINARY) or (found and FORMATS[found].binary and found):
        return File(source, binary)
    source.text, source.encoding = decode(upload, settings.encoding)
    is_blank = not source.text or source.text.isspace()
    found = found or _by_content(source)
    if found and not is_blank:
        found = _corrected(source, found)
        found = _sniffed(source, _WITHIN[found]) or found
    return File(source, found, is_blank)


def _sniffed(source: Source, rows: Iterable[FileFormat]) -> Format | None:
    return next((row.name for row in rows if row.sniff and row.sniff(source)), None)


def _by_content(source: Source) -> Format | None:
    unsupported.refuse_markup(source)
    found = _sniffed(source, _WITHIN[None])
    if found is None:
        unsupported.refuse_annotated(source)
    return found


def _corrected(source: Source, found: Format) -> Format:
    """Tell apart the formats whose names tools mix up: NeMo's manifests are JSON Lines named .json."""
    if found in ("json", "jsonl"):
        is_list = source.start().startswith("[")
        return "jsonl" if json_files.is_json_lines(source) or (found == "jsonl" and not is_list) else "json"
    return "vtt" if found == "srt" and source.text.startswith("WEBVTT") else found

"""Telling which format one file is in."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from werdict.errors import InputError
from werdict.formats.archives import Upload
from werdict.formats.decoding import decode, decode_runs, is_garbled_utf8
from werdict.formats.readers import json_files, plain, timed_tables, unsupported
from werdict.formats.registry import FORMATS, Content, FileFormat
from werdict.formats.settings import Format, ReadSettings
from werdict.formats.source import FileRole, Source, quoted
from werdict.formats.tables.cells import Table
from werdict.model.corpus import Transcripts
from werdict.model.limits import Limits

_SNIFFED_BYTES = 1 << 16
PLAIN = ("document", "lines", "kaldi")
_BY_ENDING = {ending[1:]: row.name for row in FORMATS.values() for ending in row.endings}
_BINARY = [row for row in FORMATS.values() if row.binary]
_TEXTUAL = [row for row in FORMATS.values() if row.sniff and not row.binary and not row.within]
_WITHIN = {name: [row for row in FORMATS.values() if name in row.within] for name in FORMATS}
_ENCODING_SETTINGS = {"reference": "reference_encoding", "hypothesis": "hypothesis_encoding"}


@dataclass(slots=True)
class File:
    source: Source
    # None for plain text, until the other side shows whether it is `document`, `lines` or `kaldi`.
    format: Format | None
    is_blank: bool = False
    # What was read while the format was found.
    content: Content | None = None
    # Whether its first words are known to look nothing like ids.
    is_prose: bool = False

    def read(self) -> Content:
        row = FORMATS[self.format or "lines"]
        if self.is_blank and not row.reads_blank:
            return Transcripts([], [])
        content, self.content = self.content or row.read(self.source), None
        if isinstance(content, Table) and self.source.role in ("reference", "hypothesis"):
            return timed_tables.segments_of(content, self.source) or content
        return content


def open_text(source: Source, upload: Upload, settings: ReadSettings) -> None:
    """Decode a file into its source."""
    unsupported.refuse_binary(source)
    encoding, setting = settings.encoding_of(source.role), _ENCODING_SETTINGS.get(source.role, "encoding")
    if upload.is_file:
        runs = partial(decode_runs, upload, encoding, setting)
        source.head, source.encoding = next(runs())
        source.tail = partial(_after_the_first, runs)
    else:
        source.head, source.encoding = decode(upload, encoding, setting)
    if not (encoding and is_garbled_utf8(upload, source.encoding)):
        return
    if not source.is_alone:
        remedy = f"Save all these files as UTF-8, or set `{setting}` to utf-8 if they are."
    elif not getattr(settings, setting):
        remedy = f"Set `{setting}` to utf-8."
    elif source.role in ("speakers", "labels"):
        remedy = "Set `reference_encoding` or `hypothesis_encoding` in place of `encoding`."
    else:
        # A short text in another encoding can be valid UTF-8 by chance, so it must be possible to insist.
        source.warnings.append(
            f"{quoted(source.name)} is valid UTF-8, but was read as {source.encoding}. "
            f"If its letters look wrong, leave out `{setting}`."
        )
        return
    detail = f"The file is valid UTF-8, but the encoding {source.encoding} is stated for it too."
    raise source.fault("bad_encoding", detail, remedy)


def _after_the_first(runs: Callable[[], Iterator[tuple[str, str]]]) -> Iterator[str]:
    yield from (text for text, _ in islice(runs(), 1, None))


def open_file(
    upload: Upload, role: FileRole, settings: ReadSettings, limits: Limits, is_alone: bool = True
) -> File:
    """Decode a file, and take its format from the settings, or else its ending, or else its content."""
    start = upload.stream().read(_SNIFFED_BYTES) if upload.is_file else upload.data
    source = Source(upload.name, role, settings, limits, data=start, is_alone=is_alone)
    source.is_spooled = upload.is_spooled
    stated, named = (
        settings.format_of(role),
        _BY_ENDING.get(upload.name.rpartition(".")[2].lower() if "." in upload.name else ""),
    )
    found = stated or named
    binary = _sniffed(source, _BINARY)
    if not binary and found and FORMATS[found].binary:
        unsupported.refuse_binary(source)
        binary = found
    if binary:
        source.data = upload.data
        return File(source, binary)
    if upload.is_spooled and found in (None, "json") and not settings.encoding_of(role):
        is_special = partial(_sniffed, source, _WITHIN["json"])
        if content := json_files.read_long_list(source, upload.stream(), is_special):
            source.encoding = "utf-8"
            return File(source, "json", content=content)
    open_text(source, upload, settings)
    if (not source.head or source.head.isspace()) and not source.text.strip():
        return File(source, found, is_blank=True)
    source.data = b""
    if not found or stated in PLAIN:
        unsupported.refuse_markup(source)
    if not found and not is_alone and role != "pairs" and not source.tail:
        if plain.is_sentence(source.head):
            return File(source, "document")
        if plain.is_prose(source):
            return File(source, None, is_prose=True)
    if stated in PLAIN:
        found = _despite_statement(source, named) or stated
    found = found or _sniffed(source, _TEXTUAL)
    if found:
        found = _corrected(source, found)
        found = _sniffed(source, _WITHIN[found]) or found
    return File(source, found)


def _sniffed(source: Source, rows: Iterable[FileFormat]) -> Format | None:
    for row in rows:
        if row.sniff and row.sniff(source):
            return row.name
    return None


def _despite_statement(source: Source, named: Format | None) -> Format | None:
    """Return the format of a file that is clearly not plain text, whatever is stated for both sides."""
    with suppress(InputError):
        if named and _sniffed(source, [FORMATS[named]]):
            return named
    return next((row.name for row in _TEXTUAL if row.proof and row.proof(source)), None)


def _corrected(source: Source, found: Format) -> Format:
    """Tell apart the formats whose names tools mix up: NeMo's manifests are JSON Lines named .json."""
    if found in ("json", "jsonl"):
        is_list = source.start().startswith(("[", "{\n"))
        return "jsonl" if json_files.is_json_lines(source) or (found == "jsonl" and not is_list) else "json"
    return "vtt" if found == "srt" and source.start().startswith("WEBVTT") else found

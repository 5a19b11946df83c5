"""One file: which format it is in, and what the reader for that format makes of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import PurePosixPath

from werdict.errors import InputError
from werdict.formats.archives import Upload, is_zip
from werdict.formats.decoding import decode
from werdict.formats.pairing.timelines import Timeline
from werdict.formats.readers import documents, json_files, nist, plain, subtitles
from werdict.formats.settings import Format, ReadSettings, Role
from werdict.formats.source import Source, quoted
from werdict.formats.tables import delimited
from werdict.formats.tables.cells import Table
from werdict.formats.tables.xlsx import read_workbook
from werdict.model.corpus import Transcripts
from werdict.model.limits import Limits

Content = Table | Timeline | Transcripts

_READERS: dict[Format, Callable[[Source], Content]] = {
    "document": plain.read_document,
    "lines": plain.read_lines,
    "kaldi": plain.read_kaldi,
    "trn": nist.read_trn,
    "stm": nist.read_stm,
    "ctm": nist.read_ctm,
    "nlp": documents.read_nlp,
    "csv": partial(delimited.read_delimited, usual=","),
    "tsv": partial(delimited.read_delimited, usual="\t"),
    "xlsx": read_workbook,
    "json": json_files.read_json,
    "jsonl": json_files.read_json_lines,
    "srt": partial(subtitles.read_subtitles, is_vtt=False),
    "vtt": partial(subtitles.read_subtitles, is_vtt=True),
}
_BY_ENDING: dict[str, Format] = {
    ".trn": "trn",
    ".stm": "stm",
    ".ctm": "ctm",
    ".nlp": "nlp",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".srt": "srt",
    ".vtt": "vtt",
}
_NUMBER = r"-?\d+(?:[.,]\d*)?"
_CTM_LINE = re.compile(
    rf"\S+\s+\S+\s+(?:{_NUMBER}|\*)\s+(?:{_NUMBER}|\*)\s+\S+(?:\s+(?:{_NUMBER}|NA)(?:\s+\S+){{0,2}})?"
)
_STM_LINE = re.compile(rf"\S+\s+\S{{1,4}}\s+\S+\s+{_NUMBER}\s+{_NUMBER}(?:\s.*)?")
_TRN_END = re.compile(r"\(\s?([^\s()]+)(?: -\d+)?\s?\)$")
_JSON_START = re.compile(r'\s*(?:\{\s*"[^"\n]*"\s*:|\[\s*(?:\{\s*"|"))')
# Formats that would otherwise pass for plain text, with their markup scored as words.
_UNSUPPORTED = {
    re.compile(r"\s*(?:<\?xml|<!doctype|<html|<tt[\s>])", re.I): "XML or HTML",
    re.compile(r"\{\\rtf"): "RTF",
    re.compile(r"%PDF-"): "PDF",
    re.compile(r"\[Script Info\]"): "SubStation subtitles",
    re.compile(r'File type = "ooTextFile'): "a Praat TextGrid",
    re.compile(r"(?:SPEAKER|SPKR-INFO) \S+ \d+ \S+ \S+ <NA>"): "RTTM, which holds no words",
    re.compile(r"\d+:\d\d:\d\d\.\d{3},\d+:\d\d:\d\d\.\d{3}\n"): "SBV subtitles",
    re.compile(r"\[[\d:.]+ ?--?> ?[\d:.]+\]"): "a log with times in brackets",
}
_TIMED_LINE = re.compile(r"[\[(]\d+:\d\d[\d:.,]*[\])]|\d\d:\d\d:\d\d\b")
_BARE_TIME = re.compile(r"(?:Speaker \d+\s+)?\d+:\d\d(?::\d\d)?")
_SPEAKER_LABEL = re.compile(
    r"\[?(?:((?i:speaker)[ _](?:\d{1,3}|[A-Z]))|[A-Z][A-Za-z.]{0,20}(?: [A-Z][A-Za-z]{0,20})?)\]?:\s"
)


@dataclass
class File:
    source: Source
    # None for plain text, until the other side shows whether it is `document`, `lines` or `kaldi`.
    format: Format | None

    def read(self) -> Content:
        is_blank = not self.source.text or self.source.text.isspace()
        if is_blank and self.format not in ("document", "lines", "srt", "vtt", "xlsx"):
            return Transcripts([], [])
        content = _READERS[self.format or "lines"](self.source)
        if isinstance(content, Table) and self.source.role != "pairs" and documents.is_timed_table(content):
            return documents.read_timed_table(self.source, content)
        return content


def open_file(upload: Upload, role: Role, settings: ReadSettings, limits: Limits) -> File:
    source = Source(upload.name, role, settings, limits, data=upload.data)
    stated = settings.format_of(role)
    named = _BY_ENDING.get(PurePosixPath(upload.name).suffix.lower())
    if is_zip(upload.data) or (stated or named) == "xlsx":
        return File(source, "xlsx")
    source.text, source.encoding = decode(upload, settings.encoding)
    found = stated or named or _by_content(source)
    if found in ("json", "jsonl"):
        is_list = source.text[:100].lstrip().startswith("[")
        found = "jsonl" if json_files.is_json_lines(source) or (found == "jsonl" and not is_list) else "json"
    elif found == "srt" and source.text.startswith("WEBVTT"):
        found = "vtt"
    return File(source, found)


def _by_content(source: Source) -> Format | None:
    start = source.text[:2000].lstrip()
    for pattern, kind in _UNSUPPORTED.items():
        if pattern.match(start):
            raise _unsupported(source, kind)
    if start.startswith("WEBVTT"):
        return "vtt"
    if _JSON_START.match(start):
        return "json"
    if start.lower().startswith("token|"):
        return "nlp"
    lines = [line for _, line in islice(source.filled_lines(nist.COMMENT), 100)]
    if any(subtitles.TIMING.fullmatch(line) for line in lines[:5]):
        return "srt"
    if lines and all(_CTM_LINE.fullmatch(line) for line in lines) and _has_times(lines, 2):
        return "ctm"
    if lines and all(_STM_LINE.fullmatch(line) for line in lines) and _has_times(lines, 3):
        return "stm"
    strength, delimiter, _ = delimited.find_layout(source, ",")
    if strength > 1 or source.role == "pairs" or _has_bare_columns(lines, delimiter):
        return "tsv" if delimiter == "\t" else "csv"
    if _is_trn(source, lines):
        return "trn"
    if annotated := _annotation(lines):
        raise _unsupported(source, annotated)
    return None


def _unsupported(source: Source, kind: str) -> InputError:
    remedy = (
        "Export it as plain text, SRT or a table, or set `format` to `document` or `lines` "
        "to score it as it is."
    )
    return source.fault("unsupported_format", f"The file is {kind}.", remedy, 1)


def _annotation(lines: list[str]) -> str | None:
    """What a transcript made for reading has beside its words, which nobody said."""
    if not lines:
        return None
    if 2 * sum(bool(_TIMED_LINE.match(line)) for line in lines) > len(lines):
        return "a transcript with times before its lines"
    if len(lines) > 3 and [bool(_BARE_TIME.fullmatch(line)) for line in lines[:4]] == [True, False] * 2:
        return "a transcript with times between its lines"
    labels = [label for line in lines if (label := _SPEAKER_LABEL.match(line))]
    are_speakers = any(label[1] for label in labels) or len({label[0] for label in labels}) < len(labels)
    if are_speakers and 2 * len(labels) > len(lines):
        return f"a transcript with speakers' labels, such as {quoted(labels[0][0].strip())}"
    return None


def _has_bare_columns(lines: list[str], delimiter: str) -> bool:
    """A table without a header. As `id text`, its cells would run into the id or into the words."""
    if len(lines) > 1 and all(line.count("\t") == lines[0].count("\t") > 1 for line in lines):
        return True
    cells = [line[:300].partition(delimiter) for line in lines]
    is_id = re.compile(r"(?=.*[\d_])(?!\W*[\d.,]+$)[!-~]+").fullmatch
    return (
        delimiter != "\t" and bool(lines) and all(is_id(head) and rest[:1].strip() for head, _, rest in cells)
    )


def _has_times(lines: list[str], column: int) -> bool:
    """A text of spoken digits fits the same patterns, but lacks fractions and a repeated recording."""
    rows = [line.split(None, 6) for line in lines]
    if any("." in row[column] + row[column + 1] for row in rows):
        return True
    return len({row[0] for row in rows}) < len(rows) and not any(row[0].isdecimal() for row in rows)


def _is_trn(source: Source, lines: list[str]) -> bool:
    names = [found[1] for line in lines if (found := _TRN_END.search(line[-200:]))]
    if 2 * len(names) <= len(lines):
        return False
    coded = [name for name in names if re.search(r"[\d_]", name)]
    is_year = len(lines) == 1 and names[0].isdecimal()
    if 2 * len(coded) > len(names) and not is_year:
        return True
    if len(set(names)) == len(lines) > 1:
        detail = (
            f"Every line ends in parentheses, such as ({names[0][:60]}), which could be ids or spoken words."
        )
        raise source.fault("ambiguous_format", detail, "Set `format` to `trn` or to `lines`.", 1)
    return False

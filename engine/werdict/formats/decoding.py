"""Bytes to text."""

import re

from werdict.errors import InputError
from werdict.formats.archives import Upload

# In order of trust. The library's own ranking takes some valid UTF-8 for Windows-1252.
_ENCODINGS = {"utf_8": "utf-8", "utf_16": "utf-16", "cp1252": "windows-1252"}
# Western text scores far below this, and other alphabets that are taken for Windows-1252 above it.
_MOST_DISORDER = 1.0
# Two carriage returns before a line feed are one ending, converted twice.
_LINE_END = re.compile(r"\r(?:\r?\n)?")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_REMEDY = "Save it as UTF-8, or name its encoding in `encoding`, such as cp1251, shift_jis or utf-16-le."


def decode(upload: Upload, encoding: str | None) -> tuple[str, str]:
    """Return the text, with every line ending a line feed, and the name of its encoding."""
    text, encoding = _as_stated(upload, encoding) if encoding else _as_detected(upload)
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if "\ufeff" in text:
        # Files that were joined end to end each bring their own byte order mark.
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    if (place := text.find("\0")) >= 0:
        raise InputError(
            "invalid_text",
            "The file holds a NUL character, so it is not text, or is UTF-16 without a byte order mark.",
            _REMEDY,
            file=upload.name,
            line=text.count("\n", 0, place) + 1,
        )
    return text.removesuffix("\x1a"), encoding


def read_text(upload: Upload, encoding: str | None = None) -> str:
    """Return the text of a file that is not a transcript, such as a rule file."""
    return decode(upload, encoding)[0]


def _as_stated(upload: Upload, encoding: str) -> tuple[str, str]:
    try:
        return upload.data.decode(encoding), encoding
    except UnicodeError as fault:
        line = upload.data.count(b"\n", 0, getattr(fault, "start", 0)) + 1
        detail = f"The file is not in the encoding {encoding}."
        raise InputError("bad_encoding", detail, _REMEDY, file=upload.name, line=line) from None


def _as_detected(upload: Upload) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(upload.data, cp_isolation=[*_ENCODINGS], threshold=1e9, preemptive_behaviour=False)
    for encoding, name in _ENCODINGS.items():
        for match in matches:
            if encoding in match.could_be_from_charset and (
                encoding != "cp1252" or match.chaos < _MOST_DISORDER
            ):
                return str(match), name
    detail = "The file is not text in UTF-8, UTF-16 or Windows-1252."
    raise InputError("bad_encoding", detail, _REMEDY, file=upload.name)

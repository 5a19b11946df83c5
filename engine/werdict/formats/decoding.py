"""Bytes to text. The encoding is never guessed: every detector silently misreads some legacy code pages."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import webencodings

from werdict.errors import InputError
from werdict.formats.archives import Upload

_BLOCK = 1 << 18
# The first run must be long enough to tell the format by.
_LEAST_RUN = 1 << 16
# Two carriage returns before a line feed are one ending, converted twice.
_LINE_END = re.compile(r"\r(?:\r?\n)?")
_END_OF_FILE = "\x1a"
TERMINAL_CODE = r"\[[\d;:?]*[A-Za-z]"
_TERMINAL_CODE = re.compile(rf"\x1b{TERMINAL_CODE}")
_HARD_SPACE = re.compile(r"&(?:amp;)?(?:nbsp|#160|#x[aA]0);")


def decode(upload: Upload, encoding: str | None = None, setting: str | None = None) -> tuple[str, str]:
    """Return the text, with every line ending a line feed, and the name of its encoding.

    A byte order mark decides, or else `encoding`, or else it is UTF-8. A refusal tells of `setting`.
    """
    try:
        text, used = webencodings.decode(upload.data, _codec(encoding or "utf-8"), errors="strict")
    except UnicodeError as fault:
        raise _undecodable(upload, fault, encoding, setting) from None
    text = _tidied(text)
    if "\0" in text:
        # The NUL is the high byte of an ASCII character. The wrong order would decode too, as Chinese.
        start = upload.stream().read(_BLOCK)
        order = "be" if start[::2].count(0) > start[1::2].count(0) else "le"
        raise InputError(
            "invalid_text",
            "The file holds a NUL character, so it is not text, or is UTF-16 without a byte order mark.",
            f"If it is UTF-16, set `{setting}` to utf-16-{order}. Otherwise give a file of text."
            if setting
            else "Give a file of text in UTF-8.",
            file=upload.name,
            line=text.count("\n", 0, text.index("\0")) + 1,
        )
    return text.removesuffix(_END_OF_FILE), used.name


def decode_runs(upload: Upload, encoding: str | None, setting: str | None) -> Iterator[tuple[str, str]]:
    """Yield what `decode` returns, a run of whole lines at a time."""
    stream, used = upload.stream(), _codec(encoding or "utf-8")
    decoder = webencodings.IncrementalDecoder(used, errors="strict")
    position = 0
    unfinished: list[str] = []
    with suppress(UnicodeError):
        while True:
            # Several of these may be under way on one file.
            stream.seek(position)
            position += len(block := stream.read(_BLOCK))
            text = decoder.decode(block, final=not block)
            if "\0" in text:
                break
            name, end = (decoder.encoding or used).name, text.rfind("\n") + 1
            if not block:
                yield _tidied("".join([*unfinished, text])).removesuffix(_END_OF_FILE), name
                return
            if end and end + sum(map(len, unfinished)) >= _LEAST_RUN:
                yield _tidied("".join([*unfinished, text[:end]])), name
                unfinished, text = [], text[end:]
            unfinished.append(text)
    # This meets the fault again, and knows its place in the whole file.
    decode(upload, encoding, setting)
    raise AssertionError("The file changed while it was read.")


def _tidied(text: str) -> str:
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    if "\ufeff" in text:
        # Files that were joined end to end each bring their own byte order mark.
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return without_display_codes(text)


def without_display_codes(text: str) -> str:
    """Remove a terminal's colour codes and HTML's hard spaces, which nobody says."""
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    return _HARD_SPACE.sub(" ", text) if "&" in text else text


def read_text(upload: Upload) -> str:
    """Return the text of a file that is not a transcript, such as a rule file."""
    return decode(upload)[0]


def is_garbled_utf8(upload: Upload, used: str) -> bool:
    """Return whether a file is valid UTF-8, which the encoding that was used turns into other letters."""
    if codecs.lookup(used).name.startswith("utf") or (data := upload.data).isascii():
        return False
    with suppress(UnicodeError):
        return bool(data.decode())
    return False


@lru_cache(maxsize=16)
def _codec(name: str) -> webencodings.Encoding:
    # The library knows only the web's names, which lack cp932 and its like.
    return webencodings.Encoding(name, codecs.lookup(name))


def _undecodable(
    upload: Upload, fault: UnicodeError, encoding: str | None, setting: str | None
) -> InputError:
    line = getattr(fault, "object", b"").count(b"\n", 0, getattr(fault, "start", 0)) + 1
    remedy = "Save it as UTF-8."
    if setting:
        remedy = (
            f"Name its encoding in `{setting}`, or save it as UTF-8. Excel usually saves Western text as "
            "Windows-1252; others are cp1250, cp1251, cp1256, gbk, big5, shift_jis and utf-16-le."
        )
    detail = f"The file is not text in {encoding or 'UTF-8'}."
    return InputError("bad_encoding", detail, remedy, file=upload.name, line=line)

"""JSON that is safe to walk and to store: bounded in depth, and free of NUL and lone surrogates."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import orjson

from werdict.errors import InputError, LimitError
from werdict.formats import json_pieces
from werdict.model.limits import DEFAULT_LIMITS, Limits

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")
_BLOCK = 1 << 20
# Parsed, a value takes some thirty times the bytes that it does as text. Beside what the most utterances
# can need, this many are allowed: enough for a vocabulary, or for a day's timed words.
SPARE_VALUES = 3_000_000
_VALUES_AN_UTTERANCE = 12
_CONTAINERS_AN_UTTERANCE = 3


def parse_json(
    data: bytes | str, limits: Limits = DEFAULT_LIMITS, *, file: str | None = None, field: str | None = None
) -> Any:
    """Parse a JSON text. `file` or `field` names the text in errors."""
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    raw = raw.removeprefix(b"\xef\xbb\xbf")
    if _has_too_many_values(raw, limits):
        raise LimitError(
            "too_many_values",
            f"The JSON holds more values than the limit of {limits.max_utterances:,} utterances allows for.",
            "Split it into several jobs, or raise WERDICT_MAX_UTTERANCES.",
            file=file,
            field=field,
        )
    # Now, so that its copies of the text are gone before the values are made.
    too_deep = is_too_deep(raw, limits)
    try:
        value = json_pieces.load(raw)
    except orjson.JSONDecodeError as fault:
        if "depth" in fault.msg or "recursion" in fault.msg:
            raise _too_deep(limits, file, field) from None
        if "surrogate" in fault.msg:
            _refuse_unstorable(_leniently(raw), file, field)
        raise InputError(
            "malformed_json",
            f"This is not valid JSON: {fault.msg}, at column {fault.colno}.",
            "Correct it there. JSON is UTF-8, with double quotes, and has no NaN, comment or last comma.",
            file=file,
            field=field,
            line=fault.lineno,
        ) from None
    if too_deep:
        raise _too_deep(limits, file, field)
    if b"\\" in raw and b"\\u0000" in raw:
        _refuse_unstorable(value, file, field)
    return value


def _outside_strings(raw: bytes, marks: bytes) -> Iterator[bytes]:
    """Yield the given marks that lie outside strings, a block at a time, with braces as brackets."""
    if b"\\" in raw:
        raw = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    others = bytes(byte for byte in range(256) if byte not in b'"' + marks)
    inside = 0
    for start in range(0, len(raw), _BLOCK):
        pieces = raw[start : start + _BLOCK].translate(_ONE_BRACKET, others).replace(b'""', b"").split(b'"')
        yield b"".join(pieces[inside::2])
        inside = (inside + len(pieces) - 1) % 2


def _count(raw: bytes, marks: bytes) -> int:
    """Count the bytes that are among the marks, several times as fast as `bytes.count`."""
    # Here, because commands that only talk to a server import the readers' settings.
    import numpy as np

    blocks = np.split(np.frombuffer(raw, np.uint8), range(_BLOCK, len(raw), _BLOCK))
    return sum(int(np.count_nonzero(block == mark)) for block in blocks for mark in marks)


def _has_too_many_values(raw: bytes, limits: Limits) -> bool:
    for marks, each in ((b",", _VALUES_AN_UTTERANCE), (b"[{", _CONTAINERS_AN_UTTERANCE)):
        most = SPARE_VALUES + each * limits.max_utterances
        # Counting within strings too is quicker, and nearly always settles it.
        if len(raw) > most and _count(raw, marks) > most:
            totals = accumulate(map(len, _outside_strings(raw, marks)))
            if any(total > most for total in totals):
                return True
    return False


def is_too_deep(raw: bytes, limits: Limits) -> bool:
    """Return whether valid JSON is nested deeper than the limit.

    It looks at the brackets alone, which is many times faster than walking the values.
    """
    brackets = b"".join(_outside_strings(raw, b"[]{}"))
    for _ in range(limits.max_json_depth):
        if not brackets:
            break
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def unstorable_text(file: str | None, field: str | None) -> InputError:
    where = f"The text at {field}" if file and field else "The text"
    return InputError(
        "invalid_text",
        f"{where} holds a NUL character or a lone surrogate.",
        "Remove it: \\u0000 and an unpaired \\ud800 to \\udfff are not text.",
        file=file,
        field=field,
    )


def _too_deep(limits: Limits, file: str | None, field: str | None) -> LimitError:
    return LimitError(
        "json_too_deep",
        f"The JSON is nested deeper than the limit of {limits.max_json_depth} levels.",
        "Flatten it, or raise WERDICT_MAX_JSON_DEPTH.",
        file=file,
        field=field,
    )


def _leniently(raw: bytes) -> Any:
    """Parse with the standard parser, which accepts lone surrogates and so shows which field holds one."""
    try:
        return json.loads(raw)
    except (ValueError, RecursionError):
        return None


def _refuse_unstorable(root: Any, file: str | None, field: str | None) -> None:
    for path, text in _strings(root, field or ""):
        if UNSTORABLE.search(text):
            raise unstorable_text(file, UNSTORABLE.sub("\ufffd", path) or None) from None


def _strings(root: Any, root_path: str) -> Iterator[tuple[str, str]]:
    """Yield every key and string with its path, in order, without recursion."""
    stack: list[Iterator[tuple[str, Any]]] = [iter([(root_path, root)])]
    while stack:
        for path, value in stack[-1]:
            if isinstance(value, str):
                yield path, value
            elif isinstance(value, dict | list):
                stack.append(_children(path, value))
                break
        else:
            stack.pop()


def _children(path: str, parent: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    if isinstance(parent, list):
        for index, value in enumerate(parent):
            yield f"{path}[{index}]", value
        return
    for key, value in parent.items():
        child = f"{path}.{key[:80]}" if path else key[:80]
        yield child, key
        yield child, value

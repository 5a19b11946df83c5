"""JSON that is safe to walk and to store: bounded in depth, and free of NUL and lone surrogates."""

import gc
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import orjson

from werdict.errors import InputError, LimitError
from werdict.model.limits import DEFAULT_LIMITS, Limits

UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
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
    check_values(
        lambda: (raw[at : at + _BLOCK] for at in range(0, len(raw), _BLOCK)), len(raw), limits, file, field
    )
    try:
        value = orjson.loads(raw)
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
    if is_deeper(value, limits.max_json_depth):
        raise _too_deep(limits, file, field)
    if b"\\" in raw and b"\\u0000" in raw:
        _refuse_unstorable(value, file, field)
    return value


def _outside_strings(blocks: Iterable[bytes], marks: bytes) -> Iterator[int]:
    """Yield how many of the marks lie outside strings, for each block of a text."""
    others = bytes(byte for byte in range(256) if byte not in b'"' + marks)
    inside, escaping = 0, False
    for block in blocks:
        block = (b"\\" * escaping + block).replace(b"\\\\", b"")
        escaping = block.endswith(b"\\")
        pieces = block.replace(b'\\"', b"").translate(None, others).replace(b'""', b"").split(b'"')
        yield sum(map(len, pieces[inside::2]))
        inside = (inside + len(pieces) - 1) % 2


def _count(blocks: Iterable[bytes], marks: bytes) -> int:
    """Count the bytes that are among the marks, several times as fast as `bytes.count`."""
    # Here, because commands that only talk to a server import the readers' settings.
    import numpy as np

    return sum(
        int(np.count_nonzero(np.frombuffer(block, np.uint8) == mark)) for block in blocks for mark in marks
    )


def check_values(
    blocks: Callable[[], Iterable[bytes]], size: int, limits: Limits, file: str | None, field: str | None
) -> None:
    """Refuse a text of `size` bytes that holds too many values to parse."""
    for marks, each in ((b",", _VALUES_AN_UTTERANCE), (b"[{", _CONTAINERS_AN_UTTERANCE)):
        most = SPARE_VALUES + each * limits.max_utterances
        # Counting within strings too is quicker, and nearly always settles it.
        could_be = size > most and _count(blocks(), marks) > most
        if could_be and any(total > most for total in accumulate(_outside_strings(blocks(), marks))):
            raise LimitError(
                "too_many_values",
                f"The JSON holds more values than the limit of {limits.max_utterances:,} utterances "
                "allows for.",
                "Split it into several jobs, or raise WERDICT_MAX_UTTERANCES.",
                file=file,
                field=field,
            )


def is_deeper(value: Any, depth: int) -> bool:
    """Return whether a parsed value has more levels of lists and objects than this."""
    level = [value]
    for _ in range(depth):
        # This gives the items of all the lists and objects at once, many times faster than a loop.
        if not (level := gc.get_referents(*level)):
            return False
    return not {list, dict}.isdisjoint(map(type, level))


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

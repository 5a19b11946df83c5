"""Texts, columns, records or files, as the body of a request."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

from werdict_client.errors import InvalidInputError
from werdict_client.files import File, looks_like_a_path, opened

# A string is always a transcript. A file or a folder is a Path.
Transcripts = str | Iterable[str] | File | Iterable[File]

FILE_ROLES = ("pairs", "speakers", "labels", "entities", "glm")


class Text(str):
    """A transcript, however much it looks like a file's name."""


def as_json(document: object) -> str:
    try:
        return json.dumps(document, allow_nan=False, separators=(",", ":"), default=_plain)
    except (TypeError, ValueError) as fault:
        raise InvalidInputError(f"The request cannot be written as JSON: {fault}.") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_unset=True)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def json_body(document: object, headers: Mapping[str, str] | None = None) -> dict[str, Any]:
    return {"content": as_json(document), "headers": {"Content-Type": "application/json", **(headers or {})}}


@contextmanager
def body_of(
    sides: Mapping[str, Transcripts | None], fields: Mapping[str, Any], headers: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    """Yield a request's arguments: multipart if there are files, which are streamed, and otherwise JSON."""
    values = {name: value for name, value in fields.items() if value is not None}
    given = {role: _settled(role, side) for role, side in sides.items() if side is not None}
    uploads = {role: values.pop(role) for role in FILE_ROLES if role in values}
    uploads |= {role: side for role, side in given.items() if side and _is_file(side[0])}
    if not uploads:
        yield json_body(_with_texts(values, given), headers)
        return
    if "utterances" in values or given.keys() - uploads.keys():
        raise InvalidInputError("Some of the input is files and some is text. Give all of it in one way.")
    with ExitStack() as stack:
        files = [
            (role, stack.enter_context(opened(file, role)))
            for role, side in uploads.items()
            for file in (side if isinstance(side, list | tuple) else [side])
        ]
        form = {name: value if isinstance(value, str) else as_json(value) for name, value in values.items()}
        yield {"data": form, "files": files, "headers": headers}


def _is_file(value: object) -> bool:
    return isinstance(value, os.PathLike) or hasattr(value, "readinto") or hasattr(value, "readline")


def _settled(role: str, side: Any) -> str | list[Any]:
    """Return a side as one text, or as a list of texts or of files."""
    if isinstance(side, str):
        if not isinstance(side, Text) and looks_like_a_path(side):
            remedy = "Pass a file as a pathlib.Path, or this text in a list."
            raise InvalidInputError(f"The {role} {side!r} looks like a file's name. {remedy}")
        return side
    if _is_file(side):
        return [side]
    # Iterating over any of these gives something, but not the transcripts in their order.
    misleading = isinstance(side, bytes | Mapping | set | frozenset) or getattr(side, "ndim", 1) != 1
    if misleading or not isinstance(side, Iterable):
        raise InvalidInputError(f"The {role} is a {type(side).__name__}. Pass a text, a list or a Path.")
    rows = list(side)
    if not all(map(_is_file, rows)):
        for row, text in enumerate(rows):
            if not isinstance(text, str):
                raise InvalidInputError(f"Row {row} of the {role} is {text!r:.60}, not text.")
    return rows


def _record(row: int, record: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(record, Mapping):
        raise InvalidInputError("Each utterance must be a dict. For a data frame, pass `to_dict('records')`.")
    for name, value in record.items():
        if isinstance(value, float) and math.isnan(value):
            raise InvalidInputError(f"Row {row} of the utterances has NaN as its {name}.")
    return record


def _with_texts(values: dict[str, Any], sides: Mapping[str, str | list[str]]) -> dict[str, Any]:
    if "utterances" in values:
        values["utterances"] = list(map(_record, count(), values["utterances"]))
    if all(isinstance(side, str) for side in sides.values()):
        return values | dict(sides)
    if "utterances" in values:
        raise InvalidInputError("Give either `utterances` or lists of texts, not both.")
    columns = [[side] if isinstance(side, str) else side for side in sides.values()]
    if len({len(column) for column in columns}) > 1:
        references, hypotheses = map(len, columns)
        raise InvalidInputError(f"There are {references:,} references and {hypotheses:,} hypotheses.")
    return values | {"utterances": [dict(zip(sides, row, strict=True)) for row in zip(*columns, strict=True)]}

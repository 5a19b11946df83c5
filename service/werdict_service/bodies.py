"""Reading a request's body, within the limits on its size and on the memory of all bodies together."""

import gzip
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from os import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from flask import request
from werkzeug.datastructures import MultiDict

from werdict.formats import Upload, parse_body, parse_json, read_text
from werdict_service.context import Context
from werdict_service.problems import Problem, body_too_large

Files = dict[str, list[Upload]]

LARGEST_FILE_IN_MEMORY = 1024 * 1024
_BLOCK = 1024 * 1024
# curl labels whatever follows -d as a form, unless it is told otherwise.
_MAY_BE_JSON = ("", "application/x-www-form-urlencoded")


def is_upload() -> bool:
    return request.mimetype == "multipart/form-data"


@contextmanager
def json_body(context: Context, *, has_utterances: bool = False) -> Iterator[Any]:
    """Yield the parsed body. An empty one is an empty object, and many `utterances` are a `LongList`."""
    with _admitted(context):
        if request.content_length and not request.is_json and request.mimetype not in _MAY_BE_JSON:
            detail = f"This call cannot read a body of type {request.mimetype[:100]!r}."
            remedy = "Send application/json or, for files, multipart/form-data."
            raise Problem(415, "unsupported_media_type", detail, remedy)
        is_large = (request.content_length or 0) > LARGEST_FILE_IN_MEMORY
        if has_utterances and is_large and request.input_stream.seekable():
            yield parse_body(request.input_stream, context.settings.limits)
        else:
            yield parse_json(request.get_data(cache=False) or b"{}", context.settings.limits)


@contextmanager
def form_body(context: Context, roles: Collection[str]) -> Iterator[tuple[MultiDict[str, str], Files]]:
    """Yield a form's plain fields, and its files under each of `roles` that has any."""
    with _admitted(context), ExitStack() as spooled:
        fields = MultiDict(request.form)
        # The files have been copied out, so the room that the body takes can be used again.
        request.input_stream.close()
        if not fields and not request.files:
            remedy = "Let your HTTP client write the Content-Type header, with its boundary."
            raise Problem(400, "malformed_form", "The form is empty, broken or cut short.", remedy)
        files: Files = {}
        for name, part in request.files.items(multi=True):
            upload = Upload(part.filename or name, _content(part.stream, spooled))
            if name not in roles:
                # Such as `-F options=@options.json`.
                fields.add(
                    name, read_text(upload) if name in ("options", "metadata") else _misplaced(name, roles)
                )
            elif part.filename or upload.content:
                files.setdefault(name, []).append(upload)
        yield fields, files


def _content(file: IO[bytes], spooled: ExitStack) -> bytes | IO[bytes]:
    """Return a part's bytes or, if they are many, the temporary file that holds them."""
    if file.seek(0, SEEK_END) > LARGEST_FILE_IN_MEMORY:
        return spooled.enter_context(file)
    with file:
        file.seek(0)
        return file.read()


def _misplaced(name: str, roles: Collection[str]) -> str:
    detail = f"No file is taken under the name {name[:100]!r}."
    raise Problem(422, "unknown_field", detail, f"The files are: {', '.join(roles)}.", field=name[:100])


@contextmanager
def _admitted(context: Context) -> Iterator[None]:
    """Give `request` a plain body of known length, and hold the memory for it."""
    limit = context.settings.max_request_bytes
    with ExitStack() as stack:
        encoding = (request.content_encoding or "identity").lower()
        if encoding in ("gzip", "x-gzip"):
            _gunzip_into(stack.enter_context(SpooledTemporaryFile(_BLOCK)), limit)
        elif encoding != "identity":
            detail = f"The content encoding {encoding[:100]!r} is not supported."
            raise Problem(415, "unsupported_media_type", detail, "Send the body plain, or as gzip.")
        with context.bodies.holding(request.content_length or 0):
            yield


def _gunzip_into(spool: SpooledTemporaryFile[bytes], limit: int) -> None:
    """Unpack the body into a file, because the memory to set aside is not known until the end."""
    try:
        with gzip.GzipFile(fileobj=request.stream, mode="rb") as stream:
            while block := stream.read(_BLOCK):
                if spool.tell() + len(block) > limit:
                    raise body_too_large(limit)
                spool.write(block)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        remedy = "Compress it again, or leave out Content-Encoding."
        raise Problem(400, "malformed_gzip", "The body is not a whole gzip stream.", remedy) from None
    request.content_length = spool.tell()
    spool.seek(0)
    request.stream = request.environ["wsgi.input"] = spool

"""Calling a WSGI application with an aiohttp request."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from urllib.parse import unquote
from wsgiref.types import WSGIApplication, WSGIEnvironment

from aiohttp.web import BaseRequest

# A body or a reply that is larger waits for its reader in a temporary file.
MOST_IN_MEMORY = 1024 * 1024


class Reply(NamedTuple):
    """A response, with its whole `body`, a `file` of it, or `chunks` that may each take work to make."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    file: IO[bytes] | None = None
    chunks: Iterator[bytes] | None = None
    close: Callable[[], object] = lambda: None


class UnreadBody(io.RawIOBase):
    """Stands for a body that was not received. A route that needs it gets the reason."""

    def __init__(self, reason: Exception) -> None:
        self._reason = reason

    def readinto(self, _: Any) -> int:
        raise self._reason


def environ_of(request: BaseRequest) -> WSGIEnvironment:
    """Return the request's environment, as yet without its body."""
    host, port, *_ = request.get_extra_info("sockname") or ("localhost", 80)
    url = request.rel_url
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": request.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(_as_latin1(url.raw_path), "latin-1"),
        "QUERY_STRING": _as_latin1(url.raw_query_string),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": "HTTP/{}.{}".format(*request.version),
        "REMOTE_ADDR": request.remote or "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for raw_name, raw_value in request.raw_headers:
        # With an underscore, a client could pass its header off as the proxy's.
        if b"_" in raw_name:
            continue
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        if name in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            environ[name] = value
        elif name != "TRANSFER_ENCODING":
            key, separator = f"HTTP_{name}", "; " if name == "COOKIE" else ", "
            environ[key] = f"{environ[key]}{separator}{value}" if key in environ else value
    return environ


def _as_latin1(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def call(application: WSGIApplication, environ: WSGIEnvironment) -> Reply:
    """Run the application, which like every Flask application starts its response before it returns."""
    started: list[Any] = []

    def start_response(status: str, headers: list[tuple[str, str]], _: object = None) -> Any:
        started[:] = int(status[:3]), headers

    chunks = application(environ, start_response)
    status, headers = started
    close = getattr(chunks, "close", lambda: None)
    if not any(name == "Content-Length" for name, _ in headers):
        return Reply(status, headers, chunks=iter(chunks), close=close)
    try:
        body = b"".join(chunks)
    finally:
        close()
    if len(body) <= MOST_IN_MEMORY:
        return Reply(status, headers, body)
    file = _set_aside(body)
    return Reply(status, headers, file=file, close=file.close)


def _set_aside(body: bytes) -> IO[bytes]:
    # Reading must go on when the disk is full.
    with suppress(OSError):
        file = TemporaryFile()  # noqa: SIM115
        file.write(body)
        file.seek(0)
        return file
    return io.BytesIO(body)

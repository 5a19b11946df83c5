"""Requests, with their retries and pages."""

import random
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx2

from werdict_client.errors import APIError, ConnectionFailedError, InvalidInputError
from werdict_client.logins import is_loopback
from werdict_client.shapes import Problem

_CONNECT_SECONDS = 10
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10
# A server that asks for a longer pause gets its refusal passed on.
_LONGEST_RETRY_AFTER = 300
_PASSING = (429, 502, 503, 504)


def path_of(*steps: str) -> str:
    if any(step in ("", ".", "..") for step in steps):
        raise InvalidInputError("An id or a name is empty. Is a variable unset?")
    return "/v1/" + "/".join(quote(step, safe="", errors="replace") for step in steps)


def once(key: str | None) -> dict[str, str]:
    """Return the header under which every try of a request counts as one."""
    if key and not (key.isascii() and key.isprintable()):
        raise InvalidInputError("An idempotency key must be printable ASCII.")
    return {"Idempotency-Key": key or str(uuid.uuid4())}


class Transport:
    def __init__(self, url: str, key: str, timeout: float, retries: int) -> None:
        self.url, self.retries, self._timeout = url, retries, timeout
        self._http = httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            # A proxy in the environment must not see the key of a server on this machine.
            trust_env=not is_loopback(url),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Send a request, and return the reply's JSON."""
        reply = self._send(method, path, **request)
        try:
            return None if method == "DELETE" else reply.json()
        except ValueError:
            raise APIError(self._foreign(reply)) from None

    def path_in_team(self, collection: str, name: str, *rest: str) -> str:
        """Return the path of a dataset or suite named as [TEAM/]NAME, by default in the key's team."""
        team, _, name = name.rpartition("/")
        return path_of(collection, team or self.call("GET", path_of("me"))["team"], name, *rest)

    def pages(self, path: str, params: Mapping[str, Any], limit: int | None = None) -> Iterator[Any]:
        for name, value in params.items():
            # The server would take it as no filter, and list everything.
            if "" in (value if isinstance(value, list | tuple) else [value]):
                raise InvalidInputError(f"The filter `{name}` is empty. Is a variable unset?")
        cursor, size = None, 100
        while limit is None or limit > 0:
            page = self.call(
                "GET", path, params={**params, "limit": min(size, limit or size), "cursor": cursor}
            )
            yield page
            if not (cursor := page["next_cursor"]):
                return
            # The first items come soon, and a long list takes few calls.
            limit, size = limit and limit - len(page["items"]), min(4 * size, 2000)

    def items(self, path: str, params: Mapping[str, Any], limit: int | None = None) -> Iterator[Any]:
        return (item for page in self.pages(path, params, limit) for item in page["items"])

    def download(
        self, path: str, params: Mapping[str, Any], method: str = "GET", **content: Any
    ) -> Iterator[bytes]:
        with closing(self._send(method, path, params=params, stream=True, **content)) as reply:
            try:
                yield from reply.iter_bytes()
            except httpx2.RequestError as fault:
                raise self._no_answer(fault) from fault

    def _send(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        stream: bool = False,
        retries: int | None = None,
        deadline: float = float("inf"),
        **content: Any,
    ) -> httpx2.Response:
        """Send a request, with retries. None starts after the `deadline`, on the monotonic clock."""
        params = {name: value for name, value in (params or {}).items() if value is not None}
        timeout = httpx2.Timeout(
            self._timeout + params.get("wait", 0), connect=min(self._timeout, _CONNECT_SECONDS)
        )
        tries = count()
        while True:
            attempt = next(tries)
            pause = min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE) * random.uniform(0.75, 1.25)
            failure: APIError | ConnectionFailedError
            try:
                request = self._http.build_request(method, path, params=params, timeout=timeout, **content)
                reply = self._http.send(request, stream=stream)
                # What a retry cannot find, an earlier try has deleted.
                if reply.is_success or (attempt and method == "DELETE" and reply.status_code == 404):
                    return reply
                reply.read()
            except UnicodeEncodeError:
                raise InvalidInputError("A value holds bytes that are not UTF-8 text.") from None
            except httpx2.RequestError as fault:
                failure = self._no_answer(fault)
                failure.__cause__ = fault
            else:
                failure, pause = APIError(self._problem(reply)), max(pause, _retry_after(reply))
                if reply.status_code not in _PASSING or pause > _LONGEST_RETRY_AFTER:
                    raise failure
            if (
                attempt >= (self.retries if retries is None else retries)
                or time.monotonic() + pause > deadline
            ):
                raise failure
            time.sleep(pause)

    def _no_answer(self, fault: httpx2.RequestError) -> ConnectionFailedError:
        cause = str(fault).rstrip(".") or type(fault).__name__
        return ConnectionFailedError(f"No answer from {self.url}: {cause}. Is the server running there?")

    def _problem(self, reply: httpx2.Response) -> Problem:
        with suppress(ValueError, AttributeError):
            document: Problem = reply.json()
            if document.keys() >= {"status", "code", "detail", "remedy"}:
                return document
        return self._foreign(reply)

    def _foreign(self, reply: httpx2.Response) -> Problem:
        """Describe an answer that is not werdict's, but a proxy's or another program's."""
        moved = f", pointing to {reply.headers['Location']}" if reply.has_redirect_location else ""
        return {
            "type": "about:blank",
            "title": reply.reason_phrase,
            "status": reply.status_code,
            "code": "unexpected_reply",
            "detail": f"{self.url} answered with status {reply.status_code}{moved}, not as werdict does.",
            "remedy": "Check the address, and any proxy in front of the server.",
        }


def _retry_after(reply: httpx2.Response) -> float:
    value = reply.headers.get("Retry-After", "")
    try:
        return int(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0

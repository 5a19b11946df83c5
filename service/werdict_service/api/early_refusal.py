"""Problem documents for what waitress refuses before the application sees it."""

import socket
from contextlib import suppress
from time import monotonic

import orjson
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask
from waitress.utilities import InternalServerError

from werdict_service.problems import Problem, body_too_large, disk_full

_LINGER_SECONDS = 10
_NO_ROOM = InternalServerError("")


class _SpoolingParser(HTTPRequestParser):  # type: ignore[misc]
    def received(self, data: bytes) -> int:
        try:
            return int(super().received(data))
        except OSError:
            # A large body goes to a temporary file. Left alone, waitress would drop the connection.
            self.error, self.completed = _NO_ROOM, True
            return len(data)


class _ProblemTask(ErrorTask):  # type: ignore[misc]
    def execute(self) -> None:
        error = self.request.error
        if error is _NO_ROOM:
            problem = disk_full()
        elif error.code == 413:
            problem = body_too_large(self.channel.adj.max_request_body_size - 1)
        else:
            remedy = "Send a well-formed HTTP/1.1 request."
            problem = Problem(error.code, "bad_request", f"{error.reason}.", remedy)
        document = problem.document()
        body = orjson.dumps(document)
        self.status = f"{problem.status} {document['title']}"
        if problem.retry_after:
            self.response_headers.append(("Retry-After", str(problem.retry_after)))
        self.response_headers.append(("Content-Type", "application/problem+json"))
        self.set_close_on_finish()
        self.channel.refused = True
        self.content_length = len(body)
        self.write(body)


class ProblemChannel(HTTPChannel):  # type: ignore[misc]
    """A server's `channel_class`. Its `max_request_body_size` is the first size that is refused."""

    parser_class = _SpoolingParser
    error_task_class = _ProblemTask
    refused = False
    _lingering_until: float | None = None

    def handle_close(self) -> None:
        """After a refusal, first discard what is still coming: a reset would take the reply with it."""
        if self.refused and self.connected and not self._lingering_until:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self._lingering_until, self.will_close = monotonic() + _LINGER_SECONDS, False
                return
        super().handle_close()

    def readable(self) -> bool:
        if self._lingering_until and monotonic() > self._lingering_until:
            self.will_close = True
        return bool(super().readable())

    def received(self, data: bytes) -> bool:
        return not self._lingering_until and bool(super().received(data))

    def send_continue(self) -> None:
        # Otherwise waitress invites a body that it has already decided to refuse.
        if not self.request.error:
            super().send_continue()

"""What the client raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from werdict_client.shapes import Comparison, Job, Problem


class ClientError(Exception):
    """The base of all that the client raises."""


class InvalidInputError(ClientError, ValueError):
    """Arguments that were refused before anything was sent."""


class ConnectionFailedError(ClientError):
    """The server gave no whole answer, even after the retries."""


class APIError(ClientError):
    """The server refused a call. `problem` is its RFC 9457 document."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem["status"]
        self.code = problem["code"]

    def __str__(self) -> str:
        problem = self.problem
        place = [problem.get("file") or problem.get("field"), "line" in problem and f"line {problem['line']}"]
        where = ", ".join(part for part in place if part)
        return f"{where}{': ' if where else ''}{problem['detail']} {problem['remedy']}"


class _WorkError(ClientError):
    def __init__(self, job: Job | Comparison) -> None:
        super().__init__(job)
        self.job = job


class JobFailedError(_WorkError):
    """A job or comparison failed or was cancelled. `job` is its last state."""

    def __str__(self) -> str:
        if error := self.job["error"]:
            return f"{self.job['id']} failed: {error['detail']} {error['remedy']}"
        return f"{self.job['id']} was {self.job['status']}."


class WaitTimeoutError(_WorkError):
    """A job or comparison had not ended in the time allowed. `job` is its last state."""

    def __str__(self) -> str:
        return f"Gave up waiting for {self.job['id']}, which is still {self.job['status']} on the server."

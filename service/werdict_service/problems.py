"""Refusals, and their form as RFC 9457 problem documents."""

from http import HTTPStatus
from typing import Any, NotRequired

from typing_extensions import TypedDict

TRY_AGAIN = "Try again shortly. Send an Idempotency-Key, so that a retry cannot make a second job."


class ProblemDocument(TypedDict):
    """Why a call was refused, where the fault lies, and what to do about it."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    remedy: str
    field: NotRequired[str]
    file: NotRequired[str]
    line: NotRequired[int]
    request_id: NotRequired[str]


class Problem(Exception):
    """A call that the service will not carry out."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        remedy: str,
        *,
        field: str | None = None,
        file: str | None = None,
        line: int | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(f"{detail} {remedy}")
        self.status = status
        self.code = code
        self.detail = detail
        self.remedy = remedy
        self.field = field
        self.file = file
        self.line = line
        self.retry_after = retry_after

    def document(self) -> dict[str, Any]:
        place = {"field": self.field, "file": self.file, "line": self.line}
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            "remedy": self.remedy,
            **{name: value for name, value in place.items() if value is not None},
        }


def not_found(kind: str, name: str, field: str | None = None, remedy: str | None = None) -> Problem:
    """Return the one refusal for what does not exist and what is hidden, so that no one can tell which."""
    return Problem(
        404,
        "not_found",
        f"There is no {kind} {name[:200]!r} that your team can see.",
        remedy or "Check the spelling, or ask the team that owns it to share it.",
        field=field,
    )


def disk_full() -> Problem:
    return Problem(503, "disk_full", "The server's disk is full.", TRY_AGAIN, retry_after=30)


def body_too_large(limit: int) -> Problem:
    return Problem(
        413,
        "request_too_large",
        f"The request is larger than the limit of {limit:,} bytes.",
        "Split it into several jobs, or ask the operator to raise WERDICT_MAX_REQUEST_BYTES.",
    )

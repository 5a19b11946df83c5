"""The problem that each kind of exception amounts to, for the API and the pages alike."""

import errno
import logging

from flask import g, request
from werkzeug import exceptions as http

from werdict.errors import InputError
from werdict_service.context import current_context
from werdict_service.problems import TRY_AGAIN, Problem, body_too_large, disk_full
from werdict_store.errors import (
    DatabaseUnavailableError,
    DiskFullError,
    GoneError,
    NewerDataError,
    QueueFullError,
)

_log = logging.getLogger(__name__)

_INPUT_STATUSES = {"malformed_json": 400, "team_exists": 409, "request_too_large": 413}


def as_problem(error: Exception) -> Problem:
    """Return the refusal for a fault in a request. One that was not foreseen is logged, and not shown."""
    match error:
        case Problem():
            return error
        case InputError(code=code, detail=detail, remedy=remedy, field=field, file=file, line=line):
            return Problem(
                _INPUT_STATUSES.get(code, 422), code, detail, remedy, field=field, file=file, line=line
            )
        case http.HTTPException():
            return _from_http(error)
        case GoneError():
            return Problem(404, "not_found", "It was deleted a moment ago.", "Submit it again.")
        case QueueFullError():
            remedy = "Wait for some of it to end, or cancel some."
            return Problem(429, "queue_full", str(error), remedy, retry_after=5)
        case DiskFullError() | OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            _log.warning("disk_full", extra={"request_id": g.request_id})
            return disk_full()
        case DatabaseUnavailableError():
            _log.warning("database_unavailable", extra={"request_id": g.request_id, "reason": str(error)})
            detail = "The database is away or busy."
            return Problem(503, "database_unavailable", detail, TRY_AGAIN, retry_after=2)
        case NewerDataError():
            return Problem(503, "newer_data", str(error), "Ask the operator to upgrade.", retry_after=30)
    _log.error("request_failed", exc_info=error, extra={"request_id": g.request_id})
    remedy = "Give the operator this request's id, which leads to the cause in the log."
    return Problem(500, "internal_error", "The server met a fault of its own.", remedy)


def _from_http(error: http.HTTPException) -> Problem:
    match error:
        case http.NotFound():
            return Problem(404, "unknown_route", "There is nothing at this address.", "See /docs.")
        case http.MethodNotAllowed(valid_methods=methods):
            remedy = f"Use one of: {', '.join(sorted(methods or []))}."
            return Problem(405, "method_not_allowed", "This address does not take that method.", remedy)
        case http.RequestEntityTooLarge():
            limit = current_context().settings.max_request_bytes
            if (request.content_length or 0) > limit:
                return body_too_large(limit)
            detail = f"The form has more parts than the limit of {request.max_form_parts:,}."
            return Problem(413, "too_many_files", detail, "Send the files as one zip.")
    return Problem(error.code or 400, "bad_request", f"{error.name}.", "Send a well-formed HTTP/1.1 request.")

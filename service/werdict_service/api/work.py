"""What the routes that start jobs, comparisons and datasets share."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from flask import Response, jsonify, request

from werdict.exports.files import Export
from werdict.exports.judgements import JudgementFormat, export_judgement
from werdict_service.bodies import Files, form_body
from werdict_service.context import Context
from werdict_service.problems import Problem
from werdict_service.schemas.arguments import Arguments
from werdict_store.models import UNFINISHED

_Fields = TypeVar("_Fields", bound=Arguments)

Started = tuple[Mapping[str, Any], int, dict[str, str]]

IDEMPOTENCY = {"Idempotency-Key": "Sent again with the same request, it gives the first reply's id."}
REPORT_FILES = ("text/csv", "text/html")
JUDGEMENT_FILES = ("text/markdown", "application/xml", *REPORT_FILES)


def judged(
    gate: Mapping[str, Any], format: Literal["json", "html", JudgementFormat], report: Callable[[], Export]
) -> Response:
    """Answer with a gate's judgement. A file says in a header what JSON says in `passed`."""
    if gate["pending"] or format == "json":
        reply = jsonify(gate)
        reply.status_code = 202 if gate["pending"] else 200
        return reply
    file = report() if format == "html" else export_judgement(gate, format)
    return Response(
        file.chunks, content_type=file.media_type, headers={"X-Gate-Passed": str(gate["passed"]).lower()}
    )


def idempotency_key() -> str | None:
    return request.headers.get("Idempotency-Key")


def started(collection: str, work: Mapping[str, Any], wait: float) -> Started:
    """Answer with work that was started. Only a caller who waits gets 200, so that no race sets it."""
    status = 200 if wait and work["status"] not in UNFINISHED else 202
    return work, status, {"Location": f"{request.script_root}/v1/{collection}/{work['id']}"}


@contextmanager
def upload(
    context: Context, fields: type[_Fields], roles: Collection[str]
) -> Iterator[tuple[_Fields, Files]]:
    """Yield the checked fields of a form, and its files by role."""
    with form_body(context, roles) as (form, files):
        for role in roles:
            # Taken as text, the file name in `-F reference=ref.txt` would be scored.
            if any(form.poplist(role)):
                remedy = f"Send it as a file; with curl, put @ before its name: -F {role}=@FILE."
                raise Problem(
                    422, "invalid_field", f"`{role}` is a plain field, not a file.", remedy, field=role
                )
        # The form parser puts U+FFFD for bytes that are not UTF-8, and a mangled keyword never matches.
        if "\ufffd" in form.get("options", ""):
            remedy = "Send it as UTF-8, or as a file: -F options=@options.json."
            raise Problem(422, "bad_encoding", "The field is not UTF-8.", remedy, field="options")
        yield fields.from_form(form, context.settings.limits), files

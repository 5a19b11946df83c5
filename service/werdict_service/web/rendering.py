"""Turning a template into a response that can run no script but ours."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Response, g, request, url_for
from jinja2 import Environment, PackageLoader, StrictUndefined

from werdict.formats import FORMATS
from werdict.model.languages import LANGUAGES
from werdict.model.metric_specs import OUTPUTS, output_of
from werdict.model.normalizers import NORMALIZERS
from werdict.model.options import Options
from werdict_service.context import current_context
from werdict_service.operations.access import has_role
from werdict_service.operations.datasets import is_readable
from werdict_service.web import alignment, charts, messages, wording

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


# What the next page says after an action. Only its key travels, in a cookie.
_NOTICE_COOKIE = "werdict_notice"
_NOTICES = {
    "job_deleted": "The job has been deleted.",
    "dataset_deleted": "The dataset has been deleted.",
    "version_deleted": "The version has been deleted.",
    "suite_deleted": "The suite has been deleted.",
    "labels_saved": "The labels have been saved.",
    "rules_saved": "The rules have been saved.",
}


def render(template: str, status: int = 200, inline_styles: bool = False, **values: Any) -> Response:
    notice = None if from_htmx() else _NOTICES.get(request.cookies.get(_NOTICE_COOKIE, ""))
    html = templates().get_template(template).render(values, done=notice)
    policy = f"{_POLICY}; {' '.join(['media-src blob:', *_audio_origins()])}"
    if inline_styles:
        policy = policy.replace(
            "style-src 'self'; img-src", "style-src 'self' 'unsafe-inline'; img-src data:"
        )
    # An address can hold a transcript's words.
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}
    # A refusal may quote a lone surrogate.
    response = Response(html.encode(errors="replace"), status, headers, mimetype="text/html")
    if notice:
        response.delete_cookie(_NOTICE_COOKIE)
    return response


def _audio_origins() -> tuple[str, ...]:
    return current_context().settings.audio_origins


def from_htmx() -> bool:
    return "HX-Request" in request.headers


def go_to(address: str, notice: str | None = None) -> Response:
    status, header = (204, "HX-Redirect") if from_htmx() else (303, "Location")
    response = Response(status=status, headers={header: address})
    if notice:
        response.set_cookie(_NOTICE_COOKIE, notice, 60, httponly=True, samesite="Lax")
    return response


def _can_open(dataset: str) -> bool:
    """Whether a job's dataset is still readable, so that a link to it leads somewhere."""
    known = g.setdefault("open_datasets", {})
    if dataset not in known:
        known[dataset] = dataset.startswith(f"{g.caller.team}/") or is_readable(
            current_context(), g.caller, dataset
        )
    return bool(known[dataset])


def here(**changes: object) -> str:
    """Return this page's address with some parameters changed. None removes one."""
    parameters = {**request.args.to_dict(flat=False), **changes}
    query = urlencode({name: value for name, value in parameters.items() if value not in (None, [""])}, True)
    return f"{url_for(request.endpoint or '', **request.view_args or {})}?{query}".rstrip("?")


@cache
def templates() -> Environment:
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(STATIC.rglob("*.*")))).hexdigest()
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(wording.FILTERS)
    pages.globals.update(
        g=g,
        request=request,
        url_for=url_for,
        here=here,
        audio_origins=_audio_origins,
        asset=lambda name: url_for("web.static", name=name, v=digest[:12]),
        may=lambda role: has_role(g.caller, role),
        scale=charts.Scale.around,
        trade_off=charts.trade_off,
        place_of=alignment.place_of,
        outputs=OUTPUTS,
        output_of=output_of,
        languages=LANGUAGES,
        normalizer_titles={name: spec.title for name, spec in NORMALIZERS.items()},
        can_open=_can_open,
        control_labels=messages.LABELS,
        page_remedy=messages.page_remedy,
        format_titles={name: row.title for name, row in FORMATS.items()},
        option_fields=Options.model_fields,
    )
    return pages

"""Turning a template into a response that can run no script but ours."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Response, g, request, url_for
from jinja2 import Environment, PackageLoader, StrictUndefined

from werdict.model.languages import LANGUAGES
from werdict.model.metric_specs import OUTPUTS, output_of
from werdict.model.normalizers import NORMALIZERS
from werdict.model.options import Options
from werdict_service.context import current_context
from werdict_service.operations.access import has_role
from werdict_service.web import alignment, charts, wording

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def render(template: str, status: int = 200, **values: Any) -> Response:
    html = templates().get_template(template).render(values)
    policy = f"{_POLICY}; {' '.join(['media-src blob:', *_audio_origins()])}"
    # An address can hold a transcript's words.
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}
    # A refusal may quote a lone surrogate.
    return Response(html.encode(errors="replace"), status, headers, mimetype="text/html")


def _audio_origins() -> tuple[str, ...]:
    return current_context().settings.audio_origins


def from_htmx() -> bool:
    return "HX-Request" in request.headers


def go_to(address: str) -> Response:
    if from_htmx():
        return Response(status=204, headers={"HX-Redirect": address})
    return Response(status=303, headers={"Location": address})


def here(**changes: object) -> str:
    """This page's address with some parameters changed. None removes one."""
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
        option_fields=Options.model_fields,
    )
    return pages

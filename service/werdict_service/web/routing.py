"""Declaring pages and actions, behind the session and its CSRF token."""

import json
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from flask import Blueprint, Response, g, request, send_from_directory, url_for

from werdict_service.bodies import form_body
from werdict_service.context import Context, current_context
from werdict_service.failures import as_problem
from werdict_service.monitoring import note_in_log
from werdict_service.operations.access import require_role
from werdict_service.problems import Problem
from werdict_service.web.forms import Form
from werdict_service.web.rendering import STATIC, from_htmx, go_to, render
from werdict_store.catalog import sessions
from werdict_store.catalog.access import Caller
from werdict_store.models import KeyRole

SESSION_COOKIE = "werdict_session"

_YEAR = 365 * 24 * 3600
_View = Callable[..., Response]

blueprint = Blueprint("web", __name__)


class _SignedOutError(Exception):
    pass


def page(path: str) -> Callable[[_View], _View]:
    """Register a page. Its view takes the context, the caller and the path's variables."""

    def register(view: _View) -> _View:
        @blueprint.get(path)
        @wraps(view)
        def serve(**variables: Any) -> Response:
            context = current_context()
            return view(context, _signed_in(context), **variables)

        return view

    return register


def action(path: str, role: KeyRole = "reader", files: Collection[str] = ()) -> Callable[[_View], _View]:
    """Register a form's target. Its view also takes the form. `role` only spares reading an upload."""

    def register(view: _View) -> _View:
        @blueprint.post(path)
        @wraps(view)
        def serve(**variables: Any) -> Response:
            context = current_context()
            caller = _signed_in(context)
            require_role(caller, role)
            with form_body(context, files) as (values, uploads):
                form = Form(values, uploads)
                form.require_token(g.csrf_token)
                return view(context, caller, form, **variables)

        return view

    return register


def patience() -> float:
    """Return the seconds to wait for work. Most ends at once, and then needs no page of progress."""
    return 0 if from_htmx() else 1


def find_visitor(context: Context) -> sessions.Visitor | None:
    with context.database.read() as session:
        return sessions.find_visitor(session, request.cookies.get(SESSION_COOKIE, ""))


def _signed_in(context: Context) -> Caller:
    if not (visitor := find_visitor(context)):
        raise _SignedOutError
    g.caller, g.csrf_token = visitor
    note_in_log(team=visitor.caller.team, key_id=visitor.caller.key_id)
    context.rates.count(visitor.caller.team_id)
    return visitor.caller


@blueprint.get("/static/<path:name>")
def static(name: str) -> Response:
    # The pages link to each file with a digest of them all, so a copy never goes stale.
    return send_from_directory(STATIC, name, max_age=_YEAR)


@blueprint.errorhandler(_SignedOutError)
def _to_sign_in(_: Exception) -> Response:
    if from_htmx() and request.method == "POST" and request.endpoint != "web.sign_out":
        # Leaving the page would lose what was typed.
        detail = "Your session has ended, so nothing was sent. The form is kept."
        return _refusal(Problem(401, "missing_key", detail, "Sign in, come back, and send it again."))
    returning = request.method == "GET" and request.path != "/" and not from_htmx()
    return go_to(url_for("web.sign_in_form", next=request.full_path.rstrip("?") if returning else None))


@blueprint.errorhandler(Exception)
def _refusal(error: Exception) -> Response:
    problem = as_problem(error)
    note_in_log(code=problem.code)
    # Only a page of ours can send htmx's header and read this reply.
    renews_token = problem.code == "stale_form" and from_htmx() and "caller" in g
    if renews_token:
        problem.detail = (
            f"You have signed in again since this page was loaded, for the team {g.caller.team!r}."
        )
        problem.remedy = "Send the form once more to go on."
    response = render("refusal.html", problem.status, problem=problem)
    if renews_token:
        response.headers["HX-Trigger"] = json.dumps({"signedInAgain": g.csrf_token})
    response.retry_after = problem.retry_after
    if from_htmx():
        # Above the page, so that what was typed into it stays.
        response.headers.update(
            {"HX-Retarget": "#alerts", "HX-Reselect": "#refused", "HX-Reswap": "innerHTML"}
        )
    return response


@blueprint.before_app_request
def _mistyped_address() -> Response | None:
    in_browser = "text/html" in request.accept_mimetypes.values() and not request.path.startswith("/v1/")
    if in_browser and request.routing_exception:
        return _refusal(Problem(404, "unknown_route", "There is no page here.", "Check the address."))
    return None

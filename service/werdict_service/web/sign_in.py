"""Signing in with a key or a one-time link, and signing out."""

import re
import secrets
from datetime import timedelta

from flask import Response, g, request, url_for

from werdict_service.bodies import form_body
from werdict_service.context import Context, current_context
from werdict_service.operations.access import authenticate, has_role
from werdict_service.problems import Problem
from werdict_service.web.forms import Form
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import SESSION_COOKIE, action, blueprint, find_visitor
from werdict_store.catalog import sessions
from werdict_store.catalog.access import Caller

# Holds the sign-in form's CSRF token, since there is no session yet to hold it.
_FORM_COOKIE = "werdict_sign_in"
MAX_SIGN_IN_BYTES = 64 * 1024
# Browsers take `//host` and `/\host` for another site, also with a tab between.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@blueprint.get("/sign-in")
def sign_in_form() -> Response:
    if visitor := find_visitor(current_context()):
        return _onward(visitor.caller, request.args.get("next", ""))
    return _show(Form({"next": request.args.get("next", "")}))


@blueprint.post("/sign-in")
def sign_in() -> Response:
    context = current_context()
    # Anyone may post here, so it must not be a way to fill the memory.
    request.max_content_length = MAX_SIGN_IN_BYTES
    with form_body(context, ()) as (values, _):
        form = Form(values)
    with form.catching({"": "key"}):
        form.require_token(request.cookies.get(_FORM_COOKIE, ""))
        if not (key := form.text("key").strip()):
            raise Problem(401, "missing_key", "The key is empty.", "Paste your API key.")
        return _admit(context, authenticate(context, key), form.text("next"))
    return _show(form)


@blueprint.get("/sign-in/<token>")
def follow_link(token: str) -> Response:
    if request.method == "HEAD":
        # A link checker must not use it up.
        return Response(status=204)
    context, form = current_context(), Form()
    with context.database.write() as session:
        caller = sessions.use_link(session, token)
    if caller:
        return _admit(context, caller)
    if visitor := find_visitor(context):
        return _onward(visitor.caller)
    remedy = "Sign in with a key, or restart `werdict serve` for a new link."
    form.problem = Problem(401, "used_link", "This link has been used, or has expired.", remedy)
    return _show(form)


@action("/sign-out")
def sign_out(context: Context, caller: Caller, form: Form) -> Response:
    with context.database.write() as session:
        sessions.close_session(session, request.cookies[SESSION_COOKIE])
    response = go_to(url_for("web.sign_in_form"))
    response.delete_cookie(SESSION_COOKIE)
    return response


def _show(form: Form) -> Response:
    g.csrf_token = request.cookies.get(_FORM_COOKIE) or secrets.token_urlsafe()
    return _with_cookie(render("sign_in.html", form.status, form=form), _FORM_COOKIE, g.csrf_token)


def _admit(context: Context, caller: Caller, wanted: str = "") -> Response:
    with context.database.write() as session:
        sessions.close_session(session, request.cookies.get(SESSION_COOKIE, ""))
        token = sessions.open_session(session, caller.key_id)
    return _with_cookie(_onward(caller, wanted), SESSION_COOKIE, token, sessions.SESSION_LIFETIME)


def _onward(caller: Caller, wanted: str = "") -> Response:
    home = url_for("web.score_form" if has_role(caller, "writer") else "web.history")
    return go_to(wanted if _OWN_PATH.fullmatch(wanted) else home)


def _with_cookie(response: Response, name: str, value: str, lifetime: timedelta | None = None) -> Response:
    response.set_cookie(name, value, lifetime, httponly=True, samesite="Lax", secure=request.is_secure)
    return response

"""The Flask application."""

import json
from importlib.metadata import version
from typing import Any

import orjson
from apiflask import APIFlask
from flask import Flask, Response, g, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import MethodNotAllowed, NotFound
from werkzeug.routing import BaseConverter

from werdict_service import web
from werdict_service.api import (
    comparisons,
    corrections,
    datasets,
    health,
    jobs,
    openapi,
    results,
    suites,
    teams,
)
from werdict_service.context import Context, current_context
from werdict_service.failures import as_problem
from werdict_service.monitoring import note_in_log, watch_requests
from werdict_service.problems import body_too_large
from werdict_store.backend import Backend

# A folder is uploaded as one part a file.
MAX_FORM_PARTS = 20_000


class _FastJson(DefaultJSONProvider):
    def response(self, *values: Any, **_: Any) -> Response:
        return Response(orjson.dumps(values[0], option=orjson.OPT_UTC_Z), mimetype="application/json")


class _AnyText(BaseConverter):
    """An utterance's id, which may be a path, even an absolute one."""

    regex = "(?s:.+)"
    part_isolating = False


def create_app(backend: Backend) -> Flask:
    context = Context(backend)
    app = APIFlask(
        "werdict_service",
        title="werdict",
        version=version("werdict"),
        static_folder=None,  # type: ignore[arg-type]
        json_errors=False,
        docs_path=None,
    )
    app.extensions["werdict"] = context
    app.json = _FastJson(app)
    app.url_map.converters["text"] = _AnyText
    app.url_map.merge_slashes = False
    app.config.update(
        MAX_CONTENT_LENGTH=backend.settings.max_request_bytes,
        MAX_FORM_MEMORY_SIZE=backend.settings.max_request_bytes,
        MAX_FORM_PARTS=MAX_FORM_PARTS,
    )
    watch_requests(app, context.registry)
    app.before_request(_refuse_nul)
    app.before_request(_refuse_stated_size)
    app.after_request(_protect)
    app.register_error_handler(Exception, _refusal)
    for group in (jobs, results, datasets, corrections, suites, comparisons, teams, health):
        app.register_blueprint(group.routes.blueprint)
    openapi.install(app)
    web.install(app)
    return app


def _refuse_nul() -> None:
    # PostgreSQL cannot even be asked for a name that holds one.
    if "\0" in request.path:
        raise NotFound


def _refuse_stated_size() -> None:
    if (request.content_length or 0) > (limit := current_context().settings.max_request_bytes):
        raise body_too_large(limit)


def _protect(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refusal(error: Exception) -> Response:
    problem = as_problem(error)
    note_in_log(code=problem.code)
    # Not orjson, which fails on the lone surrogate that a refusal may quote.
    document = json.dumps(problem.document() | {"request_id": g.request_id})
    response = Response(document, problem.status, mimetype="application/problem+json")
    response.retry_after = problem.retry_after
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.allow.update(error.valid_methods or [])
    return response

"""Declaring a route once, for both dispatch and the OpenAPI document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, get_type_hints

from apiflask import APIBlueprint
from flask import Request, Response, request

from werdict_service.bodies import json_body
from werdict_service.context import current_context
from werdict_service.monitoring import note_in_log
from werdict_service.operations.access import authenticate
from werdict_service.schemas.arguments import Arguments

_View = TypeVar("_View", bound=Callable[..., Any])
# By media type.
Bodies = Mapping[str, type[Arguments]]


@dataclass(frozen=True)
class Contract:
    """What a route takes and gives."""

    keyed: bool
    query: type[Arguments]
    bodies: Bodies
    # By status: the type of a JSON reply, None for no body, or a tuple of other media types.
    replies: Mapping[int, Any]
    headers: Mapping[str, str]


class Routes:
    """A group of routes.

    A view takes the context and the path's variables, and needs a key if it takes `caller`. If it takes
    `query` or `body`, the annotation says how to check it. Its return annotation describes the reply.
    """

    def __init__(self, name: str, prefix: str = "/v1") -> None:
        self.blueprint = APIBlueprint(name, __name__, url_prefix=prefix)

    def add(
        self,
        method: str,
        path: str,
        *,
        status: int = 200,
        replies: Mapping[int, Any] | None = None,
        uploads: Bodies | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Callable[[_View], _View]:
        """Register a view. Give `replies` if it makes its own response, `uploads` if it reads its body."""

        def register(view: _View) -> _View:
            hints = get_type_hints(view)
            query, body = hints.get("query", Arguments), hints.get("body")
            keyed = "caller" in hints

            @wraps(view)
            def serve(**arguments: Any) -> Any:
                context = current_context()
                if keyed:
                    caller = arguments["caller"] = authenticate(context, bearer_key(request))
                    note_in_log(team=caller.team, key_id=caller.key_id)
                    parameters = query.from_form(request.args)
                    if "query" in hints:
                        arguments["query"] = parameters
                if body:
                    with json_body(context) as document:
                        arguments["body"] = body.from_json(document)
                reply = view(context, **arguments)
                if reply is None:
                    return Response(status=204)
                return reply if replies else (reply, status)

            described = {204: None} if hints["return"] is type(None) else {status: hints["return"]}
            bodies = {"application/json": body} if body else uploads or {}
            vars(serve)["contract"] = Contract(keyed, query, bodies, replies or described, headers or {})
            self.blueprint.add_url_rule(path, view_func=serve, methods=[method])
            return view

        return register


def bearer_key(request: Request) -> str | None:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None

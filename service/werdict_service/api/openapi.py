"""The OpenAPI document and its page.

APIFlask lists the paths. The schemas come from each route's contract, because APIFlask's own
decorators would pass every row of a corpus through pydantic, and allow one kind of body a route.
"""

from collections.abc import Collection, Iterator
from http import HTTPStatus
from importlib.resources import files
from typing import Any, cast

from apiflask import APIFlask
from flask import Blueprint
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from werdict_service.api.examples import EXAMPLES
from werdict_service.api.routing import Contract
from werdict_service.problems import ProblemDocument
from werdict_service.web.rendering import render

_Schema = dict[str, Any]
_Schemas = dict[tuple[Any, JsonSchemaMode], _Schema]

_ASSETS = "/docs/assets"
_REFUSALS = (400, 401, 403, 404, 409, 413, 415, 422, 429, 503)


def install(app: APIFlask) -> None:
    folder = files("flask_openapi_swagger") / "templates" / "swagger"
    assets = Blueprint("swagger", __name__, static_folder=str(folder), static_url_path=_ASSETS)
    assets.add_url_rule("/docs", "page", lambda: render("api.html", inline_styles=True))
    app.register_blueprint(assets)
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Scores speech-recognition output against reference transcripts.",
        SECURITY_SCHEMES={"key": {"type": "http", "scheme": "bearer"}},
        AUTO_404_RESPONSE=False,
        AUTO_OPERATION_ID=True,
        # The document is cached, so it must not keep the Host header of whoever asked first.
        AUTO_SERVERS=False,
    )
    app.spec_processor(lambda document: _complete(cast(_Schema, document), app))


def _complete(document: _Schema, app: APIFlask) -> _Schema:
    routes = list(_contracts(document, app))
    wanted: list[tuple[Any, JsonSchemaMode]] = [(ProblemDocument, "serialization")]
    for _, contract in routes:
        wanted += [(body, "validation") for body in contract.bodies.values()]
        forms = [form for reply in contract.replies.values() for form in _forms(reply)]
        wanted += [(form, "serialization") for form in forms if not isinstance(form, str)]
    schemas, definitions = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind, mode in dict.fromkeys(wanted)],
        ref_template="#/components/schemas/{model}",
    )
    document["components"]["schemas"] = definitions["$defs"]
    document["components"]["responses"] = {
        "Problem": {
            "description": "A refusal. With 429 and 503, `Retry-After` gives the seconds to wait.",
            "content": {"application/problem+json": {"schema": schemas[ProblemDocument, "serialization"]}},
        }
    }
    for operation, contract in routes:
        _describe(operation, contract, schemas)
        if upload := contract.bodies.get("multipart/form-data"):
            _as_form(definitions["$defs"][upload.__name__], upload.json_valued)
    return document


def _forms(reply: Any) -> tuple[Any, ...]:
    """Return the type of a reply's JSON, and the media types of its files."""
    return reply if isinstance(reply, tuple) else (reply,) if reply else ()


def _contracts(document: _Schema, app: APIFlask) -> Iterator[tuple[_Schema, Contract]]:
    views = {endpoint.replace(".", "_"): view for endpoint, view in app.view_functions.items()}
    for methods in document["paths"].values():
        for method, operation in methods.items():
            view = views[operation["operationId"].removeprefix(f"{method}_")]
            operation["operationId"] = view.__name__
            if contract := getattr(view, "contract", None):
                yield operation, contract


def _describe(operation: _Schema, contract: Contract, schemas: _Schemas) -> None:
    operation["security"] = [{"key": []}] if contract.keyed else []
    query = contract.query.model_json_schema()
    for name, schema in query["properties"].items():
        parameter = {"in": "query", "name": name, "required": name in query.get("required", ())}
        parameter["description"] = schema.pop("description", "")
        operation["parameters"].append(parameter | {"schema": _never_null(schema)})
    for name, description in contract.headers.items():
        header = {"in": "header", "name": name, "description": description}
        operation["parameters"].append(header | {"schema": {"type": "string"}})
    if contract.bodies:
        content = {media: {"schema": schemas[body, "validation"]} for media, body in contract.bodies.items()}
        content["application/json"]["example"] = EXAMPLES[operation["operationId"]]
        operation["requestBody"] = {"content": content}
    responses: _Schema = {}
    for status, reply in contract.replies.items():
        response: _Schema = {"description": HTTPStatus(status).phrase}
        for form in _forms(reply):
            typed = (
                {form: {}}
                if isinstance(form, str)
                else {"application/json": {"schema": schemas[form, "serialization"]}}
            )
            response.setdefault("content", {}).update(typed)
        responses[str(status)] = response
    statuses = _REFUSALS if contract.keyed else [503]
    refusals = {str(status): {"$ref": "#/components/responses/Problem"} for status in statuses}
    operation["responses"] = responses | refusals


def _as_form(schema: _Schema, json_valued: Collection[str]) -> None:
    """Describe a form's fields as what they are: text that counts as left out while it is blank."""
    for name, field in schema["properties"].items():
        field = _never_null(field)
        if name in json_valued:
            field = {
                "type": "string",
                "contentMediaType": "application/json",
                "description": "A JSON object.",
            }
        if "enum" in field and "default" not in field:
            # The page would otherwise choose the first.
            field["enum"] = ["", *field["enum"]]
        if field.get("type", "string") == "string" and not field.keys() & {"format", "default"}:
            field["example"] = "example" if name in schema.get("required", ()) else ""
        schema["properties"][name] = field


def _never_null(schema: _Schema) -> _Schema:
    """Return a schema without null, which a query string cannot spell."""
    choices = [choice for choice in schema.pop("anyOf", ()) if choice != {"type": "null"}]
    if schema.get("default", "") is None:
        del schema["default"]
    return schema | (choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {})

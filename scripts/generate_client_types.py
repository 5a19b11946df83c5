"""Writes the client's reply types from the OpenAPI document: make client-types"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson
from datamodel_code_generator import DataModelType, InputFileType, PythonVersion, generate

from werdict_service.app import create_app
from werdict_store.backend import Backend
from werdict_store.database import Database
from werdict_store.settings import Settings
from werdict_store.waiter import Waiter
from werdict_worker.embedded import EmbeddedQueue

TARGET = Path(__file__).parents[1] / "client" / "werdict_client" / "shapes.py"

_HEADER = '''"""The types of the API's replies, with times as RFC 3339 text.

Generated from the OpenAPI document by `make client-types`. Do not edit.
"""'''
_REFERENCE = re.compile(rb'"#/components/schemas/(\w+)"')
# The server's names end in these to tell a reply from a table or a class. The client has only replies.
_SUFFIX = re.compile(r"(View|Dict|Document)$")
_RENAMED = {"Utterance": "Reference", "VersionView": "DatasetVersion"}


def openapi_document() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), database_url=None, broker_url=None)
        with closing(Database(settings)) as database:
            app = create_app(Backend(settings, database, EmbeddedQueue(settings, database), Waiter(database)))
            return dict(orjson.loads(app.test_client().get("/openapi.json").data))


def _named_in(value: object) -> Iterator[str]:
    return (name.decode() for name in _REFERENCE.findall(orjson.dumps(value)))


def _client_name(name: str) -> str:
    return _RENAMED.get(name) or _SUFFIX.sub("", name)


def reply_schemas(document: dict[str, Any]) -> dict[str, Any]:
    """Return the schemas that replies use, under the client's names. A page is unpacked by the client."""
    schemas, found = document["components"]["schemas"], set[str]()
    replies = [call["responses"] for methods in document["paths"].values() for call in methods.values()]
    waiting = set(_named_in([replies, document["components"]["responses"]]))
    while waiting:
        found |= waiting
        waiting = {name for each in waiting for name in _named_in(schemas[each])} - found
    kept = {_client_name(name): schemas[name] for name in sorted(found) if not name.startswith("Page_")}
    # The client joins the pages of slices into one reply.
    joined = {
        name: field
        for name, field in kept["SlicePage"]["properties"].items()
        if name not in ("next_cursor", "keys")
    }
    kept["Slices"] = {"type": "object", "properties": joined, "required": list(joined)}
    text = _REFERENCE.sub(
        lambda name: f'"#/components/schemas/{_client_name(name[1].decode())}"'.encode(), orjson.dumps(kept)
    )
    return dict(orjson.loads(text))


def client_types() -> str:
    components = {"schemas": reply_schemas(openapi_document())}
    source = generate(
        orjson.dumps({"openapi": "3.1.0", "paths": {}, "components": components}).decode(),
        input_file_type=InputFileType.OpenAPI,
        output_model_type=DataModelType.TypingTypedDict,
        target_python_version=PythonVersion.PY_311,
        custom_file_header=_HEADER,
        use_closed_typed_dict=False,
        formatters=[],
    )
    for step in (["check", "--fix-only", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *step, "--stdin-filename", str(TARGET)]
        source = subprocess.run(ruff, input=str(source), capture_output=True, text=True, check=True).stdout
    return str(source)


if __name__ == "__main__":
    TARGET.write_text(client_types())

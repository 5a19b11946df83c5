"""HTTP clients that hold every reply to the OpenAPI document."""

import io
import json
import re
from functools import cache
from itertools import count

import jsonschema_rs

from werdict_service.app import create_app
from werdict_store.catalog import keys, teams

_TEAM_NUMBERS = count()


class Service:
    def __init__(self, backend):
        self.backend = backend
        self.app = create_app(backend)

    def new_team(self, operator=False):
        return self.caller(f"team-{next(_TEAM_NUMBERS)}", "admin", operator)

    def caller(self, team, role, operator=False):
        with self.backend.database.write() as session:
            key, secret = keys.create_key(session, teams.ensure_team(session, team), role, operator=operator)
        return Caller(self, secret, team, key.id)


class Caller:
    def __init__(self, service, key=None, name=None, key_id=None):
        self.service, self.key, self.name, self.key_id = service, key, name, key_id

    def as_role(self, role):
        return self.service.caller(self.name, role)

    def send(self, method, path, body=None, headers=None, **arguments):
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | (headers or {})
        if body is not None:
            arguments |= {"data": json.dumps(body), "content_type": "application/json"}
        reply = self.service.app.test_client().open(path, method=method, headers=headers, **arguments)
        _check_against_document(self.service.app, method, reply)
        return reply

    def call(self, method, path, body=None, status=200, **arguments):
        reply = self.send(method, path, body, **arguments)
        assert reply.status_code == status, reply.text
        return reply.json

    def get(self, path, **query):
        return self.call("GET", path, query_string=query or None)

    def refused(self, method, path, body=None, **arguments):
        """The problem document."""
        reply = self.send(method, path, body, **arguments)
        assert reply.mimetype == "application/problem+json", reply.text
        assert reply.json["status"] == reply.status_code
        assert reply.json["remedy"]
        return reply.json

    def pages(self, path, **query):
        """Every item, by following the cursors."""
        items, cursor = [], ""
        while cursor is not None:
            page = self.get(path, cursor=cursor, **query)
            items, cursor = items + page["items"], page["next_cursor"]
        return items

    def score(self, reference="a b c d", hypothesis="a x c d", **body):
        texts = {} if "utterances" in body else {"reference": reference, "hypothesis": hypothesis}
        return succeeded(self.call("POST", "/v1/jobs?wait=60", texts | body))

    def score_files(self, **form):
        return succeeded(self.call("POST", "/v1/jobs?wait=60", data=form))

    def add_dataset(self, name="calls", references=("a b c d", "e f g h"), **body):
        utterances = [{"id": f"u{row}", "reference": text} for row, text in enumerate(references)]
        return self.call("POST", "/v1/datasets", {"name": name, "utterances": utterances, **body}, 201)

    def score_on(self, dataset, hypotheses=("a b c d", "e f g x"), **body):
        utterances = [{"id": f"u{row}", "hypothesis": text} for row, text in enumerate(hypotheses)]
        return self.score(dataset=dataset, utterances=utterances, **body)

    def compare(self, baseline, candidate):
        pair = {"baseline": baseline["id"], "candidate": candidate["id"]}
        return succeeded(self.call("POST", "/v1/comparisons?wait=60", pair))


def succeeded(work):
    assert work["status"] == "succeeded", work
    return work


def file(content, name="transcript.txt"):
    return io.BytesIO(content.encode() if isinstance(content, str) else content), name


def outcome(problem):
    return problem["status"], problem["code"]


def ids(items):
    return [item["id"] for item in items]


def template(rule):
    """A Flask rule as the document spells it."""
    return re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)


_document = {}


def _check_against_document(app, method, reply):
    if not _document:
        _document.update(app.test_client().get("/openapi.json").json)
    adapter = app.url_map.bind("localhost")
    if not adapter.test(reply.request.path, method) or "\0" in reply.request.path:
        return
    path = template(adapter.match(reply.request.path, method, return_rule=True)[0])
    if path in _document["paths"] and reply.status_code != 500:
        validator = _validator(path, method.lower(), str(reply.status_code), reply.mimetype)
        if validator:
            validator.validate(reply.json)


@cache
def _validator(path, method, status, media_type):
    described = _document["paths"][path][method]["responses"][status]
    if "$ref" in described:
        described = _document["components"]["responses"]["Problem"]
    schema = status != "204" and described["content"][media_type].get("schema")
    if not schema:
        return None
    # Stricter than the document, which leaves room for later fields: nothing sent may be undescribed.
    schemas = {
        name: {"additionalProperties": False} | shape if "properties" in shape else shape
        for name, shape in _document["components"]["schemas"].items()
    }
    return jsonschema_rs.validator_for(schema | {"components": {"schemas": schemas}}, validate_formats=True)


def statuses(replies):
    return {route: reply.status_code for route, reply in replies.items()}


def calls(team):
    """The path of the team's dataset named `calls`."""
    return f"/v1/datasets/{team.name}/calls"

"""Every route, with every kind of caller who is not an admin of the team that owns the data."""

import json
import re
from typing import Any, NamedTuple

import pytest

from tests.service.callers import Caller, outcome, statuses, template

SECRET = "swordfish"


class Expected(NamedTuple):
    """Statuses for the owner's reader, and for another team's admin before and after all is shared."""

    reader: int
    stranger: int
    stranger_once_shared: int
    body: Any = None


READ, CHANGE, OWN = Expected(200, 404, 200), Expected(403, 404, 403), Expected(200, 200, 200)
JOB, DATASET = "/v1/jobs/{job_id}", "/v1/datasets/{team}/{name}"
SUITE = "/v1/suites/{team}/{name}"
PUBLIC = {"GET /healthz", "GET /readyz", "GET /openapi.json", "GET /docs", "GET /docs/assets/{filename}"}
ROUTES = {
    "POST /v1/jobs": Expected(403, 404, 202, {"dataset": "{team}/{name}", "hypothesis": "b"}),
    "GET /v1/jobs": OWN,
    f"GET {JOB}": READ,
    f"PATCH {JOB}": CHANGE._replace(body={"name": "taken"}),
    f"DELETE {JOB}": CHANGE,
    f"POST {JOB}/cancel": CHANGE,
    f"POST {JOB}/rescore": Expected(403, 404, 202),
    f"POST {JOB}/gate": READ._replace(body={"max_error_rate": 1}),
    f"GET {JOB}/utterances": READ,
    f"GET {JOB}/utterances/{{utterance_id}}": READ,
    f"GET {JOB}/errors": READ,
    f"GET {JOB}/interval": READ,
    f"GET {JOB}/slices": READ,
    f"GET {JOB}/export": READ,
    "POST /v1/datasets": Expected(403, 201, 201, {"name": "{name}", "reference": "mine"}),
    "GET /v1/datasets": OWN,
    f"GET {DATASET}": READ,
    f"PATCH {DATASET}": CHANGE._replace(body={"visibility": "team"}),
    f"DELETE {DATASET}": CHANGE,
    f"GET {DATASET}/utterances": READ,
    f"GET {DATASET}/leaderboard": READ,
    f"GET {DATASET}/trend": READ,
    f"GET {DATASET}/suspects": READ,
    f"GET {DATASET}/changes": READ,
    f"POST {DATASET}/corrections": CHANGE._replace(body={"utterances": [{"id": "u", "reference": "a"}]}),
    f"GET {DATASET}/reviews": Expected(200, 404, 403),
    f"POST {DATASET}/reviews": CHANGE._replace(body={"id": "u", "place": "p"}),
    f"DELETE {DATASET}/reviews/{{review_id}}": CHANGE,
    f"POST {DATASET}/reviews/publish": CHANGE,
    **{f"GET {DATASET}/{table}/export": READ for table in ("leaderboard", "trend")},
    "POST /v1/suites": Expected(403, 404, 201, {"name": "other", "datasets": ["{team}/{name}"]}),
    "GET /v1/suites": OWN,
    **{f"GET {SUITE}{view}": READ for view in ("", "/leaderboard", "/leaderboard/export")},
    f"PATCH {SUITE}": CHANGE._replace(body={"visibility": "team"}),
    f"DELETE {SUITE}": CHANGE,
    f"POST {SUITE}/gate": READ._replace(body={"candidate": {"system": SECRET}, "max_error_rate": 1}),
    "GET /v1/comparisons/{comparison_id}/export": READ,
    **{f"GET /v1/comparisons/{{comparison_id}}/{name}": READ for name in ("utterances", "words", "slices")},
    "POST /v1/comparisons": Expected(202, 404, 202, {"baseline": "{job_id}", "candidate": "{job_id}"}),
    "GET /v1/comparisons": OWN,
    "GET /v1/comparisons/{comparison_id}": READ,
    "DELETE /v1/comparisons/{comparison_id}": CHANGE,
    "GET /v1/me": OWN,
    "POST /v1/teams": Expected(403, 403, 403, {"name": "new"}),
    "GET /v1/teams": OWN,
    "POST /v1/keys": Expected(403, 403, 403, {"team": "{team}"}),
    "GET /v1/keys": Expected(403, 200, 200),
    "DELETE /v1/keys/{key_id}": Expected(403, 404, 404),
    "GET /v1/audit": Expected(403, 200, 200),
    "GET /metrics": OWN,
}


def test_the_walk_covers_every_route(service):
    routes = {
        f"{method} {template(rule)}"
        for rule in service.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        # The pages have a walk of their own, with cookies.
        if not rule.endpoint.startswith("web") or rule.rule.startswith("/v1")
    }
    assert routes == PUBLIC | set(ROUTES)


@pytest.fixture
def owned(team):
    """The path variables of a private dataset, job and comparison, all of which hold the secret."""
    utterances = [{"id": "u", "reference": f"the {SECRET}", "speaker": SECRET}]
    team.call("POST", "/v1/datasets", {"name": "calls", "description": SECRET, "utterances": utterances}, 201)
    labels = {"name": SECRET, "system": SECRET, "tags": [SECRET], "metadata": {SECRET: 1}}
    job = team.score(dataset="calls", utterances=[{"id": "u", "hypothesis": SECRET}], **labels)
    team.call("POST", "/v1/suites", {"name": "calls", "datasets": ["calls"], "description": SECRET}, 201)
    yield {
        "team": team.name,
        "name": "calls",
        "job_id": job["id"],
        "utterance_id": "u",
        "comparison_id": team.compare(job, job)["id"],
        "key_id": team.key_id,
        "review_id": team.call(
            "POST", f"/v1/datasets/{team.name}/calls/reviews", {"id": "u", "place": "p", "note": SECRET}, 201
        )["id"],
    }
    team.call("PATCH", f"/v1/datasets/{team.name}/calls", {"visibility": "team"})
    team.call("PATCH", f"/v1/suites/{team.name}/calls", {"visibility": "team"})


def walk(caller, variables):
    replies = {}
    for route, expected in ROUTES.items():
        method, path = route.format(**variables).split()
        body = json.loads(re.sub(r"\{(\w+)\}", lambda name: variables[name[1]], json.dumps(expected.body)))
        replies[route] = caller.send(method, path, body)
    return replies


def test_without_a_working_key_nothing_answers(team, owned):
    revoked = team.as_role("admin")
    team.call("DELETE", f"/v1/keys/{revoked.key_id}", status=204)
    for caller in (Caller(team.service), Caller(team.service, "wdk_wrong"), revoked):
        for route, reply in walk(caller, owned).items():
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), route


def test_public_routes_need_no_key(service):
    for route in PUBLIC:
        path = route.format(filename="css/swagger-ui.css").split()[1]
        with Caller(service).send("GET", path) as reply:
            assert reply.status_code == 200


def test_a_reader_changes_nothing(team, owned):
    assert statuses(walk(team.as_role("reader"), owned)) == {
        route: row.reader for route, row in ROUTES.items()
    }


def test_another_team_learns_nothing(other, owned):
    replies = walk(other, owned)
    assert statuses(replies) == {route: row.stranger for route, row in ROUTES.items()}
    invented = {name: "0" * len(value) for name, value in owned.items() if name.endswith("_id")} | {
        "name": "none"
    }
    for route, reply in walk(other, owned | invented).items():
        assert SECRET not in replies[route].text
        if reply.status_code == 404:
            assert replies[route].json["detail"] == reply.json["detail"].replace(
                *_swapped(reply.json["detail"], invented, owned)
            )
        else:
            assert not any(
                owned[name] in replies[route].text for name in ("job_id", "comparison_id", "key_id")
            )


def _swapped(detail, invented, owned):
    name = detail.split()[3]
    variable = {"dataset": "name", "suite": "name"}.get(name, f"{name}_id")
    return invented[variable], owned[variable]


def test_an_operator_reads_no_more_than_any_other_team(service, owned):
    replies = walk(service.new_team(operator=True), owned | {"key_id": "0"})
    assert not any(SECRET in reply.text for reply in replies.values())


def test_another_team_reads_what_is_shared_and_changes_none_of_it(team, other, owned):
    for path in (DATASET, JOB, SUITE):
        team.call("PATCH", path.format(**owned), {"visibility": "organization"})
    before = team.get(JOB.format(**owned))
    replies = walk(other, owned)
    assert statuses(replies) == {route: row.stranger_once_shared for route, row in ROUTES.items()}
    assert not any(team.key_id in reply.text for reply in replies.values() if reply.status_code < 400)
    assert replies[f"POST {JOB}/rescore"].json["visibility"] == "team"
    assert team.get(JOB.format(**owned)) == before


def test_a_private_baseline_stays_private_through_a_gate(team, other):
    body = {"baseline": team.score()["id"]}
    assert outcome(other.refused("POST", f"/v1/jobs/{other.score()['id']}/gate", body)) == (404, "not_found")

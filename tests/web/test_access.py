"""Signing in, and every page and action with each kind of visitor who should be held back."""

from datetime import timedelta
from itertools import count
from typing import NamedTuple

import pytest
from sqlalchemy import update

from tests.harness.backends import running_backend
from tests.service.callers import Service, file, statuses, template
from tests.web.browsers import Visitor, refusals
from werdict_store.catalog import sessions
from werdict_store.models import SignInLink, WebSession, utc_now

SECRET = "swordfish"
_UPLOADS = count()


class Expected(NamedTuple):
    """Statuses for the owner's reader, and for another team's admin before and after all is shared."""

    reader: int
    stranger: int
    stranger_once_shared: int
    query: str = ""


READ, CHANGE, OWN = Expected(200, 404, 200), Expected(403, 404, 403), Expected(200, 200, 200)
JOB, DATASET = "/jobs/{job_id}", "/datasets/{team}/{name}"
SUITE = "/suites/{team}/{name}"
PUBLIC = {"GET /sign-in", "POST /sign-in", "GET /sign-in/{token}", "GET /static/{name}"}
ROUTES = {
    "GET /": Expected(303, 200, 200),
    "POST /": Expected(403, 404, 303),
    "GET /history": OWN,
    f"GET {JOB}": READ,
    **{
        f"GET {JOB}/{view}": READ
        for view in ("utterances", "errors", "slices", "timeline", "export", "details")
    },
    f"GET {JOB}/utterance": READ._replace(query="?id=1"),
    **{f"POST {JOB}/{change}": CHANGE for change in ("labels", "sharing", "cancel", "delete")},
    f"GET {JOB}/gate": READ,
    f"POST {JOB}/gate": Expected(200, 404, 200),
    f"POST {JOB}/rescore": Expected(403, 404, 303),
    "GET /datasets": OWN,
    "POST /datasets": Expected(403, 303, 303),
    f"GET {DATASET}": READ,
    f"POST {DATASET}/sharing": CHANGE,
    f"POST {DATASET}/delete": CHANGE,
    f"POST {DATASET}/rules": CHANGE,
    **{f"GET {DATASET}/{view}": READ for view in ("review", "changes")},
    **{f"POST {DATASET}/{change}": CHANGE for change in ("review", "review/publish")},
    **{f"GET {DATASET}/{table}": READ for table in ("export", "trend")},
    "GET /suites": OWN,
    "POST /suites": Expected(403, 422, 422),
    **{f"GET {SUITE}{view}": READ for view in ("", "/export", "/gate", "/details")},
    f"GET {SUITE}/score": Expected(403, 404, 200),
    f"POST {SUITE}/score": Expected(403, 404, 422),
    f"POST {SUITE}/gate": Expected(422, 404, 422),
    **{f"POST {SUITE}/{change}": CHANGE for change in ("details", "delete")},
    "GET /comparisons/{comparison_id}/export": READ,
    "GET /compare": Expected(303, 404, 303, "?job={job_id}&job={other_job_id}"),
    "POST /compare": Expected(303, 404, 303),
    "POST /compare/rescore": Expected(403, 404, 303),
    "GET /comparisons/{comparison_id}": READ,
    "GET /comparisons/{comparison_id}/utterance": READ._replace(query="?id=1"),
    "GET /comparisons/{comparison_id}/changes": READ,
    "GET /team/activity": Expected(403, 200, 200),
    "GET /team": OWN._replace(query="?team="),
    "POST /team/keys": Expected(403, 403, 403, "?team={team}"),
    "POST /team/keys/{key_id}/revoke": Expected(403, 404, 404),
    "POST /teams": Expected(403, 403, 403),
    "POST /sign-out": Expected(303, 303, 303),
}


def test_the_walk_covers_every_route(service):
    routes = {
        f"{method} {template(rule)}"
        for rule in service.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint.startswith("web.")
    }
    assert routes == PUBLIC | set(ROUTES)


@pytest.fixture
def owned(service, team):
    """A private dataset, two jobs and their comparison, all of which hold the secret and have been viewed."""
    team.call(
        "POST", "/v1/datasets", {"name": "calls", "description": SECRET, "reference": f"a {SECRET}"}, 201
    )
    jobs = [team.score(None, SECRET, dataset="calls", name=SECRET, system=SECRET) for _ in range(2)]
    team.call("POST", "/v1/suites", {"name": "calls", "datasets": ["calls"], "description": SECRET}, 201)
    variables = {"team": team.name, "name": "calls", "key_id": team.key_id}
    variables |= {"job_id": jobs[0]["id"], "other_job_id": jobs[1]["id"]}
    variables["comparison_id"] = team.compare(*jobs)["id"]
    walk(Visitor(service, team.key), variables, "GET")
    yield variables
    team.call("PATCH", f"/v1/datasets/{team.name}/calls", {"visibility": "team"})
    team.call("PATCH", f"/v1/suites/{team.name}/calls", {"visibility": "team"})


def walk(visitor, variables, only=""):
    replies = {}
    for route, expected in ROUTES.items():
        method, path = (route + expected.query).format(**variables).split()
        form = {"visibility": "team", "name": "taken", "new_team": "taken", "hypothesis": "b"}
        form |= {
            "job": [variables["job_id"], variables["other_job_id"]],
            "baseline": variables["other_job_id"],
        }
        form |= (
            {"reference": file(f"mine {next(_UPLOADS)}"), "hypothesis": []}
            if path == "/datasets"
            else {"dataset": "{team}/{name}".format(**variables)}
        )
        if method.startswith(only):
            replies[route] = visitor.get(path) if method == "GET" else visitor.post(path, **form)
    return replies


def expected(kind):
    return {route: getattr(outcome, kind) for route, outcome in ROUTES.items()}


def test_without_a_working_session_every_route_leads_to_the_sign_in(service, team, owned):
    holder = team.as_role("admin")
    revoked, signed_out = Visitor(service, holder.key), Visitor(service, team.key)
    team.call("DELETE", f"/v1/keys/{holder.key_id}", status=204)
    cookie = signed_out.client.get_cookie("werdict_session").value
    signed_out.post("/sign-out")
    signed_out.client.set_cookie("werdict_session", cookie)
    for visitor in (Visitor(service), revoked, signed_out):
        for route, reply in walk(visitor, owned).items():
            assert (reply.status_code, reply.location[:8]) == (303, "/sign-in"), route


def test_a_reader_changes_nothing(service, team, owned):
    assert statuses(walk(Visitor(service, team.as_role("reader").key), owned)) == expected("reader")


def test_another_team_sees_only_what_is_shared_and_changes_none_of_it(service, team, owned):
    stranger = service.new_team()

    def share(visibility):
        for path in (DATASET, SUITE, JOB, "/jobs/{other_job_id}"):
            team.call("PATCH", "/v1" + path.format(**owned), {"visibility": visibility})

    replies = walk(Visitor(service, stranger.key), owned)
    assert statuses(replies) == expected("stranger")
    assert not [route for route, reply in replies.items() if SECRET in reply.text]
    assert Visitor(service, stranger.key).get("/team", team=team.name).status_code == 403
    share("organization")
    assert statuses(walk(Visitor(service, stranger.key), owned)) == expected("stranger_once_shared")
    share("team")
    assert statuses(walk(Visitor(service, stranger.key), owned)) == expected("stranger")


@pytest.mark.parametrize("token", ["", "wrong", "é", "another session's"])
def test_no_action_is_taken_without_the_session_s_token(service, team, owned, token):
    visitor = Visitor(service, team.key)
    visitor.token = Visitor(service, team.key).token if "session" in token else token
    for route, reply in walk(visitor, owned, "POST").items():
        assert reply.status_code == 403 and "Reload the page" in reply.text, route


def test_the_sign_in_form_needs_its_token_and_a_working_key(service, team):
    visitor = Visitor(service)
    assert "unknown or revoked" in refusals(visitor.post("/sign-in", key="wdk_wrong"))["key"]
    assert visitor.post("/sign-in", key=team.key, csrf_token="wrong").status_code == 403
    assert service.app.test_client().post("/sign-in", data={"key": team.key}).status_code == 403
    assert visitor.post("/sign-in", key="k" * 100_000).status_code == 413
    assert visitor.get("/history").status_code == 303


def test_the_cookie_is_guarded_and_is_no_api_key(service, team):
    visitor = Visitor(service, f" {team.key}\n")
    cookie = visitor.client.get_cookie("werdict_session")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", False)
    assert team.key not in cookie.value
    assert visitor.get("/v1/jobs").status_code == 401
    form = {"key": team.key, "csrf_token": visitor.client.get_cookie("werdict_sign_in").value}
    assert "Secure" in visitor.client.post("https://localhost/sign-in", data=form).headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/history?tag=a", "/history?tag=a")]
    + [(elsewhere, "/") for elsewhere in ("//a.test", "/\\a.test", "/\t/a.test", "https://a.test", "")],
)
def test_signing_in_returns_only_to_this_site(service, team, wanted, reached):
    assert Visitor(service).post("/sign-in", key=team.key, next=wanted).location == reached


def test_links_work_once_and_expire_as_sessions_do(tmp_path, database_url):
    with running_backend(tmp_path, database_url) as backend:
        service = Service(backend)
        team, visitor = service.new_team(), Visitor(service)
        with backend.database.write() as session:
            used, late = (f"/sign-in/{sessions.create_link(session, team.key_id)}" for _ in range(2))
        visitor.client.head(used)
        assert [visitor.get(path).status_code for path in (used, used, "/team")] == [303, 303, 200]
        assert Visitor(service).get(used).status_code == 401
        with backend.database.write() as session:
            for table in (SignInLink, WebSession):
                session.execute(update(table).values(expires_at=utc_now() - timedelta(seconds=1)))
        assert [visitor.get(path).status_code for path in (late, "/team")] == [401, 303]

from sqlalchemy import text

from tests.service.callers import Caller, outcome


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(team):
    made = team.call("POST", "/v1/keys", {"role": "reader", "name": "dashboard"}, 201)
    secret = made.pop("key")
    holder = Caller(team.service, secret)
    assert holder.get("/v1/me") == {
        "key_id": made["id"],
        "team": team.name,
        "role": "reader",
        "operator": False,
    }
    assert team.pages("/v1/keys", limit=1)[1:] == [made]
    with team.service.backend.database.read() as session:
        assert secret not in str(session.execute(text("SELECT * FROM api_keys")).all())
    team.call("DELETE", f"/v1/keys/{made['id']}", status=204)
    assert outcome(holder.refused("GET", "/v1/me")) == (401, "invalid_key")
    assert team.pages("/v1/keys")[1]["revoked_at"]


def test_a_writer_manages_no_keys(team):
    writer = team.as_role("writer")
    for method, path in [("POST", "/v1/keys"), ("GET", "/v1/keys"), ("DELETE", f"/v1/keys/{team.key_id}")]:
        assert outcome(writer.refused(method, path)) == (403, "forbidden")


def test_an_operator_sets_a_team_up(service):
    operator = service.new_team(operator=True)
    name = f"made by {operator.name}"
    operator.call("POST", "/v1/teams", {"name": name}, 201)
    assert outcome(operator.refused("POST", "/v1/teams", {"name": name})) == (409, "team_exists")
    key = operator.call("POST", "/v1/keys", {"team": name, "role": "admin"}, 201)
    admin = Caller(service, key["key"])
    assert [each["name"] for each in admin.pages("/v1/teams")] == [name]
    assert [each["name"] for each in operator.pages("/v1/teams", limit=20)][-2:] == [operator.name, name]
    operator.call("DELETE", f"/v1/keys/{key['id']}", status=204)
    assert operator.get("/v1/keys", team=name)["items"][0]["revoked_at"]


def test_an_admin_can_neither_make_nor_revoke_an_operator(service):
    operator = service.new_team(operator=True)
    admin = operator.as_role("admin")
    assert admin.refused("POST", "/v1/keys", {"operator": True})["status"] == 403
    assert admin.refused("DELETE", f"/v1/keys/{operator.key_id}")["status"] == 403
    assert operator.refused("POST", "/v1/keys", {"operator": True, "role": "reader"})["status"] == 422
    assert operator.call("POST", "/v1/keys", {"operator": True}, 201)["role"] == "admin"


def test_the_record_says_who_submitted_shared_and_deleted(team):
    writer = team.as_role("writer")
    job = writer.score(name="swordfish")
    team.call("PATCH", f"/v1/jobs/{job['id']}", {"visibility": "organization"})
    writer.call("DELETE", f"/v1/jobs/{job['id']}", status=204)
    events = team.pages("/v1/audit", subject=job["id"], limit=2)
    assert [(event["action"], event["actor"]["key_id"]) for event in events] == [
        ("job.deleted", writer.key_id),
        ("job.shared", team.key_id),
        ("job.submitted", writer.key_id),
    ]
    assert job["submitted_by"] == writer.key_id
    assert "swordfish" not in str(team.pages("/v1/audit"))

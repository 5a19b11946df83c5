"""What one API process changes in PostgreSQL holds in another at once."""

import re
import signal

import httpx2
import pytest

from tests.faults.scenes import PAIR, assert_working
from tests.harness.deployments import Deployment, ended, submit
from tests.harness.processes import is_alive, wait_until


def beside(cluster, folder, **settings):
    urls = {name: cluster.env[f"WERDICT_{name.upper()}"] for name in ("database_url", "broker_url")}
    return Deployment(folder, **urls, **settings)


@pytest.fixture(scope="module")
def second(cluster, tmp_path_factory):
    with beside(cluster, tmp_path_factory.mktemp("second")) as running:
        yield running.start()


@pytest.fixture
def team(cluster, second, request):
    """Makes a team, and gives its client of each API process."""

    def team(suffix=""):
        here = cluster.new_team(f"{request.node.name[5:40].replace('_', '-')}{suffix}x")
        return here, second.client(here.key)

    return team


def run(client, system, hypothesis, **labels):
    utterances = [{"id": f"u{row}", "hypothesis": hypothesis} for row in range(20)]
    return submit(client, wait=60, dataset="calls", utterances=utterances, system=system, **labels)


def add_dataset(client, **fields):
    utterances = [{"id": f"u{row}", "reference": "red green blue pink"} for row in range(20)]
    reply = client.post("/v1/datasets", json={"name": "calls", "utterances": utterances, **fields})
    return f"/v1/datasets/{reply.raise_for_status().json()['team']}/calls"


def test_a_revoked_key_is_refused_with_its_sessions(team, second):
    here, _ = team()
    key = here.post("/v1/keys", json={"role": "writer"}).json()
    there = second.client(key["key"])
    with httpx2.Client(base_url=second.url, trust_env=False) as browser:
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get("/sign-in").text))
        browser.post("/sign-in", data=fields | {"key": key["key"]})
        assert (there.get("/v1/jobs").status_code, browser.get("/history").status_code) == (200, 200)
        assert here.delete(f"/v1/keys/{key['id']}").is_success
        assert there.get("/v1/jobs").status_code == there.post("/v1/jobs", json=PAIR).status_code == 401
        assert browser.get("/history").headers["Location"].startswith("/sign-in")


def test_unsharing_hides_a_job_and_its_views(team):
    (owner, _), (_, reader) = team("a"), team("b")
    job = submit(owner, wait=60, visibility="organization", **PAIR)
    paths = [f"/v1/jobs/{job['id']}{view}" for view in ("", "/utterances", "/errors", "/export")]

    def seen():
        listed = reader.get("/v1/jobs", params={"team": job["team"]}).json()["items"]
        return {reader.get(path).status_code for path in paths}, len(listed)

    assert seen() == ({200}, 1)
    assert owner.patch(paths[0], json={"visibility": "team"}).is_success
    assert seen() == ({404}, 0)


def test_filters_of_the_history_follow_an_edit(team):
    here, there = team()
    add_dataset(here)
    good = run(here, "good", "red green blue pink", name="Monday run", tags=["nightly"])
    poor = run(there, "poor", "red green", tags=["nightly", "beta"])

    def found(**filters):
        items = there.get("/v1/jobs", params={"team": good["team"], **filters}).json()["items"]
        return [item["id"] for item in items]

    assert found(tag="nightly") == found(dataset="calls", sort="-error_rate") == [poor["id"], good["id"]]
    assert found(name="mon") == found(system="good", status="succeeded") == [good["id"]]
    assert found(since=poor["created_at"]) == found(tag=["nightly", "beta"]) == [poor["id"]]
    here.patch(f"/v1/jobs/{good['id']}", json={"name": "Tuesday", "tags": ["beta"]}).raise_for_status()
    assert (found(name="mon"), found(tag="nightly")) == ([], [poor["id"]])


def test_a_leaderboard_follows_new_and_deleted_runs(team):
    here, there = team()
    path = f"{add_dataset(here)}/leaderboard"

    def standings():
        return [(item["system"], item["error_rate"]) for item in there.get(path).json()["items"]]

    run(here, "one", "red green blue")
    run(there, "two", "red green")
    assert standings() == [("one", 0.25), ("two", 0.5)]
    newer = run(here, "two", "red green blue pink")
    assert standings() == [("two", 0), ("one", 0.25)]
    here.delete(f"/v1/jobs/{newer['id']}").raise_for_status()
    assert standings() == [("one", 0.25), ("two", 0.5)]


def test_a_comparison_is_made_once_and_goes_with_its_job(team):
    here, there = team()
    add_dataset(here)
    pair = {
        "baseline": run(here, "old", "red green")["id"],
        "candidate": run(there, "new", "red green blue")["id"],
    }
    made, again = (
        client.post("/v1/comparisons", json=pair, headers={"Idempotency-Key": "once"}).json()["id"]
        for client in (here, there)
    )
    assert made == again
    assert ended(there, made, "comparisons")["result"]["difference"] == -0.25
    here.delete(f"/v1/jobs/{pair['baseline']}").raise_for_status()
    assert there.get(f"/v1/comparisons/{made}").status_code == 404


def test_one_command_runs_several_and_replaces_one_that_dies(cluster, tmp_path):
    def servers():
        return [process for process in service.api.family() if "spawn_main" in str(process.cmdline())]

    with beside(cluster, tmp_path, api_processes=2) as service:
        service.start()
        key = cluster.admin_key
        for frozen in servers():
            frozen.suspend()
            assert service.client(key).get("/v1/me").status_code == 200
            frozen.resume()
        assert 'route="/v1/me",status="200"} 2.0' in service.client(key).get("/metrics").text
        servers()[0].kill()
        service.api.wait_for_output("api_replaced")
        assert_working(service.client(key))
        family = wait_until(lambda: len(found := servers()) == 2 and found, "it is replaced")
        assert service.api.stop(signal.SIGINT) == 0
        assert not any(map(is_alive, family))

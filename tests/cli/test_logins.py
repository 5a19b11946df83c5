import pytest

from tests.cli.conftest import as_json, refusal, run
from tests.client.relay import Relay
from werdict_client import Client
from werdict_client.logins import local_folder, logins_file
from werdict_store.data_folder import data_folder


@pytest.fixture
def elsewhere(embedded):
    """Another address, which records what it is sent."""
    with Relay(embedded.url) as relay:
        yield relay


def test_with_no_server_the_error_says_how_to_get_one():
    assert "werdict serve" in refusal("jobs")


def test_a_local_server_needs_no_set_up_and_keeps_its_key(embedded, elsewhere, monkeypatch):
    monkeypatch.setenv("WERDICT_DATA_DIR", str(embedded.data_dir))
    assert as_json("submit", "a b", "a c")["team"] == "default"
    with Client() as client:
        assert client.me()["team"] == "default"
    run("jobs", "--url", embedded.url.replace("127.0.0.1", "localhost") + "/")
    assert "No key" in refusal("jobs", "--url", elsewhere.url)
    assert "No key" in refusal("login", elsewhere.url)
    assert elsewhere.requests == []


def test_the_client_looks_where_the_server_writes(monkeypatch):
    monkeypatch.delenv("WERDICT_DATA_DIR")
    for name, value in (("XDG_DATA_HOME", ""), ("XDG_DATA_HOME", "/data"), ("WERDICT_DATA_DIR", "~/own")):
        monkeypatch.setenv(name, value)
        assert local_folder() == data_folder()


def test_a_saved_key_is_private_and_goes_only_to_its_server(embedded, elsewhere):
    assert "unknown or revoked" in refusal("login", embedded.url, stdin="wrong\n")
    assert not logins_file().exists()
    done = run("login", embedded.url + "/v1/", stdin=embedded.admin_key + "\n")
    assert embedded.admin_key not in done.output
    assert logins_file().stat().st_mode & 0o777 == 0o600
    run("jobs")
    with Client() as client:
        assert client.me()["team"] == "default"
    assert "No key" in refusal("jobs", "--url", elsewhere.url)
    assert elsewhere.requests == []
    run("logout")
    assert embedded.admin_key not in logins_file().read_text()
    assert "No server" in refusal("jobs")


def test_the_environments_key_stays_with_the_environments_server(team, elsewhere):
    assert "No key" in refusal("jobs", "--url", elsewhere.url)
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "url", ["localhost:1", "wdk_secret", "http://me:secret@127.0.0.1:1", "http://[", "http://a:b"]
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    line = refusal("jobs", "--url", url)
    assert "must look like" in line
    assert "secret" not in line

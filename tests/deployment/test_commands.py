"""`werdict serve`, `worker`, `migrate` and `admin`, as an operator types them."""

import json
import re
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.harness.deployments import Deployment, deployed, ended, submit
from tests.harness.processes import free_port, is_alive, wait_until
from werdict_cli.main import main
from werdict_client.logins import ADDRESS_FILE, read_local


@pytest.fixture
def werdict(tmp_path, monkeypatch):
    """Runs the command in this process, on an empty data folder."""
    monkeypatch.setattr("werdict_store.logs.configure_logging", lambda _: None)
    base = {"WERDICT_DATA_DIR": str(tmp_path / "data"), "WERDICT_DATABASE_URL": "", "WERDICT_BROKER_URL": ""}
    return lambda *words, **env: CliRunner().invoke(main, words, env=base | env, catch_exceptions=False)


def test_first_start_then_ctrl_c_then_restore_elsewhere(tmp_path):
    with deployed(tmp_path / "it's here", trusted_proxy="127.0.0.1") as first:
        assert first.data_dir.stat().st_mode & 0o077 == 0
        assert all(file.stat().st_mode & 0o077 == 0 for file in first.data_dir.iterdir())
        assert read_local(ADDRESS_FILE, first.data_dir) == first.url
        (curl,) = (line for line in first.api.output().splitlines() if line.strip().startswith("curl"))
        job = json.loads(subprocess.check_output(curl, shell=True, env=first.env | {"no_proxy": "*"}))
        assert job["result"]["metrics"]["errors"] == 1
        link = re.search(r"http://\S+/sign-in/\w+", first.api.output())[0]
        reply = first.client().get(link, headers={"X-Forwarded-Proto": "https"})
        assert "; Secure" in reply.headers["Set-Cookie"]
        first.run("admin", "backup", tmp_path / "backup")

        family = first.api.family()
        first.api.signal_all(signal.SIGINT)
        assert first.api.popen.wait(120) == 0
        wait_until(lambda: not any(map(is_alive, family)), "every child has ended")
        assert "Traceback" not in first.api.output()
        assert not (first.data_dir / "server.url").exists()

    with Deployment(tmp_path / "second", workers=1) as second:
        second.run("admin", "restore", tmp_path / "backup")
        client = second.start().client(first.admin_key)
        assert ended(client, job["id"]) == job
        assert not (second.data_dir / "admin.key").exists()
        assert submit(client, wait=60, reference="a", hypothesis="b")["result"]["metrics"]["errors"] == 1
        second.api.kill()
        assert read_local(ADDRESS_FILE, second.data_dir) is None


def test_keys_are_made_listed_and_revoked(embedded, werdict):
    def admin(*words):
        return werdict("admin", *words, WERDICT_DATA_DIR=str(embedded.data_dir)).stdout

    key = admin("create-key", "--team", "vendors", "--role", "reader", "--name", "audit\x1b[2J")
    client = embedded.client(key.removesuffix("\n"))
    assert client.get("/v1/jobs").status_code == 200
    assert client.post("/v1/jobs", json={"reference": "a", "hypothesis": "a"}).status_code == 403
    assert "vendors" in admin("list-teams").splitlines()
    key_id, *columns = admin("list-keys", "--team", "vendors").rstrip().split("\t")
    assert columns == ["vendors", "reader", "active", key[:10], r"'audit\x1b[2J'"]
    admin("revoke-key", key_id)
    assert client.get("/v1/jobs").status_code == 401


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        (["worker"], {}, "needs WERDICT_BROKER_URL"),
        (
            ["migrate"],
            {"WERDICT_LEASE_SECONDS": "soon"},
            "WERDICT_LEASE_SECONDS: Input should be a valid number",
        ),
        (["migrate"], {"WERDICT_DATABASE_URL": "mysql://me:hunter2@localhost/db"}, "postgresql://"),
        (["migrate"], {"WERDICT_DATABASE_URL": "postgresql://me:hunter2@localhost:port/db"}, "postgresql://"),
        (["migrate"], {"WERDICT_DATABASE_URL": "postgresql://me:hunter2@127.0.0.1:PORT/db"}, "not available"),
        (["worker"], {"WERDICT_BROKER_URL": "amqp://me:hunter2@localhost"}, "redis://"),
        (["admin", "create-key", "--team", "a/b"], {}, "cannot name a team"),
        (["admin", "revoke-key", "nothing"], {}, "No key has that id"),
        (["admin", "backup", "copy"], {}, "There is no database"),
    ],
)
def test_a_mistake_gets_a_message_without_the_password(werdict, words, env, message):
    outcome = werdict(
        *words, **{name: value.replace("PORT", str(free_port())) for name, value in env.items()}
    )
    assert outcome.exit_code == 2
    assert message in outcome.stderr and "hunter2" not in outcome.output


def test_a_port_in_use_is_named(embedded, werdict):
    outcome = werdict("serve", "--port", embedded.url.rpartition(":")[2])
    assert outcome.exit_code == 2 and "Choose another --port" in outcome.stderr


def test_a_file_that_is_no_database_is_named(werdict, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "werdict.sqlite").write_text("notes " * 999)
    outcome = werdict("migrate")
    assert outcome.exit_code == 2 and "werdict.sqlite" in outcome.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "werdict_cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and "serve" in done.stdout
    assert not imported & {"numba", "sqlalchemy", "flask", "celery"}

import gc
import json
import os
import uuid
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from tests.prerequisites import ROOT
from werdict_cli.main import main
from werdict_client import Client

REFERENCE, HYPOTHESIS, CANDIDATE, SPEAKERS = (
    ROOT / "examples" / name for name in ("reference.txt", "hypothesis.txt", "candidate.txt", "utt2spk")
)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """An empty folder to work in, no saved login and no local server."""
    for name in [name for name in os.environ if name.startswith("WERDICT_") or name.endswith("_COLOR")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("WERDICT_DATA_DIR", str(tmp_path / ".data"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(tmp_path)
    # `score` takes the process for its own.
    with patch.dict(os.environ):
        yield
    gc.unfreeze()


@pytest.fixture
def team(embedded, monkeypatch):
    """A new team, whose admin runs the commands."""
    name = f"team-{uuid.uuid4().hex[:8]}"
    with Client(embedded.url, embedded.admin_key) as operator:
        operator.create_team(name)
        monkeypatch.setenv("WERDICT_API_KEY", operator.create_key("admin", team=name)["key"])
    monkeypatch.setenv("WERDICT_URL", embedded.url)
    return name


def run(*words, status=0, stdin=None):
    done = CliRunner().invoke(main, list(map(str, words)), input=stdin, prog_name="werdict")
    assert done.exit_code == status, done.output
    return done


def as_json(*words, **arguments):
    return json.loads(run(*words, "--json", **arguments).stdout)


def refusal(*words, **arguments):
    """The one line of an error."""
    done = run(*words, status=2, **arguments)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    assert line.startswith("Error: ")
    assert "WERDICT_TRACEBACK" not in line
    return line

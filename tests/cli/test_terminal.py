"""Whole processes, on a terminal and in a pipe."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click
import pytest

from tests.cli.conftest import HYPOTHESIS, REFERENCE, run
from tests.prerequisites import ROOT, program
from werdict.model.formatting import display_width
from werdict_cli.main import main

WERDICT = [sys.executable, "-m", "werdict_cli"]
HOSTILE = "a\x1b]0;title\x07 \x9b2J \u202eb"


def on_terminal(*words, **variables):
    reader, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    shown = b""
    with subprocess.Popen([*WERDICT, *words], env=os.environ | {"TERM": "xterm"} | variables, **streams):
        os.close(terminal)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    return shown.decode()


def test_only_a_terminal_gets_colour_unless_it_is_turned_off():
    texts = "the cat", "the hat"
    assert "\x1b[33mhat" in on_terminal("score", *texts)
    assert "\x1b" not in on_terminal("score", *texts, NO_COLOR="1")
    assert "\x1b" not in run("score", *texts).output


def test_only_a_terminal_gets_progress(team, data):
    files = data / "long" / "ref", data / "long" / "google"
    assert re.search(r"succeeded +\[#+\] +100%", on_terminal("submit", *files, "--unit", "character"))
    assert run("submit", REFERENCE, HYPOTHESIS).stderr == ""


def test_escapes_in_any_of_the_users_text_print_as_text(team):
    row = {"id": HOSTILE, "reference": HOSTILE, "hypothesis": "x", "speaker": HOSTILE}
    Path("pairs.jsonl").write_text(json.dumps(row))
    flags = ["--normalizer", "none", "--align", "--errors", "--by", "speaker"]
    labels = ["--name", HOSTILE, "--tag", HOSTILE, "--system", HOSTILE]
    job = run("submit", "pairs.jsonl", *flags, *labels, "--quiet").stdout.strip()
    outputs = [
        run("score", "pairs.jsonl", *flags).output,
        run("score", "pairs.jsonl", *flags, "--json").output,
        run("show", job, *flags[2:]).output,
        run("jobs").output,
        run("show", HOSTILE, status=2).output,
        on_terminal("export", job, NO_COLOR="1"),
    ]
    for output in outputs:
        assert "title" in output
        assert not re.search("[\x1b\x07\x9b\u202e]", output)
    assert json.loads(outputs[1])["utterances"][0]["id"] == HOSTILE


def test_an_alignment_folds_to_the_width_and_wide_characters_line_up():
    lines = (
        run("score", "今天 good 天气 " * 30, "今天 好 天 " * 30)
        .stdout.split("Utterance 1")[1]
        .splitlines()[1:]
    )
    assert 70 < max(map(display_width, lines)) <= 80
    assert lines[1].startswith("HYP  今 天 好   天 ** 今")
    assert lines[2].startswith("           S       D")


def test_a_closed_pipe_and_a_narrow_encoding_cause_no_noise():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*WERDICT, "score", REFERENCE, HYPOTHESIS], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"caf\\xe9" in subprocess.check_output([*WERDICT, "score", "a café", "a b"], env=narrow)


@pytest.mark.parametrize(
    "words",
    [
        ["--help"],
        ["jobs"],
        ["submit", REFERENCE, HYPOTHESIS, "--errors"],
        ["utterances", "-h"],
        ["gate", "-h"],
    ],
    ids=lambda words: words[0],
)
def test_client_commands_load_neither_the_engine_nor_the_service(words, team):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *WERDICT[1:], *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "numpy", "scipy", "flask", "sqlalchemy", "celery"}
    assert "pydantic" not in loaded or words[0] not in ("--help", "jobs")


def test_bash_completes_commands_options_and_values():
    script = run("completion", "bash").stdout
    for typed, expected in (
        ("lead", "leaderboard"),
        ("score --keep-c", "--keep-case"),
        ("score --unit c", "character"),
    ):
        ask = f"COMP_WORDS=(werdict {typed}); COMP_CWORD={len(typed.split())}; _werdict_completion werdict"
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        command = [program("bash"), "-c", f'{script}\n{ask}; echo "${{COMPREPLY[@]}}"']
        assert (
            subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True).strip() == expected
        )


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_each_command_is_documented_and_its_help_fits(name):
    assert max(map(len, run(name, "--help").stdout.splitlines())) <= 80
    assert re.search(rf"`(werdict )?{name}\b", (ROOT / "docs" / "command-line.md").read_text())


def test_the_command_runs_with_standard_output_closed():
    command = ["sh", "-c", '"$0" -m werdict_cli score "a b" "a c" >&-', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and done.stderr.startswith("Warning: With fewer than 100")
    assert done.stderr.count("\n") == 1

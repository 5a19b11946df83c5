"""Runs the examples of one Markdown page, in order: `python pages.py PAGE [SERVER]`.

Blocks fenced as `sh`, `bash` or `python` run, unless the fence also says `no-run`. Shell blocks hand their
variables on, and Python blocks their names. A block fenced as `text output` holds what the block before it
prints, where spacing does not count and `...` stands for anything.
"""

import doctest
import io
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

FENCED = re.compile(r"^( *)```(?P<fence>[^\n`]*)\n(?P<code>.*?)^\1```$", re.MULTILINE | re.DOTALL)
USUAL_SERVER = re.compile(r"(http://)?(localhost|127\.0\.0\.1):8000")
# Checked before anything runs, so that a forgotten `no-run` cannot reach beyond the test's own server.
OUT_OF_BOUNDS = re.compile(
    r"\w+://(?!(localhost|127\.0\.0\.1):8000)|\b(docker|sudo|pip|uv|make|git) |werdict (serve|worker)\b"
)
LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "python": "python", "pycon": "python"}
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class Example(NamedTuple):
    line: int
    language: str
    code: str
    output: str | None = None


def examples_of(text):
    examples, last_runs = [], False
    for block in FENCED.finditer(text):
        words, code = block["fence"].split() or [""], textwrap.dedent(block["code"])
        line = text.count("\n", 0, block.start()) + 1
        if words == ["text", "output"]:
            assert last_runs, f"The output on line {line} follows no block that runs."
            examples[-1] = examples[-1]._replace(output=code)
        if last_runs := words[0] in LANGUAGES and "no-run" not in words:
            examples.append(Example(line, LANGUAGES[words[0]], code))
    return examples


def run_shell(code):
    with tempfile.NamedTemporaryFile() as state:
        # `set -e` passes over a failure on the left of `&&`, so the status is checked once more.
        script = f"set -aeo pipefail\n{code}\ntest $? = 0\nenv -0 > {state.name}"
        done = subprocess.run(
            ["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
        assert done.returncode == 0, f"It exited with {done.returncode}, after printing:\n{done.stdout}"
        os.environ.update(entry.split("=", 1) for entry in state.read().decode().split("\0") if entry)
    os.chdir(os.environ["PWD"])
    return done.stdout


def run_python(code, names):
    if ">>> " not in code:
        with redirect_stdout(io.StringIO()) as printed:
            exec(code, names)
        return printed.getvalue()
    test = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed
    names.update(test.globs)
    return ""


def run_page(page, server=None):
    names = {"__name__": "__main__"}
    examples = examples_of(page.read_text())
    for example in examples:
        found = OUT_OF_BOUNDS.search(re.sub(r"(?m)(^| )# .*", "", example.code))
        assert not found, f"The block on line {example.line} has {found[0]!r}, so its fence needs `no-run`."
    for example in examples:
        print(f"{page.name}, line {example.line}", file=sys.stderr, flush=True)
        code = USUAL_SERVER.sub(server, example.code) if server else example.code
        printed = run_shell(code) if example.language == "sh" else run_python(code, names)
        if example.output is None:
            # curl exits with 0 on a refusal. A page that means to show one gives its output.
            assert '"about:blank"' not in printed, f"The server refused it:\n{printed}"
        else:
            matches = doctest.OutputChecker().check_output(example.output, printed, LOOSELY)
            assert matches, f"The page shows:\n{example.output}\nbut it printed:\n{printed}"


if __name__ == "__main__":
    run_page(Path(sys.argv[1]), *sys.argv[2:])

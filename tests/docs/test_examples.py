import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.docs import pages
from tests.harness.deployments import deployed
from tests.prerequisites import ROOT

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if pages.examples_of(page.read_text())
]
NEEDS_A_SERVER = re.compile(r"curl|werdict_client|WERDICT_|:8000|werdict (?!score)[a-z]")


def run_page(page, folder):
    """In a folder with the examples, and a home of its own beside a new server."""
    shutil.copytree(ROOT / "examples", folder / "work" / "examples")
    own = ("WERDICT_", "XDG_", "COLUMNS", "FORCE_COLOR")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    environment |= {"HOME": str(folder), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = [sys.executable, pages.__file__, page]
    with ExitStack() as stack:
        if any(NEEDS_A_SERVER.search(example.code) for example in pages.examples_of(page.read_text())):
            data = folder / ".local" / "share" / "werdict"
            server = stack.enter_context(deployed(folder / "server", workers=1, data_dir=data))
            key = (data / "admin.key").read_text().strip()
            environment |= {"WERDICT_URL": server.url, "WERDICT_API_KEY": key}
            command.append(server.url)
        return subprocess.run(
            command, cwd=folder / "work", env=environment, capture_output=True, text=True, timeout=300
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    done = run_page(page, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("```sh\nA=1\n```\n```sh\necho $A two\n```\n```text output\n1 t...\n```\n", True),
        ("```python\na = 2\n```\n```python\n>>> a\n2\n```\n```sh no-run\nfalse\n```\n", True),
        ("```sh\nfalse\ntrue\n```\n", False),
        ("```sh\nfalse | cat\n```\n", False),
        ("```sh\nfalse && true\n```\n", False),
        ("1. In a list:\n   ```sh\n   false\n   ```\n", False),
        ("```sh\necho 1\n```\n```text output\n2\n```\n", False),
        ('```sh\necho \'{"type":"about:blank"}\'\n```\n', False),
        ("```sh\necho redis://elsewhere\n```\n", False),
        ("```python\n1 / 0\n```\n", False),
        ("```python\n>>> 1\n2\n```\n", False),
    ],
)
def test_the_runner_tells_a_wrong_example_from_a_right_one(text, passes, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    assert (run_page(page, tmp_path).returncode == 0) == passes


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", pages.FENCED.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?![a-z]+:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]

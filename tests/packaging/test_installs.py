"""Installs as users make them: away from the checkout, with the declared dependencies alone."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2
import pytest

from tests.harness.processes import Process, free_port, wait_until
from tests.prerequisites import ROOT, program

# The first job also waits for the kernels to compile.
PATIENCE = 300


def run(*words, **arguments):
    done = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, timeout=PATIENCE, **arguments
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that the test sees changes that are not committed yet."""
    git, folder = program("git"), tmp_path_factory.mktemp("repository")
    listed = run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run(git, "init", cwd=folder)
    run(git, "add", ".", cwd=folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run(git, *author, "commit", "--message", "Snapshot", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the source archive, which checks that one too."""
    folder = tmp_path_factory.mktemp("dist")
    run(uv(), "build", "--python", sys.executable, "--out-dir", folder, cwd=repository)
    return next(folder.glob("*.whl"))


def uv():
    return program("uv", Path(sys.executable).parent)


def test_the_wheel_holds_every_file_of_every_package(wheel, repository):
    packages = [marker.parent for marker in repository.glob("*/werdict*/py.typed")]
    files = {
        str(file.relative_to(one.parent)) for one in packages for file in one.rglob("*") if file.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    assert len(packages) == 7


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_migrates_serves_scores_and_renders(source, request, repository, tmp_path):
    what = request.getfixturevalue("wheel") if source == "wheel" else f"werdict @ git+{repository.as_uri()}"
    run(uv(), "venv", "--python", sys.executable, tmp_path / "venv")
    programs = tmp_path / "venv" / "bin"
    run(
        uv(),
        "pip",
        "install",
        "--python",
        programs / "python",
        "--constraint",
        ROOT / "constraints.txt",
        what,
    )
    place = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "PATH": f"{programs}{os.pathsep}{os.defpath}"}}
    shutil.copytree(repository / "examples", tmp_path / "examples")
    files = ["examples/reference.txt", "examples/hypothesis.txt"]

    assert run("python", "-c", "import werdict; print(werdict.__file__)", **place).startswith(str(tmp_path))
    assert "up to date" in run("werdict", "migrate", **place)
    port = free_port()
    server = Process(
        ["werdict", "serve", "--port", port, "--workers", 1], tmp_path / "serve.log", **place
    ).start()
    try:
        wait_until(lambda: "listening" in server.output() or not server.running, "it serves", PATIENCE)
        assert server.running, server.output()
        job = run("werdict", "submit", *files, "--quiet", **place).strip()
        assert "22 errors in 255 words, verified" in run("werdict", "show", job, **place)
        assert "22 errors in 255 words, verified" in run("werdict", "score", *files, **place)
        key = (tmp_path / ".local/share/werdict/admin.key").read_text().strip()
        with httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False
        ) as browser:
            sign_in(browser, key)
            for path, text in ((f"/jobs/{job}", "8.63%"), ("/docs", "swagger")):
                page = browser.get(path).raise_for_status().text
                assert text in page
                assets = re.findall(r'(?:href|src)="(/[^"]+\.(?:css|js)\b[^"]*)"', page)
                assert assets
                assert [browser.get(asset).status_code for asset in assets] == [200] * len(assets)
    finally:
        server.kill()


def sign_in(browser, key):
    form = browser.get("/sign-in").raise_for_status().text
    hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', form))
    browser.post("/sign-in", data={**hidden, "key": key}).raise_for_status()

"""Data and programs that some tests need. Without them a test skips, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("WERDICT_TEST_DATA", ROOT.parent / "shared" / "data"))


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must run every test, but {reason}")
    pytest.skip(reason)


def public_data():
    if not DATA.is_dir():
        unavailable(f"the public corpora are not in {DATA}")
    return DATA


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        unavailable(f"{name} is not installed")
    return found

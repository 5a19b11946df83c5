from functools import partial

import pytest

from tests.harness.backends import running_backend
from werdict.scoring.partition import cut


@pytest.fixture
def backend(tmp_path, database_url):
    """On each database. Nothing happens in it but what the test does."""
    with running_backend(tmp_path, database_url, scoring=False, repairing=False, max_attempts=3) as running:
        yield running


@pytest.fixture
def small_parts(monkeypatch):
    """Cuts a job about every ten utterances."""
    monkeypatch.setattr("werdict_store.submission.cut", partial(cut, part_cost=2_000))

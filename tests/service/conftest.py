from contextlib import ExitStack
from itertools import count

import pytest

from tests.harness.backends import running_backend
from tests.service.callers import Service


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def service(request, tmp_path_factory):
    """One application on each database, with real scoring. Tests share it, each with teams of its own."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with running_backend(tmp_path_factory.mktemp("service"), url) as backend:
        yield Service(backend)


@pytest.fixture
def team(service):
    return service.new_team()


@pytest.fixture
def other(service):
    return service.new_team()


@pytest.fixture
def start(tmp_path):
    """Starts an application of the test's own, with the given settings."""
    folders = (tmp_path / str(number) for number in count())
    with ExitStack() as stack:

        def start(database_url=None, **settings):
            (folder := next(folders)).mkdir()
            return Service(stack.enter_context(running_backend(folder, database_url, **settings)))

        yield start

"""Fixtures for every test folder."""

import pytest

from tests.harness.deployments import deployed
from tests.harness.servers import Postgres, Redis


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """An empty database of each kind. None stands for SQLite in the data folder."""
    return request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """A running `werdict serve`. Tests share it, so each should use a team of its own."""
    with deployed(tmp_path_factory.mktemp("embedded")) as running:
        yield running


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, postgres):
    """The same on PostgreSQL, Redis and Celery."""
    with Redis() as redis, deployed(tmp_path_factory.mktemp("cluster"), postgres, redis) as running:
        yield running


@pytest.fixture(scope="session", params=["embedded", "cluster"])
def deployment(request):
    return request.getfixturevalue(request.param)

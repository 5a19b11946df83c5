import pytest

from tests.faults.scenes import sabotaged
from tests.harness.servers import Postgres, Redis


@pytest.fixture(scope="package")
def servers():
    """These tests' own, because they crash them."""
    with Postgres() as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture(scope="package")
def sabotaged_cluster(tmp_path_factory, servers):
    with sabotaged(tmp_path_factory.mktemp("cluster"), *servers) as running:
        yield running


@pytest.fixture(scope="package")
def sabotaged_embedded(tmp_path_factory):
    with sabotaged(tmp_path_factory.mktemp("embedded")) as running:
        yield running


@pytest.fixture(params=["embedded", "cluster"])
def service(request):
    """Each set-up, with whatever an earlier test killed started again."""
    return request.getfixturevalue(f"sabotaged_{request.param}").start()


@pytest.fixture
def client(service):
    return service.client()


@pytest.fixture(params=["embedded", "cluster"])
def own_servers(request):
    """Arguments for a deployment with settings of its own."""
    if request.param == "embedded":
        yield ()
    else:
        with Redis() as redis:
            yield request.getfixturevalue("postgres"), redis

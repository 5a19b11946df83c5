from itertools import count

import pytest

from tests.harness.deployments import deployed
from tests.harness.servers import Redis

_NUMBERS = count()


@pytest.fixture(scope="package", params=["embedded", "cluster"])
def service(request, tmp_path_factory):
    """Each set-up with two workers and the default settings, except that it drops a stalled client sooner."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "embedded":
        with deployed(folder, stall_seconds=2) as running:
            yield running
    else:
        postgres = request.getfixturevalue("postgres")
        with Redis() as redis, deployed(folder, postgres, redis, stall_seconds=2) as running:
            yield running


@pytest.fixture
def hog(service):
    return service.new_team(f"hog-{next(_NUMBERS)}")


@pytest.fixture
def neighbour(service):
    return service.new_team(f"neighbour-{next(_NUMBERS)}")

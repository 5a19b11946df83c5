import pytest
from hypothesis import HealthCheck, settings

from tests.prerequisites import public_data

pytest_plugins = ["tests.harness.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora."""
    return public_data()

import uuid

import pytest

from werdict_client import Client


@pytest.fixture
def key(embedded):
    """The admin's of a new team."""
    with Client(embedded.url, embedded.admin_key) as operator:
        team = operator.create_team(f"team-{uuid.uuid4().hex[:8]}")
        return operator.create_key("admin", team=team["name"])["key"]


@pytest.fixture
def client(embedded, key):
    with Client(embedded.url, key) as client:
        yield client

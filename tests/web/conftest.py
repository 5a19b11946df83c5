from itertools import count

import pytest

from tests.harness.backends import running_backend
from tests.service.callers import Service
from tests.web.browsers import Member, chromium

_NUMBERS = count()


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A tab that is not signed in. A script's fault, or a breach of the policy, fails the test."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert not faults


@pytest.fixture
def member(embedded, page):
    """An admin of a new team of a real `werdict serve`, signed in on `page`."""
    admin, team = embedded.client(), f"web-{next(_NUMBERS)}"
    admin.post("/v1/teams", json={"name": team}).raise_for_status()
    key = admin.post("/v1/keys", json={"team": team, "role": "admin"}).json()["key"]
    return Member(page, embedded.url, team, embedded.client(key)).sign_in(key)


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """The application in this process, for tests that need no browser."""
    with running_backend(tmp_path_factory.mktemp("web")) as backend:
        yield Service(backend)


@pytest.fixture
def team(service):
    return service.new_team()

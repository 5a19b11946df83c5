"""Generated requests, valid and not, against the OpenAPI document."""

import re

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.service.callers import Caller
from tests.service.test_access import ROUTES

EXAMPLES = 20
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def api(service):
    return schemathesis.openapi.from_wsgi("/openapi.json", service.app)


@pytest.fixture
def existing(service):
    """An operator's key, and values that name real things: random ones would only ever meet a 404."""
    team = service.new_team(operator=True)
    team.add_dataset()
    job = team.score_on("calls", system="a")
    team.call("POST", "/v1/suites", {"name": "calls", "datasets": ["calls"]}, 201)
    comparison = team.compare(job, job)
    names = {"team": team.name, "name": "calls", "dataset": "calls", "utterance_id": "u0"}
    jobs = dict.fromkeys(["job_id", "baseline", "candidate"], job["id"])
    return team.key, names | jobs | {
        "comparison_id": comparison["id"],
        "key_id": team.as_role("reader").key_id,
    }


@pytest.mark.parametrize("route", ROUTES)
def test_no_request_gives_a_fault_or_an_undescribed_reply(api, existing, route):
    method, path = route.split()
    key, real = existing
    cases = st.one_of([api[path][method].as_strategy(generation_mode=mode) for mode in GenerationMode])

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, st.integers(0, 3))
    def send(case, realism):
        for values in (case.path_parameters, case.body):
            if realism and isinstance(values, dict):
                values.update({name: real[name] for name in real.keys() & values.keys()})
        case.call_and_validate(headers={"Authorization": f"Bearer {key}"}, checks=CHECKS)

    send()


def test_the_document_is_valid_and_its_page_needs_no_other_host(service, api):
    api.validate()
    anyone = Caller(service)
    addresses = re.findall(r'(?:src|href)="([^"]+)"', anyone.send("GET", "/docs").text)
    assert addresses
    for address in addresses:
        assert address.startswith("/") and not address.startswith("//")
        with anyone.send("GET", address) as reply:
            assert reply.status_code == (303 if address == "/" else 200)

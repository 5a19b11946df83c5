"""The page at /docs: its forms work as they are filled in."""

import json

from playwright.sync_api import expect

from tests.web.browsers import upload
from werdict_service.api.examples import EXAMPLES


def test_the_forms_work_untouched_and_the_page_suits_a_dark_phone(member, page):
    job = member.score(
        reference="a", hypothesis="b", name="kept", system="asr", tags=["t"], metadata={"m": 1}
    )
    before = member.api.get(f"/v1/jobs/{job}").json()
    member.follow("API")
    member.press("Authorize")
    page.locator(".modal-ux input").fill(member.api.post("/v1/keys", json={}).json()["key"])
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".close-modal").click()

    def execute(operation, *files, job_id=None):
        block = page.locator(f".opblock[id$='-{operation}']")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        if job_id:
            block.get_by_placeholder("job_id").fill(job_id)
        if files:
            block.get_by_label("Request content type").select_option("multipart/form-data")
        for role in files:
            row = block.locator(f"tr[data-property-name={role}]")
            if not row.locator("[type=file]").count():
                row.get_by_role("button", name="Add").click()
            row.locator("[type=file]").set_input_files(upload("text.txt", "u1 a b\nu2 c d\n"))
        with page.expect_response("**/v1/**") as reply:
            block.get_by_role("button", name="Execute").click()
        block.locator(".opblock-summary-control").click()
        assert reply.value.ok, reply.value.text()
        return reply.value.json()

    made = execute("submit_job", "reference", "hypothesis")
    assert (made["utterances"], made["name"], made["tags"], made["visibility"]) == (2, None, [], "team")
    assert execute("create_dataset", "reference")["visibility"] == "team"
    assert execute("change_job", job_id=job) == before | {"visibility": "organization"}
    member.api.patch(f"/v1/jobs/{job}", json={"visibility": "team"}).raise_for_status()

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.locator("html")).to_have_class("dark-mode")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    member.follow("Back to werdict")
    expect(page.get_by_role("heading", name="Score a transcript")).to_be_visible()


def test_every_example_works(service):
    team = service.new_team(operator=True)
    job, done = team.score()["id"], set()
    dataset, suite = (f"/v1/{kind}/{team.name}/example" for kind in ("datasets", "suites"))
    operations = {
        operation["operationId"]: (method.upper(), path)
        for path, methods in team.get("/openapi.json")["paths"].items()
        for method, operation in methods.items()
        if "requestBody" in operation
    }
    for name, example in EXAMPLES.items():
        if name == "gate_suite":
            team.score(
                dataset="example", utterances=[{"id": "u1", "hypothesis": "a"}], system="THE NAME OF A SYSTEM"
            )
        method, path = operations[name]
        body = json.loads(json.dumps(example).replace("THE ID OF A JOB", job))
        reply = team.send(method, path.format(job_id=job, team=team.name, name="example"), body)
        assert reply.status_code < 300, (name, reply.text)
        done.add(name)
    assert done == set(operations)
    for path in (dataset, suite, f"/v1/jobs/{job}"):
        team.call("PATCH", path, {"visibility": "team"})

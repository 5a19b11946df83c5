"""Signing in, what a reader is offered, and a team's keys and activity."""

import re
from html import unescape

from playwright.sync_api import expect

from tests.harness.deployments import deployed
from tests.web.browsers import Member, Visitor


def test_a_reader_lands_on_the_history_and_is_offered_nothing_that_is_refused(service, team):
    reader = Visitor(service)
    assert reader.post("/sign-in", key=team.as_role("reader").key).location == "/history"
    assert reader.get("/sign-in", next="/team").location == "/team"
    reader.token = re.search(r'name="csrf_token" value="([^"]+)"', reader.get("/team").text)[1]
    team.add_dataset("unused")
    team.add_dataset()
    team.call("POST", "/v1/suites", {"name": "all", "datasets": ["calls"]}, 201)
    jobs = [team.score_on("calls", ("a b c d", heard), system=heard) for heard in ("e f g h", "e")]
    team.compare(*jobs)
    waiting, seen = [f"/history?team={team.name}", f"/datasets/{team.name}/unused"], set()
    while waiting:
        page = reader.get(path := waiting.pop())
        assert page.status_code in (200, 303), path
        main = page.text.partition("</nav>")[2] if page.mimetype == "text/html" else ""
        assert not re.search(r'href="/(\?[^"]*)?"|#rescore', main), path
        for action in set(re.findall(r'method="post" action="([^"]+)"', main)) - seen - {"/sign-out"}:
            assert reader.post(action).status_code != 403, (path, action)
        for link in map(unescape, re.findall(r'href="(/(?!static|docs)[^"#]+)', page.text)):
            if (kind := re.sub(r"=[^&]*|team-\d+", "", link)) not in seen and "export" not in link:
                seen.add(kind)
                waiting.append(link)
    assert len(seen) > 30


def test_the_activity_names_its_subjects_and_goes_on(member, page):
    member.api.post("/v1/keys", json={"name": "nightly build"}).raise_for_status()
    for number in range(10):
        member.score(reference="a", hypothesis="a", name=f"run {number}")
    page.set_viewport_size({"width": 360, "height": 800})
    member.follow("Team")
    expect(page.get_by_role("group", name="Activity").get_by_role("link", name="run 9")).to_be_visible()
    member.follow("All activity")
    expect(page.get_by_role("cell", name="nightly build")).to_be_visible()
    assert not re.search(r"[\da-f]{20}", page.locator("main").inner_text())


def test_an_operator_is_warned_of_the_last_key_and_sees_only_another_teams_keys(page, tmp_path):
    with deployed(tmp_path, workers=1) as server:
        page.goto(re.search(r"http://\S+/sign-in/\w+", server.api.output())[0])
        member = Member(page, server.url)
        member.open("/sign-in")
        member.follow("Team")
        page.get_by_text("Revoke…").click()
        expect(page.locator(".menu")).to_contain_text(re.compile("last operator's key.*--operator", re.S))
        page.keyboard.press("Escape")
        for name, words in (
            ("a/b", "Use up to 100 letters"),
            ("vendors", ""),
            ("Vendors", "a team 'vendors' already"),
        ):
            page.get_by_label("New team").fill(name)
            member.press("Create team")
            expect(page.get_by_role("alert") if words else page.locator("h1")).to_contain_text(words or name)
        member.follow("vendors")
        expect(page.locator("h2")).to_have_text(["Keys of vendors"])

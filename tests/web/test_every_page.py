"""What must hold on every page, when every text that a user can give is markup."""

from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "\"'></textarea></title><x-planted onclick=alert(1)>{{7*7}}&amp;<script>alert(1)</script>"
# Without a space or a comma, so that it stays one word and one tag.
WORD = MARKUP.replace(" ", "/")
# Those that show no page of their own.
NOT_PAGES = {"web.static", "web.follow_link", "web.export"} | {
    f"web.export_{name}" for name in ("comparison", "leaderboard", "trend", "suite")
}


@pytest.fixture
def paths(member):
    """An address of every page, with the status that it answers."""
    api, dataset = member.api, f"/datasets/{member.team}/calls"
    table = f"id\treference\tspeaker\t{WORD}\n" + "".join(
        f"x{WORD}{row}\tthe {WORD} said no to {'five ' * (250 if row else 1)}\ts{WORD}{row}\tv{WORD}{row}\n"
        for row in range(2)
    )
    fields = {"name": "calls", "description": MARKUP, "visibility": "organization"}
    api.post("/v1/datasets", data=fields, files={"reference": (f"{WORD}.tsv", table)}).raise_for_status()
    api.post("/v1/keys", json={"name": MARKUP}).raise_for_status()
    options = {"normalizer": "none", "keywords": [WORD], "vocabulary": ["the"], "concepts": {MARKUP: [WORD]}}
    first, second = (
        member.score(
            dataset="calls",
            utterances=[{"id": f"x{WORD}{row}", "hypothesis": heard} for row in range(2)],
            options=options | {"domain": "medical", "language": "en"},
            name=MARKUP,
            system=f"{MARKUP}{len(heard)}",
            tags=[WORD],
            metadata={MARKUP: [MARKUP], "cost_per_hour": 1, "rtfx": len(heard)},
            checkpoint=f"{MARKUP}{len(heard)}",
            visibility="organization",
        )
        for heard in (f"so the {WORD}! said to five", f"the {WORD} said no to five" + f" {WORD}" * 9)
    )
    sides = (
        f"m 1 {WORD}{one} 0 2 a {WORD}\nm 1 {WORD}{other} 3 4 {word} c d\n"
        for one, other, word in ("12b", "33x")
    )
    talk = member.score(
        reference=next(sides), hypothesis=next(sides), format="stm", options={"normalizer": "none"}
    )
    api.post(
        "/v1/suites", json={"name": "all", "datasets": ["calls"], "description": MARKUP}
    ).raise_for_status()
    pair = member.score(reference=WORD, hypothesis=f"a {WORD}s b", options={"normalizer": "none"})
    job, comparison = f"/jobs/{first}", f"/comparisons/{member.compare(first, second)}"
    short, long = (urlencode({"id": f"x{WORD}{row}"}) for row in range(2))
    suspect = api.get(f"/v1{dataset}/suspects?wait=60").json()["items"][0]
    review = {"id": suspect["id"], "place": suspect["place"], "reference": MARKUP, "note": MARKUP}
    api.post(f"/v1{dataset}/reviews", json=review).raise_for_status()
    corrections = [{"id": f"x{WORD}0", "reference": MARKUP, "note": MARKUP}]
    api.post(
        f"/v1{dataset}/corrections", json={"utterances": corrections, "description": MARKUP}
    ).raise_for_status()
    api.get(f"/v1{dataset}/leaderboard?wait=60").raise_for_status()
    yield {
        "/?example=2": 200,
        job: 200,
        f"/jobs/{pair}": 200,
        f"{job}/utterances?" + urlencode({"word": WORD, "by": WORD, "value": f"v{WORD}0"}): 200,
        f"{job}/utterances?" + urlencode({"by": MARKUP}): 422,
        f"{job}/utterance?{short}": 200,
        f"{job}/utterance?{long}": 200,
        f"{job}/utterance?" + urlencode({"id": MARKUP}): 404,
        f"{job}/errors": 200,
        f"{job}/slices?" + urlencode({"by": WORD}): 200,
        f"/jobs/{talk}/timeline": 200,
        f"{job}/timeline?" + urlencode({"recording": MARKUP}): 404,
        f"{job}/gate": 200,
        f"{job}/details": 200,
        "/history?" + urlencode({"tag": WORD, "team": member.team, "job": MARKUP}): 200,
        "/history?" + urlencode({"dataset": MARKUP}): 422,
        "/datasets": 200,
        "/suites": 200,
        **{f"/suites/{member.team}/all{tab}": 200 for tab in ("", "/score", "/gate", "/details")},
        dataset: 200,
        f"{dataset}/review?version=1": 200,
        f"{dataset}/changes": 200,
        f"/compare?job={first}&job={second}&job={member.score(reference='', hypothesis='')}": 200,
        comparison: 200,
        f"{comparison}/utterance?{long}": 200,
        **{f"{comparison}/changes?{urlencode(query)}": 200 for query in ({"of": "words"}, {"by": WORD})},
        "/team": 200,
        "/team/activity": 200,
    }
    api.patch(f"/v1{dataset}", json={"visibility": "team"}).raise_for_status()


def test_markup_stays_text_under_a_policy_without_inline_script(member, page, paths, service):
    routes = service.app.url_map.bind("localhost")
    pages = {
        rule.endpoint
        for rule in routes.map.iter_rules()
        if rule.endpoint.startswith("web.") and "GET" in rule.methods
    }
    assert {routes.match(path.partition("?")[0])[0] for path in paths} == pages - NOT_PAGES - {
        "web.sign_in_form"
    }

    for path, status in paths.items():
        reply = member.open(path)
        assert reply.status == status, path
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
        expect(page.locator("details[open] [hx-get]:not(:has(.aligned))")).to_have_count(0)
        assert page.locator("x-planted, script:not([src]), [onclick], [style]").count() == 0, path
        if path != "/?example=2":
            assert "&lt;x-planted" in reply.text(), path

    member.open("/")
    page.get_by_label("Reference", exact=True).fill(f"\n{MARKUP}")
    page.get_by_label("Hypothesis files").set_input_files(
        {"name": "<x-planted>.json", "mimeType": "application/json", "buffer": b"{"}
    )
    member.press("Score")
    expect(page.get_by_role("alert")).to_contain_text("<x-planted>.json")
    expect(page.get_by_label("Reference", exact=True)).to_have_value(f"\n{MARKUP}")
    assert page.locator("x-planted").count() == 0

    page.context.clear_cookies()
    assert "&lt;x-planted" in member.open("/sign-in?" + urlencode({"next": MARKUP})).text()
    assert page.locator("x-planted").count() == 0


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_serious_and_nothing_overflows(member, page, paths, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    axe, found = Axe(), []
    for path in [*paths, "/sign-in"]:
        if path == "/sign-in":
            page.context.clear_cookies()
        member.open(path)
        page.evaluate("document.querySelectorAll('.fold').forEach(fold => fold.open = true)")
        expect(page.locator("details[open] [hx-get]:not(:has(.aligned))")).to_have_count(0)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((path, "overflow"))
        found += [
            (
                path,
                violation["id"],
                violation["nodes"][0]["html"][:200],
                violation["nodes"][0]["failureSummary"],
            )
            for violation in axe.run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert not found, "\n".join(map(str, found))


def test_nothing_overflows_a_phone_in_a_wide_font(member, page, paths):
    page.set_viewport_size({"width": 360, "height": 800})
    # Wider than DejaVu Sans or Verdana, whichever fonts are installed.
    widen = """() => {
        const sheet = new CSSStyleSheet();
        sheet.replaceSync("* { font-family: monospace !important; letter-spacing: 0.1em !important; }");
        document.adoptedStyleSheets = [sheet];
        document.querySelectorAll(".fold").forEach(fold => fold.open = true);
    }"""
    sticking_out = """() => [...document.querySelectorAll("body *:not(.scroller *)")]
        .filter(element => element.getBoundingClientRect().right > 361)
        .slice(0, 3).map(element => element.outerHTML.slice(0, 120))"""
    found = {}
    for path in paths:
        member.open(path)
        page.evaluate(widen)
        expect(page.locator("details[open] [hx-get]:not(:has(.aligned))")).to_have_count(0)
        if page.evaluate("document.documentElement.scrollWidth") > 360:
            found[path] = page.evaluate(sticking_out)
    assert not found, "\n".join(map(str, found.items()))

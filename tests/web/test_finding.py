"""Everything that a page counts can be reached from it, and no list ends without saying so."""

import re

from playwright.sync_api import expect

from tests.web.browsers import Visitor

# The reference's characters in a one-line alignment, in the order in which they stand.
FROM_THE_LEFT = """line => {
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
    while (texts.nextNode()) {
        const text = texts.currentNode;
        if (text.parentElement.matches(".slip > :not(:first-child)")) continue;
        for (let place = 0; place < text.length; place++) {
            range.setStart(text, place);
            range.setEnd(text, place + 1);
            found.push([range.getBoundingClientRect().left, text.data[place]]);
        }
    }
    return found.sort((a, b) => a[0] - b[0]).map(([, letter]) => letter).join("").replace(/\\s/g, "");
}"""
MIXED_DIRECTIONS = (
    ("ولد عام 1984 هنا", "ولد عام 1974 هنا", "character", "انه1984ماعدلو"),
    ("ذهب الولد الى New York امس", "ذهب الولد الى New Work امس", "word", "سماnewyorkىلادلولابهذ"),
    ("ذهب الولد الى New York امس", "ذهب الولد الى New جدا York امس", "word", "سماnew+yorkىلادلولابهذ"),
    ("ذهب ولد and then he came home", "ذهب بنت and then he came home", "word", "دلوبهذandthenhecamehome"),
)


def test_errors_keep_their_place_in_text_of_both_directions(member, page):
    for reference, hypothesis, unit, expected in MIXED_DIRECTIONS:
        options = {"unit": unit, "normalizer": "standard"}
        member.open(f"/jobs/{member.score(reference=reference, hypothesis=hypothesis, options=options)}")
        assert page.locator(".aligned").evaluate(FROM_THE_LEFT) == expected
    expect(page.locator(".slip")).to_have_attribute(
        "title", "\u2066substitution: \u2068ولد\u2069 → \u2068بنت\u2069\u2069"
    )


def test_mandarin_is_filtered_and_named_by_character(member, page):
    said = ["这是金属材料", "属于金色的", "金属很硬"]
    rows = [{"reference": text, "hypothesis": text.replace("属材", "鼠材")} for text in said]
    job = f"/jobs/{member.score(utterances=rows, options={'language': 'Mandarin', 'keywords': ['金属']})}"
    member.open(job)
    expect(page.locator(".formula")).to_contain_text("CER =")
    member.follow("金属")
    expect(page.locator(".utterances .id")).to_have_text(["1", "3"])
    member.open(f"{job}/utterances")
    page.get_by_label("Word or phrase").fill("金属")
    member.press("Filter")
    expect(page.locator(".utterances .id")).to_have_text(["1", "3"])


def test_a_link_from_errors_shows_its_errors_in_a_long_call(member, page):
    said = [f"w{chr(97 + place % 26)}{chr(97 + place // 26 % 26)}" for place in range(21_000)]
    heard = list(said)
    said[5_000:5_002], heard[5_000:5_002] = ["mister", "holmes"], ["mister", "homes"]
    said[700] = said[20_500] = "never"
    heard[9_000] += " bla" * 9
    options = {"normalizer": "standard", "keywords": ["Mister Holmes"]}
    job = f"/jobs/{member.score(reference=' '.join(said), hypothesis=' '.join(heard), options=options)}"
    for link, errors in (
        ("mister holmes", ["holmes"]),
        ("1 in 1 utterance", ["+"] * 9),
        ("Negations", ["never"] * 2),
    ):
        member.open(f"{job}/errors")
        member.follow(link)
        expect(page.locator(".sought > :first-child")).to_have_text(errors)
    member.follow("Read all 21,009 steps")
    expect(page.locator("output")).to_have_text("Match 1 of 2")
    page.keyboard.press("n")
    expect(page.locator("output")).to_have_text("Match 2 of 2")

    member.follow("Go through every error instead")
    page.keyboard.press("n")
    expect(page.locator("output")).to_have_text("Error 1 of 12")
    page.locator(".strip a:has(.insertion)").click()
    expect(page.locator("output")).to_have_text("Error 3 of 12")


def test_every_keyword_is_listed_even_without_errors(member, page):
    words = [f"key{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    job = member.score(
        reference=" ".join(words), hypothesis=" ".join(words), options={"keywords": [*words, "absent"]}
    )
    member.open(f"/jobs/{job}/errors")
    expect(page.get_by_text("These are the first 20.")).to_be_visible()
    member.follow("Show more")
    rows = page.get_by_role("group", name="Keywords").locator("tbody tr")
    expect(rows).to_have_count(27)
    expect(rows.last).to_contain_text("absent Occurs nowhere")


def test_a_comparison_leads_to_every_change_and_tells_two_runs_apart(member, page):
    def run(wrong):
        rows = [
            {"reference": chr(0x4E00 + row), "hypothesis": wrong or chr(0x4E00 + row), "speaker": f"s{row}"}
            for row in range(60)
        ]
        return member.score(
            utterances=rows, system="asr", options={"unit": "character", "normalizer": "standard"}
        )

    old, new = run(""), run("x")
    address = f"/comparisons/{member.compare(old, new)}"
    member.open(address)
    expect(page.locator("h1")).to_have_text(
        re.compile(f"asr, .*{new[:8]} against asr, .*{old[:8]}|asr, .*\\d against")
    )
    expect(page.locator(".heading")).to_contain_text("Rules: by character, standard")
    for link, entries in (
        ("All 60 utterances that got worse", "details.fold"),
        ("All 60 characters that worsened", "tbody tr"),
        ("All 60 slices by speaker", "tbody tr:not(.axis)"),
    ):
        member.open(address)
        member.follow(link)
        expect(page.locator(entries)).to_have_count(50)
        member.follow("Next page")
        expect(page.locator(entries)).to_have_count(10)


def test_a_tie_on_the_leaderboard_is_explained_where_the_pair_differs(member, page):
    rows = [{"id": f"u{row}", "reference": "a b c d"} for row in range(40)]
    member.api.post("/v1/datasets", json={"name": "calls", "utterances": rows}).raise_for_status()
    for number in range(8):
        heard = [
            {"id": f"u{row}", "hypothesis": "a b c" if number and row < 6 else "a b c d"} for row in range(40)
        ]
        member.score(dataset="calls", utterances=heard, system=f"s{number}")
    member.open(f"/datasets/{member.team}/calls")
    expect(page.get_by_text("Not drawn: 2 more systems")).to_be_visible()
    page.locator("td:has(.badge:text-is('Tied')) a").first.click()
    expect(page.locator(".summary .badge")).to_have_text("Worse")
    expect(page.get_by_text("against 7 others")).to_contain_text("Holm's correction")


def test_the_history_finds_what_it_shows_and_keeps_ticks(member, page):
    member.api.post("/v1/datasets", json={"name": "Calls", "reference": "a b"}).raise_for_status()
    first = member.score(dataset="Calls", hypothesis="a", system="Whisper-Large", tags=["Nightly"])
    for _ in range(50):
        member.api.post("/v1/jobs", json={"dataset": "Calls", "hypothesis": "a b"}).raise_for_status()
    last = member.score(dataset="Calls", hypothesis="b b")
    titles = page.locator(".ticked a")
    for query in ("name=whisper", "system=whisper-large&tag=NIGHTLY&dataset=calls"):
        member.open(f"/history?{query}&team={member.team}")
        expect(titles).to_have_text(["Whisper-Large"])
    member.open(f"/history?name=Job+{last[:8]}")
    expect(titles).to_have_text([f"Job {last[:8]}"])
    expect(page.locator("#systems [value=Whisper-Large], #tags [value=Nightly]")).to_have_count(2)

    member.open(f"/history?team={member.team}")
    expect(page.get_by_text(" of the 52 jobs")).to_be_visible()
    page.get_by_label(f"Compare Job {last[:8]}").check()
    member.follow("Next page")
    page.get_by_label("Compare Whisper-Large").check()
    member.press("Compare")
    expect(page.locator("h1")).to_have_text(f"Job {last[:8]} against Whisper-Large")
    assert member.api.get("/v1/comparisons").json()["items"][0]["baseline"] == first


def test_the_gate_offers_every_baseline_and_forgets_a_stale_verdict(member, page):
    said = " ".join("a" * 98)
    member.api.post("/v1/datasets", json={"name": "calls", "reference": said}).raise_for_status()
    member.score(
        reference=said, hypothesis=said, system="old", name="by hand", options={"normalizer": "none"}
    )
    member.open(f"/jobs/{member.score(dataset='calls', hypothesis='a ' * 95)}/gate")
    expect(page.locator("#baseline option")).to_have_text(["None", re.compile("^old, by hand: 0.00%, none")])
    limit = page.get_by_label("Highest error rate")
    limit.fill("4%")
    member.press("Judge")
    expect(page.get_by_role("heading", name="It passes")).to_be_visible()
    limit.fill("3.06%")
    expect(page.get_by_role("heading", name="It passes")).to_have_count(0)
    member.press("Judge")
    expect(page.locator("p:has(.bad)")).to_contain_text("is 3.061%, above the limit of 3.060%")
    member.follow("Details")
    page.go_back()
    expect(limit).to_have_value("3.06%")


def test_a_deletion_is_confirmed_and_leaves_no_dead_link(member, page):
    jobs = [
        member.score(reference="a b c", hypothesis=text, system=f"s{len(text)}")
        for text in ("a", "a b", "a b c")
    ]
    copy = member.api.post(
        f"/v1/jobs/{jobs[0]}/rescore?wait=60", json={"options": {"keep_case": True}}
    ).json()["id"]
    member.open(f"/jobs/{jobs[0]}/details")
    page.get_by_text("Delete…").click()
    expect(page.get_by_text("hold copies of its text, and remain")).to_be_visible()
    member.press("Yes, delete")
    expect(page.get_by_role("status")).to_have_text("The job has been deleted.")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("Scored again.*keep case", re.S))
    for path in (f"/jobs/{copy}/details", "/team", "/compare?job=" + "&job=".join([*jobs, copy])):
        member.open(path)
        expect(page.locator(f"a[href*='/jobs/{jobs[0]}']")).to_have_count(0)
    expect(page.get_by_text("1 job of this lineup has been deleted")).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.get_by_text("Baseline scored again")).to_be_visible()
    assert page.locator(".scroller").evaluate("table => table.scrollWidth <= table.clientWidth")
    page.emulate_media(media="print")
    expect(page.locator("nav:visible, button:visible, .button:visible")).to_have_count(0)


def test_a_dataset_that_has_turned_private_is_not_linked(service, team):
    other, path = service.new_team(), f"/datasets/{team.name}/calls"
    team.add_dataset(visibility="organization")
    job, visitor = other.score_on(f"{team.name}/calls"), Visitor(service, other.key)
    for visibility, is_linked in (("organization", True), ("team", False)):
        team.call("PATCH", f"/v1{path}", {"visibility": visibility})
        assert [path in visitor.get(each).text for each in ("/history", f"/jobs/{job['id']}")] == [
            is_linked
        ] * 2


def test_an_export_is_named_by_its_job(member, page):
    job = member.score(reference="a", hypothesis="b", name='夜间 "run"/../1', system="whisper-v3.1")
    member.open(f"/jobs/{job}")
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Utterances (CSV)").click()
    assert download.value.suggested_filename == f"夜间-run-1-whisper-v3.1-{job}.csv"

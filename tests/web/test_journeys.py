"""What people come to do, in a real browser against a real server."""

import csv
import re
import threading

from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.harness.backends import running_backend
from tests.service.callers import Service
from tests.web.browsers import Member, upload

REF = "u1 the cat sat on the mat\nu2 a dog barked\nu3 good night\n"
HYP = "u1 the cat sat on a mat\nu2 a dog barked\nu3 good\n"
STANDARD = {"normalizer": "standard"}


def rows(page):
    return page.locator("tbody tr:not(.axis)")


def test_the_printed_link_signs_in_once(embedded, page):
    link = re.search(r"http://\S+/sign-in/\w+", embedded.api.output())[0]
    page.goto(link)
    expect(page.get_by_role("heading", name="Score a transcript")).to_be_visible()
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")


def test_a_mistyped_address_is_a_page(embedded, page):
    assert page.goto(f"{embedded.url}/histroy").status == 404
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


def test_scoring_pasted_text(member, page):
    page.get_by_label("Reference", exact=True).fill("The cat sat\non the mat, I think.")
    page.get_by_label("Hypothesis", exact=True).fill("well the cat sat on a mat I")
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("37.50%")
    expect(page.locator(".formula")).to_contain_text("1 + 1 + 1 over 8")
    expect(page.get_by_text("Verified")).to_be_visible()
    expect(page.get_by_label("Warnings")).to_contain_text("too small")
    slips = page.locator(".slip").evaluate_all(
        "slips => slips.map(slip => [getComputedStyle(slip.lastChild, '::before').content, slip.title])"
    )
    assert slips == [
        ['"I"', "insertion: well"],
        ['"S"', "substitution: the → a"],
        ['"D"', "deletion: think."],
    ]


def test_the_example_with_two_systems_leads_to_their_comparison(member, page):
    member.follow("Example with two systems")
    expect(page.locator("summary", has_text="More metrics")).to_contain_text("1 set")
    member.press("Score")
    expect(page.get_by_role("heading", level=1)).to_have_text("model-b against model-a")
    expect(page.locator("#verdict")).to_contain_text("the error rate fell")
    expect(
        page.get_by_role("img", name="A substitution: router → rooter; B hit: router → router")
    ).to_be_visible()


def test_uploading_a_corpus_clicking_through_and_exporting(member, page):
    page.get_by_label("Reference files").set_input_files(upload("ref.txt", REF))
    dropped = page.evaluate_handle(
        "text => { const all = new DataTransfer(); all.items.add(new File([text], 'h.txt')); return all }",
        HYP,
    )
    page.get_by_label("Hypothesis", exact=True).dispatch_event("drop", {"dataTransfer": dropped})
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("18.18%")
    member.follow("the → a")
    expect(page.locator(".utterances .id")).to_have_text(["u1"])
    member.follow("Slices")
    member.follow("1-5")
    expect(page.locator(".utterances .id")).to_have_text(["u2", "u3"])
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Utterances (CSV)").click()
    table = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["errors"]) for row in table] == [("u1", "1"), ("u2", "0"), ("u3", "1")]


def test_a_refusal_stands_beside_its_field_and_keeps_text_and_files(member, page):
    page.get_by_label("Reference files").set_input_files(upload("ref.txt", REF))
    page.get_by_label("Hypothesis", exact=True).fill(HYP)
    expect(page.get_by_label("Language")).to_have_attribute("list", "languages")
    page.get_by_label("Language").fill("not a tag")
    member.press("Score")
    expect(page.locator("#language + .refusal")).to_be_visible()
    expect(page.get_by_label("Language")).to_be_focused()
    expect(page.get_by_label("Hypothesis", exact=True)).to_have_value(HYP)
    page.get_by_label("Language").fill("en")
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("18.18%")


def test_a_dataset_gets_a_leaderboard_from_several_hypotheses(member, page):
    member.follow("Datasets")
    page.get_by_label("Name", exact=True).fill("pets")
    page.get_by_label("References").set_input_files(upload("ref.txt", REF))
    member.press("Add dataset")
    expect(page.get_by_text("No system has been scored")).to_be_visible()
    board = page.url
    member.follow("Score a system")
    page.get_by_label("Hypothesis files").set_input_files(upload("old.txt", HYP))
    for number, (name, text) in enumerate([("new.txt", REF), ("odd.txt", HYP.replace("dog", "fog"))], 2):
        member.press("Add a hypothesis to compare")
        page.get_by_label(f"Hypothesis {number} files").set_input_files(upload(name, text))
    member.press("Score")
    expect(rows(page)).to_contain_text(["Baseline", "−18.18 points", "+9.09 points"])
    page.goto(board)
    expect(rows(page.get_by_role("group", name="Leaderboard"))).to_contain_text(
        ["new.txt", "old.txt", "odd.txt"]
    )


def test_filtering_the_history_and_comparing_two_jobs(member, page):
    def corpus(heard):
        return [
            {"id": f"u{row}", "reference": "one two three four", "hypothesis": heard} for row in range(30)
        ]

    for system, heard in (("small", "one too three for"), ("large", "one two three for")):
        member.score(system=system, tags=["nightly"], utterances=corpus(heard))
    unrelated = member.score(system="other", reference="a", hypothesis="b")
    member.follow("History")
    page.get_by_label("Team").fill(member.team)
    member.press("Filter")
    expect(rows(page)).to_have_count(3)
    page.get_by_label("Compare other").check()
    page.get_by_label("Compare small").check()
    member.press("Compare")
    expect(page.get_by_role("alert")).to_contain_text("different references")

    for system in ("other", "small"):
        page.get_by_label(f"Compare {system}").uncheck()
    page.get_by_label("Tags").fill("nightly")
    member.press("Filter")
    page.wait_for_url(f"{member.url}/history?team={member.team}&tag=nightly")
    page.reload()
    expect(rows(page)).to_contain_text(["large", "small"])
    assert unrelated not in page.content()
    expect(page.locator(".trend .legend > span")).to_have_text(["large 25.00%", "small 50.00%"])
    for system in ("small", "large"):
        page.get_by_label(f"Compare {system}").check()
    member.press("Compare")
    expect(page.locator("#verdict")).to_contain_text("fell from 50.00% to 25.00%")
    expect(page.get_by_role("img", name="A substitution: two → too; B hit: two → two")).to_have_count(1)
    page.get_by_text("u1", exact=True).click()
    expect(page.get_by_role("img", name="A substitution: two → too; B hit: two → two")).to_have_count(2)
    member.press("Swap the two")
    expect(page.locator("#verdict")).to_contain_text("rose from 25.00% to 50.00%")


def test_a_new_key_works_until_it_is_revoked(member, page, browser):
    member.follow("Team")
    page.get_by_label("New key for").fill("a colleague")
    member.press("Create key")
    with browser.new_context() as context:
        colleague = Member(context.new_page(), member.url).sign_in(page.locator("#new-key").inner_text())
        key = page.get_by_role("listitem").filter(has_text="a colleague")
        key.get_by_text("Revoke…").click()
        key.get_by_role("button", name="Yes, revoke").click()
        expect(key).to_contain_text("Revoked")
        colleague.follow("History")
        expect(colleague.page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_progress_gives_way_to_the_result(tmp_path, page):
    with running_backend(tmp_path, scoring=False) as backend:
        service = Service(backend)
        server = make_server("127.0.0.1", 0, service.app, threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            member = Member(page, f"http://127.0.0.1:{server.port}").sign_in(service.new_team().key)
            member.follow("Load an example")
            member.press("Score")
            expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
            page.wait_for_event("response", lambda reply: "hx-request" in reply.request.headers)
            backend.dispatcher.run_pending()
            expect(page.locator("#rate")).to_be_visible()
        finally:
            server.shutdown()


def test_keys_and_the_strip_move_through_a_long_call(member, page):
    said = [f"w{place}" for place in range(25_000)]
    heard = ["wrong" if place in (150, 9_000, 24_000) else word for place, word in enumerate(said)]
    job = member.score(reference=" ".join(said), hypothesis=" ".join(heard))

    def at(place):
        error = page.get_by_role("img", name=f"substitution: w{place} → wrong")
        expect(error).to_be_in_viewport()
        return error

    member.open(f"/jobs/{job}")
    for key, place in (("n", 150), ("n", 9_000), ("n", 24_000), ("p", 9_000), ("p", 150)):
        page.keyboard.press(key)
        expect(at(place)).to_be_focused()
    page.locator(".strip a:has(.substitution)").nth(1).click()
    at(9_000)

    member.open(f"/jobs/{job}/utterances?word=w24000&error=substitution")
    expect(page.locator(".sought")).to_have_attribute("title", "substitution: w24000 → wrong")
    member.follow("Read all 25,000 steps")
    at(24_000)


def test_arabic_runs_from_the_right_and_chinese_has_no_spaces(member, page):
    job = member.score(reference="BBC ذهب الولد الى المدرسة", hypothesis="BBC راح الولد الى البيت")
    member.open(f"/jobs/{job}")
    first, second = (slip.bounding_box() for slip in page.locator(".slip").all())
    assert first["x"] > second["x"] and first["y"] == second["y"]

    job = member.score(reference="今天天气很好。", hypothesis="今天天器很好", options={"language": "zh"})
    member.open(f"/jobs/{job}")
    assert page.locator(".aligned[lang=zh]").text_content() == "今天天气器很好"


def test_a_gate_is_tried_on_a_job(member, page):
    old = member.score(reference="a b c d", hypothesis="a b c d", system="old")
    member.score(reference="other words", hypothesis="a", system="elsewhere")
    member.open(f"/jobs/{member.score(reference='a b c d', hypothesis='a b c')}/gate")
    expect(page.get_by_label("Baseline", exact=True).locator("option")).to_have_text(
        ["None", re.compile("^old: 0.00%")]
    )
    page.get_by_label("Highest error rate").fill("30")
    member.press("Judge")
    expect(page.locator("#max_error_rate + .refusal")).to_be_visible()
    page.get_by_label("Highest error rate").fill("30%")
    member.press("Judge")
    expect(page.get_by_role("heading", name="It passes")).to_be_visible()
    page.get_by_label("Baseline", exact=True).select_option(old)
    page.get_by_label("Highest rise").fill("50%")
    page.get_by_label("Not significantly worse").check()
    member.press("Judge")
    expect(page.get_by_role("heading", name="It fails")).to_be_visible()
    expect(page.locator(".badge.good, .badge.bad")).to_have_text(["Fail", "Pass", "Pass"])


def test_a_missed_name_leads_to_where_it_was_misheard(member, page):
    rows = [{"reference": "ask Monro now", "hypothesis": f"ask {heard} now"} for heard in ("monro", "monroe")]
    member.open(f"/jobs/{member.score(utterances=rows)}/errors")
    names = page.get_by_role("group", name="Most missed names")
    expect(names.locator("td")).to_have_text(["monro", "2", "1", "0", "0", "50.00%", "monroe ×1"])
    names.get_by_role("link", name="monroe").click()
    expect(page.locator(".utterances .id")).to_have_text(["2"])


def test_rankings_carry_their_jobs_warnings(member, page):
    member.api.post("/v1/datasets", json={"name": "sums", "reference": "pay 15 now"}).raise_for_status()
    jobs = [
        member.score(dataset="sums", hypothesis=f"pay {system} now", system=system, options=STANDARD)
        for system in ("15", "fifteen", "50")
    ]
    for path in (f"/datasets/{member.team}/sums", "/compare?job=" + "&job=".join(jobs)):
        member.open(path)
        expect(page.get_by_label("Warnings").locator("li")).to_contain_text(
            ["too small", "fifteen: In 1 place"]
        )


def test_the_keys_send_a_form_of_files(member, page):
    page.get_by_label("Reference files").set_input_files(upload("ref.txt", REF))
    page.get_by_label("Hypothesis files").set_input_files(upload("hyp.txt", HYP))
    page.locator("h1").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#rate")).to_have_text("18.18%")


def test_a_lineup_is_scored_again_under_other_rules(member, page):
    jobs = [
        member.score(reference="pay 15 now", hypothesis=f"pay {sum} now", options=STANDARD)
        for sum in ("15", "fifteen", "50")
    ]
    member.open("/compare?job=" + "&job=".join(jobs))
    expect(rows(page).locator("b")).to_have_text(["0.00%", "33.33%", "33.33%"])
    page.get_by_text("Score them again").click()
    page.get_by_label("Normalizer").select_option("english")
    member.press("Score again")
    expect(rows(page).locator("b")).to_have_text(["0.00%", "0.00%", "33.33%"])

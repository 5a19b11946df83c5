"""The timeline of a conversation."""

from playwright.sync_api import expect

from tests.conversations.scenes import seglst

SAID = [("Ann", 0, 4, "how are you today"), ("Bo", 5, 7, "fine thanks and you"), ("Ann", 70, 72, "very well")]
HEARD = [("x", 0, 6, "how are who today fine"), ("y", 6, 7, "thanks and you"), ("x", 70, 72, "well then")]


def score(member, reference, hypothesis, **more):
    return member.score(reference=seglst(*reference), hypothesis=seglst(*hypothesis), format="json", **more)


def test_the_lanes_show_errors_and_wrong_speakers_and_lead_to_the_alignment(member, page):
    member.open(
        f"/jobs/{score(member, [SAID, SAID[:1]], [HEARD, HEARD[:1]], options={'extra_metrics': ['cpwer']})}"
    )
    expect(page.get_by_text("comes from the words")).to_be_visible()
    member.follow("Timeline")
    expect(page.locator("th[colspan]")).to_have_text(["Ann as x", "Bo as y"])
    expect(page.locator("tbody th")).to_have_text(["0:00", "1:10"])
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(
        ["how are you today", "how are who today fine", "fine thanks and you", "thanks and you"]
    )
    expect(page.locator("td .misattributed")).to_have_text(["fine", "fine"])
    expect(page.get_by_title("said by Bo")).to_have_text("fine")
    expect(page.locator("td :is(.substitution, .deletion, .insertion)")).to_have_text(
        ["you", "who", "very", "then"]
    )
    page.get_by_label("Recording", exact=True).select_option("r1")
    member.press("Show")
    expect(page.locator("th[colspan]")).to_have_text(["Ann as x"])
    member.follow("how are you today")
    expect(page.get_by_role("heading", name="Utterance r1")).to_be_visible()


def test_a_long_recording_has_pages_and_the_strip_reaches_the_last(member, page):
    turns = [
        (f"s{number % 2}", 5 * number, 5 * number + 4, f"turn {number} of ours") for number in range(500)
    ]
    member.open(f"/jobs/{score(member, [turns], [turns])}/timeline")
    expect(page.get_by_text("Part 1 of 2")).to_be_visible()
    page.locator(".overview a").last.click()
    expect(page.locator("tr:target")).to_contain_text("turn 499")
    page.locator("tr:target a").last.click()
    expect(page.locator(".block:target")).to_contain_text("turn 499")


def test_plain_text_follows_the_references_speakers_and_a_plain_job_has_no_tab(member, page):
    job = member.score(
        reference=seglst(SAID[:2]), reference_format="json", hypothesis="how are you today thanks"
    )
    member.open(f"/jobs/{job}/timeline")
    expect(page.locator("td")).to_have_text(["how are you today", "how are you today", SAID[1][3], "thanks"])
    expect(page.locator("td .misattributed")).to_have_count(0)
    member.open(f"/jobs/{member.score(reference='a', hypothesis='b')}")
    expect(page.get_by_role("link", name="Timeline")).to_have_count(0)

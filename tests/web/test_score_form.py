"""The forms keep what was typed, read it as it was meant, and explain a refusal in their own words."""

import re

from playwright.sync_api import expect

from tests.prerequisites import ROOT
from tests.web.browsers import upload
from werdict_service.web.messages import LABELS

REF = "u1 the cat sat on the mat\nu2 a dog barked\n"
HYP = "u1 the cat sat on a mat\nu2 a dog barked\n"
SRT = "1\n00:00:01,000 --> 00:00:02,000\nthe cat sat\n\n2\n00:00:03,000 --> 00:00:04,000\non the mat\n"


def fill(page, **values):
    for label, text in values.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(text)


def test_a_file_that_was_mended_on_disk_is_chosen_again(member, page, tmp_path):
    reference = tmp_path / "ref.txt"
    reference.write_text(REF.replace("u2", "u1"))
    page.get_by_label("Reference files").set_input_files(reference)
    fill(page, Hypothesis=HYP)
    member.press("Score")
    expect(page.locator("#refusal-reference")).to_contain_text("u1")
    reference.write_text(REF + "u3 and more\n")
    member.press("Score")
    expect(page.locator("#alerts")).to_contain_text("ref.txt has changed or moved since you chose it")
    page.get_by_label("Reference files").set_input_files(reference)
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("27.27%")


def test_pasted_files_are_read_by_their_content(member, page):
    texts = {side: (ROOT / "examples" / f"{side}.txt").read_text() for side in ("reference", "hypothesis")}
    files = {side: (f"{side}.txt", text) for side, text in texts.items()}
    rate = member.api.post("/v1/jobs?wait=60", files=files).json()["result"]["metrics"]["error_rate"]
    for reference, hypothesis, shown, reading in (
        (*texts.values(), f"{rate:.2%}", "The pasted reference was read as “Kaldi text"),
        (SRT, "the cat\nsat on\na mat", "16.67%", "The pasted reference was read as “SRT subtitles”"),
        ("the cat\nsat on the mat", "the cat sat on\na mat", "16.67%", "read as one utterance"),
    ):
        member.open("/")
        fill(page, Reference=reference, Hypothesis=hypothesis)
        member.press("Score")
        expect(page.locator("#rate")).to_have_text(shown)
        expect(page.locator("#reading")).to_contain_text(reading)


def test_back_brings_the_same_form_also_after_a_refusal(member, page, tmp_path):
    (reference := tmp_path / "ref.txt").write_text(REF)
    page.get_by_label("Reference files").set_input_files(reference)
    fill(page, Hypothesis=HYP, Language="Klingonish")
    page.get_by_label("Keep case").check()
    member.press("Score")
    expect(page.locator("#refusal-language")).to_contain_text("Write it like English")
    fill(page, Language="German")
    for _ in range(2):
        member.press("Score")
        expect(page.get_by_title("The rules")).to_have_text("spoken, German, keep case")
        expect(page.locator("#rate")).to_have_text("11.11%")
        page.evaluate("history.back()")
        expect(page.get_by_label("Language")).to_have_value("German")
        expect(page.get_by_label("Hypothesis", exact=True)).to_have_value(HYP)
        # The file is there, or else the page asks for it.
        expect(page.get_by_text("ref.txt")).to_be_visible()
        page.get_by_label("Reference files").set_input_files(reference)


def test_text_outlasts_files_chosen_over_it_and_the_session(member, page):
    fill(page, Reference="a b c d", Hypothesis="a b c")
    page.get_by_label("Reference files").set_input_files(upload("broken.json", "{"))
    expect(page.locator(".stand-in").first).to_contain_text("It comes back if you remove the files")
    member.press("Score")
    expect(page.locator("#refusal-reference")).to_be_visible()
    member.press("Remove files")
    expect(page.get_by_label("Reference", exact=True)).to_have_value("a b c d")

    page.context.clear_cookies(name="werdict_session")
    member.press("Score")
    expect(page.locator("#alerts")).to_contain_text("Your session has ended")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in in a new tab").click()
    opened.value.get_by_label("API key").fill(member.api.post("/v1/keys", json={}).json()["key"])
    opened.value.get_by_role("button", name="Sign in").click()
    expect(opened.value.get_by_role("button", name="Sign out")).to_be_visible()
    opened.value.close()
    member.press("Score")
    expect(page.locator("#alerts")).to_contain_text("You have signed in again")
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("25.00%")


def test_an_empty_side_is_asked_about(member, page):
    fill(page, Reference="a b", Hypothesis=" \n")
    member.press("Score")
    expect(page.locator("#refusal-hypothesis")).to_contain_text("The hypothesis is empty. Is that meant?")
    page.get_by_label("The recognizer wrote nothing").check()
    member.press("Score")
    expect(page.locator("#rate")).to_have_text("100.00%")


def test_forms_show_the_lists_that_will_apply(member, page):
    options = {"normalizer": "standard", "replacements": {"cat": "dog"}, "keywords": {"Smith, J": 2}}
    member.open(f"/jobs/{member.score(reference='a cat', hypothesis='a dog', options=options)}/details")
    expect(page.get_by_label("Keywords")).to_have_value('"Smith, J" = 2')
    page.get_by_text("More rules").click()
    expect(page.get_by_label("Replacements")).to_have_value("cat = dog")
    fill(page, Replacements="")
    member.press("Score again")
    expect(page.locator("#rate")).to_have_text("50.00%")

    member.api.post("/v1/datasets", json={"name": "pets", "reference": "a cat", "options": options})
    member.open("/")
    page.get_by_label("Stored dataset").select_option(f"{member.team}/pets@1")
    expect(page.get_by_label("Replacements")).to_have_value("cat = dog")
    page.get_by_label("Normalizer").select_option("spoken")
    fill(page, Hypothesis="a\ndog")
    member.press("Score")
    expect(page.get_by_title("The rules")).to_contain_text(re.compile("^spoken.*replacements"))
    expect(page.locator("#rate")).to_have_text("0.00%")


def test_messages_name_controls_as_the_page_does(member, page):
    def refused(button, words):
        member.press(button)
        expect(page.get_by_role("alert")).to_contain_text(words)
        assert not re.search(r"[`^$]|[a-z]_[a-z]|Input should|tuple", page.get_by_role("alert").inner_text())

    labels = set(page.locator("main label").evaluate_all("all => all.map(l => l.textContent.trim())"))
    fill(page, Reference="1 one\n2 two", Hypothesis="1 one\n2 too")
    refused("Score", "Set Format to “Kaldi text: id, then words”")
    expect(page.get_by_label("Format", exact=True)).to_be_visible()
    page.get_by_text("More metrics").click()
    fill(page, Keywords="a = 0")
    refused("Score", "A weight is above 0")

    member.follow("Datasets")
    page.get_by_label("References").set_input_files(upload("ref.txt", REF))
    fill(page, Name="a/b")
    refused("Add dataset", "Use up to 100 letters and digits")

    job = f"/jobs/{member.score(reference='a b', hypothesis='a c')}"
    member.open(f"{job}/utterances?replaced_by=c")
    expect(page.get_by_role("alert")).to_contain_text("Written as needs Word or phrase")
    member.open(f"{job}/gate")
    labels |= set(page.locator("main label").evaluate_all("all => all.map(l => l.textContent.trim())"))
    refused("Judge", "Give a limit such as Highest error rate")
    fill(page, Highest_error_rate="12")
    refused("Judge", "For 12 percent, write 12%")
    elsewhere = {"Word or phrase", "Written as", "Slice", "Extra metrics"}
    assert not [
        name for name in set(LABELS.values()) - elsewhere if not any(text.startswith(name) for text in labels)
    ]

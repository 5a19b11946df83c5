from playwright.sync_api import expect

TEXT = "We met Ana Ruiz, in Lima."
SPANS = [{"class": "PERSON", "start": 7, "end": 15}]


def test_a_class_of_entity_leads_to_its_utterances_and_can_be_gated(member, page):
    utterances = [
        {"id": name, "reference": TEXT, "hypothesis": TEXT.replace(*change), "entities": SPANS}
        for name, change in {"in-name": ("Ruiz,", "Reece"), "elsewhere": ("met", "let")}.items()
    ]
    job = member.score(utterances=utterances, options={"extra_metrics": ["punctuation"]})
    member.open(f"/jobs/{job}/errors")
    expect(page.get_by_role("heading", name="Punctuation")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="PERSON")).to_contain_text("25.00%")
    member.follow("PERSON")
    expect(page.locator("main")).to_contain_text("in-name")
    expect(page.locator("main")).not_to_contain_text("elsewhere")
    member.open(f"/jobs/{job}/gate")
    expect(page.locator("option[value='entity:PERSON']")).to_have_count(1)

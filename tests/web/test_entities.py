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


def test_a_leaderboard_can_be_ranked_by_a_class_of_entity(member, page):
    references = [{"id": "u1", "reference": TEXT, "entities": SPANS}]
    dataset = member.api.post("/v1/datasets", json={"name": "tagged", "utterances": references}).json()
    member.score(dataset="tagged", system="a", utterances=[{"id": "u1", "hypothesis": TEXT}])
    member.open(f"/datasets/{dataset['team']}/tagged")
    assert page.locator("option[value='entity:PERSON']").count() == 1

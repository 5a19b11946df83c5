"""Reviewing references, hearing them, and adding versions, in the pages."""

import io
import re
import wave

import pytest
from playwright.sync_api import expect

from tests.harness.deployments import deployed
from tests.service.callers import file
from tests.web.browsers import Member, Visitor, refusals

# Each wrong word is more like its reference than the one before, so the suspects rank in this order.
REFERENCES = ["The cat sat by the floor.", "We met in parish.", "It was yesterday.", "Nothing is wrong."]
HEARD = ["the cat sat by the door", "we met in paris", "it was yesterdays", "nothing is wrong"]


@pytest.fixture
def dataset(member):
    utterances = [{"id": f"u{row}", "reference": text} for row, text in enumerate(REFERENCES)]
    member.api.post("/v1/datasets", json={"name": "calls", "utterances": utterances}).raise_for_status()
    for system in "ab":
        heard = [{"id": f"u{row}", "hypothesis": text} for row, text in enumerate(HEARD)]
        member.score(dataset="calls", utterances=heard, system=system)
    return f"/datasets/{member.team}/calls"


def test_a_review_by_keyboard_outlasts_a_reload_and_becomes_a_version(member, page, dataset):
    member.open(dataset)
    member.follow("Review references")
    door, paris, day = (page.get_by_role("listitem", name=f"Suspect in u{row}") for row in range(3))
    expect(door).to_be_focused()
    expect(door.locator("ins")).to_have_text("door")
    page.keyboard.type("wheard it\na")
    expect(door).to_contain_text("Accepted")
    expect(paris).to_be_focused()
    page.keyboard.press("e")
    paris.get_by_label("Corrected text").fill("We met in Paris.")

    page.reload()
    expect(door).to_contain_text("heard it")
    expect(paris.get_by_label("Corrected text")).to_have_value("We met in Paris.")
    page.keyboard.type("e\n")
    expect(day).to_be_focused()
    page.keyboard.press("a")
    expect(page.locator("#decisions h2")).to_have_text("3 accepted changes")
    page.keyboard.press("u")
    expect(page.locator("#decisions h2")).to_have_text("2 accepted changes")
    page.keyboard.press("d")
    expect(day).to_contain_text("Dismissed")

    page.get_by_label("Description of the new version").fill("Listened again")
    member.press("Make the next version")
    expect(page.locator(".marked ins")).to_have_text(["door", "Paris"])
    expect(page.locator("main")).to_contain_text("heard it")
    member.follow("Overview")
    expect(page.get_by_role("group", name="Leaderboard").get_by_text("Scored again")).to_have_count(2)
    member.follow("Review references")
    expect(page.locator("main")).to_contain_text("Nothing is left to review")


def test_a_second_reviewer_is_told_of_the_first_ones_decision(member, page, dataset):
    member.open(f"{dataset}/review")
    first = member.api.get(f"/v1{dataset}/suspects").json()["items"][0]
    member.api.post(
        f"/v1{dataset}/reviews", json={"id": first["id"], "place": first["place"]}
    ).raise_for_status()
    page.keyboard.press("a")
    expect(page.locator("#alerts")).to_contain_text("has dismissed it")


def silence(seconds):
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return content.getvalue()


def played(page):
    """Wait until the sound plays, and return the second that it began at and the file's length."""
    player = page.locator("audio")
    expect(player).to_have_js_property("paused", False)
    expect(player).to_have_js_property("readyState", 4)
    return player.evaluate("player => { player.pause(); return [player.currentTime, player.duration] }")


def test_an_utterance_and_an_error_play_from_a_folder_that_is_never_sent(member, page, tmp_path):
    (tmp_path / "call.wav").write_bytes(silence(30))
    stm = "call A ann 10 20 good morning to you all\n"
    ctm = "".join(
        f"call A {10 + 2 * place} 1 {word}\n"
        for place, word in enumerate(["good", "morning", "to", "ewe", "all"])
    )
    member.api.post(
        "/v1/datasets", data={"name": "call"}, files={"reference": ("r.stm", stm)}
    ).raise_for_status()
    for system in "ab":
        fields = {"dataset": "call", "system": system}
        job = member.api.post("/v1/jobs?wait=60", data=fields, files={"hypothesis": ("h.ctm", ctm)}).json()
    member.open(f"/jobs/{job['id']}")
    member.press("Play ann-000")
    expect(page.locator("#alerts")).to_contain_text("Choose the folder")
    sent = []
    page.on("request", lambda request: sent.append(request.method))
    page.get_by_label("Choose audio folder").set_input_files(tmp_path)
    expect(page.locator(".sound")).to_contain_text("1 audio file")
    member.press("Play ann-000")
    assert 10 <= played(page)[0] < 13
    page.keyboard.type("nl")
    assert 14.5 <= played(page)[0] < 18.5

    member.open(f"/datasets/{member.team}/call/review")
    expect(page.locator(".sound")).to_contain_text("1 audio file")
    page.keyboard.press("l")
    assert 14.5 <= played(page)[0] < 18.5
    assert set(sent) == {"GET"}


def test_an_address_plays_only_from_an_origin_that_is_allowed(page, tmp_path):
    asked = []

    def answer(route):
        asked.append(route.request.url)
        route.fulfill(body=silence(9), content_type="audio/wav")

    page.route("https://*.invalid/*", answer)
    with deployed(tmp_path, workers=1, audio_origins="https://allowed.invalid") as server:
        key = server.client().post("/v1/keys", json={}).json()["key"]
        member = Member(page, server.url, api=server.client(key)).sign_in(key)
        utterances = [
            {"id": name, "reference": "a b", "hypothesis": "a c", "audio": f"https://{name}.invalid/u.wav"}
            for name in ("other", "allowed")
        ]
        member.open(f"/jobs/{member.score(utterances=utterances)}")
        member.press("Play other")
        expect(page.locator("#alerts")).to_contain_text("WERDICT_AUDIO_ORIGINS")
        member.press("Play allowed")
        assert played(page)[1] == 9
    assert set(asked) == {"https://allowed.invalid/u.wav"}


def add(visitor, lines, **form):
    return visitor.post("/datasets", name="calls", reference=file(lines), format="kaldi", **form)


def test_a_version_of_a_shared_dataset_is_added_only_once_the_form_has_said_so(service, team):
    visitor, path = Visitor(service, team.key), f"/datasets/{team.name}/calls"
    assert add(visitor, "u1 a\n", visibility="organization").status_code == 303
    assert team.get(f"/v1{path}")["visibility"] == "team"
    assert "Every team can then read its one version" in visitor.get(path).text
    visitor.post(f"{path}/sharing", visibility="organization")
    assert "They keep the jobs" in visitor.get(path).text
    refused = add(visitor, "u1 b\n")
    assert (refused.status_code, "every team will be able to read this version" in refused.text) == (
        409,
        True,
    )
    assert add(visitor, "u1 b\n", shared="calls").status_code == 303
    visitor.post(f"{path}/sharing", visibility="team")


def test_the_form_offers_corrections_says_when_nothing_changed_and_deletes_one_version(service, team):
    visitor, path = Visitor(service, team.key), f"/datasets/{team.name}/calls"
    whole = "".join(f"u{row} text\n" for row in range(12))
    add(visitor, whole)
    assert "It has the new description" in add(visitor, whole, description="checked").text
    refused = add(visitor, "u1 mended\n")
    assert "in place of 12" in refusals(refused)["content"] and "Only corrected utterances" in refused.text
    assert add(visitor, "u1 mended\n", content="corrections").status_code == 303
    assert "<ins>mended</ins>" in visitor.get(f"{path}/changes").text
    assert visitor.post(f"{path}/delete", version="1").location == path
    assert [each["version"] for each in team.get(f"/v1{path}")["versions"]] == [2]


def test_unnamed_systems_of_two_batches_get_four_rows_that_a_reader_can_compare(service, team):
    visitor, path = Visitor(service, team.key), f"/datasets/{team.name}/calls"
    team.call("POST", "/v1/datasets", {"name": "calls", "reference": "A b c d"}, 201)
    visitor.post(f"{path}/rules", normalizer="none")
    for first, second in (("a b c d", "a b c"), ("a b", "a")):
        visitor.post("/", dataset="calls", hypothesis=first, hypothesis_2=second, unit="word")
    assert [row["metrics"]["errors"] for row in team.get(f"/v1{path}/leaderboard", wait=60)["items"]] == [
        1,
        2,
        3,
        4,
    ]
    reader = Visitor(service, team.as_role("reader").key)
    link = re.search(r'href="(/compare\?[^"]+)"', reader.get(path).text)[1].replace("&amp;", "&")
    assert reader.client.get(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    assert team.pages("/v1/comparisons") == []
    assert 'id="verdict"' in reader.get(reader.get(link).location).text

"""A suite, its gate and its report, in a browser."""

from playwright.sync_api import expect

REFERENCE = "the cat sat on my old red mat all day"


def test_from_datasets_to_a_ranking_a_gate_and_a_printed_report(member, page, tmp_path):
    for name in ("calls", "read"):
        rows = [{"id": f"u{row}", "reference": REFERENCE} for row in range(12)]
        member.api.post("/v1/datasets", json={"name": name, "utterances": rows}).raise_for_status()
        for checkpoint, heard, rtfx in (("1000", "ox", 90), ("900", "the ox", 30)):
            text = " ".join([heard, *REFERENCE.split()[1 + (name == "read") * 2 * (checkpoint == "1000") :]])
            rows = [{"id": f"u{row}", "hypothesis": text} for row in range(12)]
            member.score(
                dataset=name, utterances=rows, system="asr", checkpoint=checkpoint, metadata={"rtfx": rtfx}
            )
    member.open(f"/datasets/{member.team}/read")
    expect(page.locator(".trend text[y='100%']")).to_have_text(["900", "1000"])

    member.follow("Suites")
    page.get_by_label("Name", exact=True).fill("release")
    page.get_by_label("calls").check(), page.get_by_label("read").check()
    member.press("Add suite")
    expect(page.locator("#verdict")).to_contain_text("asr 1000 leads, with 20.00%")
    page.get_by_label("Checkpoints").select_option("all")
    member.press("Rank")
    expect(page.locator("#verdict")).to_contain_text("asr 900 leads, with 10.00%")
    expect(page.locator(".scatter circle")).to_have_count(2)
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report (HTML)").click()
    download.value.save_as(report := tmp_path / "report.html")

    member.follow("Gate")
    page.get_by_label("Candidate system").fill("asr")
    page.get_by_label("Baseline checkpoint").fill("900")
    member.press("Judge")
    expect(page.locator("p:has(.badge.bad)")).to_contain_text("read: The candidate is worse")
    page.get_by_label("More rules").fill("max_error_rate = 5%")
    member.press("Judge")
    expect(page.locator("#refusal-rules")).to_contain_text("in quotes")
    rules = '[[rules]]\ndatasets = ["{}"]\nmax_regression = "{}"\n'
    page.get_by_label("More rules").fill(rules.format("calls", "0%") + rules.format("read", "25%"))
    member.press("Judge")
    expect(page.locator("p:has(.badge.good)")).to_have_count(2)
    expect(page.locator("p:has(.badge.bad)")).to_have_count(0)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    expect(page.get_by_role("columnheader", name="RTFx")).to_be_visible()
    assert requests == [report.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_a_folder_of_outputs_goes_to_the_whole_suite_or_to_none_of_it(member, page, tmp_path):
    rows = [{"id": f"u{row}", "reference": REFERENCE} for row in range(2)]
    for name in ("read", "read.de"):
        member.api.post("/v1/datasets", json={"name": name, "utterances": rows}).raise_for_status()
    member.api.post("/v1/suites", json={"name": "all", "datasets": ["read", "read.de"]}).raise_for_status()
    (outputs := tmp_path / "out" / "read").mkdir(parents=True)
    for name in ("u0.txt", "u1.txt", "u1.wav", ".hidden"):
        (outputs / name).write_text(REFERENCE)
    member.open(f"/suites/{member.team}/all")
    member.follow("Score a system")
    page.get_by_label("System", exact=True).fill("asr")
    for text, refusal in ((None, "no output"), ("id,hypothesis\nu0,a\nu0,b\n", "u0")):
        if text:
            (outputs.parent / "read.de.csv").write_text(text)
        page.get_by_label("Folder of outputs").set_input_files(outputs.parent)
        member.press("Score")
        expect(page.locator("#refusal-output_1")).to_contain_text(refusal)
        assert member.api.get("/v1/jobs", params={"team": member.team}).json()["items"] == []
    (outputs.parent / "read.de.csv").write_text(f"id,hypothesis\nu0,{REFERENCE}\nu1,{REFERENCE} long\n")
    page.get_by_label("Folder of outputs").set_input_files(outputs.parent)
    member.press("Score")
    expect(page.locator("#verdict")).to_contain_text("asr leads, with 2.50%")
    assert len(member.api.get("/v1/jobs", params={"team": member.team}).json()["items"]) == 2

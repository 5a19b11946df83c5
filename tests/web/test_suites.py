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
    page.get_by_label("Candidate system").fill("asr"), page.get_by_label("Baseline system").fill("asr")
    page.get_by_label("Baseline checkpoint").fill("900")
    member.press("Judge")
    expect(page.locator("p:has(.badge.bad)")).to_contain_text("read: The candidate is worse")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    expect(page.get_by_role("columnheader", name="RTFx")).to_be_visible()
    assert requests == [report.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 700

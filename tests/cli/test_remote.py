import re
from pathlib import Path
from unittest.mock import patch

import pytest

import werdict
from tests.analysis.builders import read_by_id
from tests.cli.conftest import CANDIDATE, HYPOTHESIS, REFERENCE, SPEAKERS, as_json, refusal, run
from tests.harness.deployments import Deployment
from tests.harness.processes import free_port
from tests.harness.servers import Redis
from werdict_client import APIError, Client

pytestmark = pytest.mark.usefixtures("team")


def submitted(*words):
    return run("submit", *words, "--quiet").stdout.strip()


@pytest.mark.parametrize("options", [{}, {"normalizer": "english"}, {"unit": "character", "language": "en"}])
def test_the_library_the_command_and_the_api_agree(options, embedded, data):
    sides = [list(read_by_id(data / "short" / name).values()) for name in ("ref.txt", "rnnt.txt")]
    files = {"reference": Path("ref.txt"), "hypothesis": Path("hyp.txt")}
    for file, texts in zip(files.values(), sides, strict=True):
        file.write_text("\n".join(texts) + "\n")
    flags = [f"--{name}={value}" for name, value in options.items()]
    rows = [{"reference": said, "hypothesis": heard} for said, heard in zip(*sides, strict=True)]
    reply = embedded.client().post("/v1/jobs?wait=60", json={"utterances": rows, "options": options})

    local = as_json("score", *files.values(), *flags)
    assert local == as_json("submit", *files.values(), *flags)["result"]
    assert local | {"inputs": []} == werdict.score(*sides, **options).to_dict() == reply.json()["result"]


@pytest.mark.parametrize(
    "words",
    [
        ["the cat sat", "a cat sat"],
        ["--text", "a.txt", "b.txt"],
        [REFERENCE, HYPOTHESIS, "--speakers", SPEAKERS, "--by", "speaker", "--keywords", "fifteen,forty"],
        ["{data}/long/ref", "{data}/long/amazon", "--by", "recording", "--limit", "1"],
        ["{data}/multilingual/ja.whisper.jsonl", "--extra-metrics", "cer"],
        ["{data}/nist/tests.ref", "{data}/nist/tests.hyp", "--format", "trn", "--optional-words"],
    ],
)
def test_every_kind_of_input_gives_the_same_here_and_there(words, data):
    words = [*(str(word).format(data=data) for word in words), "--errors", "--align"]
    assert as_json("score", *words) == as_json("submit", *words)["result"]


def test_a_job_is_labelled_listed_shared_rescored_and_deleted():
    labels = ["--system", "old", "--tag", "a,b", "--metadata", "commit=12e4", "--name", "first"]
    job = submitted(REFERENCE, HYPOTHESIS, *labels, "--keep-case", "--no-wait")
    shown = as_json("show", job, "--wait")
    assert (shown["tags"], shown["metadata"]) == (["a", "b"], {"commit": "12e4"})
    assert run("jobs", "--tag", "a", "--tag", "b", "--quiet").stdout == f"{job}\n"

    edited = as_json("edit", job, "--name", "", "--tag", "c")
    assert (edited["name"], edited["tags"], edited["system"]) == (None, ["c"], "old")
    assert "shared with the organization" in run("share", job).stdout
    assert as_json("share", job, "--undo")["visibility"] == "team"

    again = as_json("rescore", job, "--no-keep-case")
    assert again["result"]["metrics"]["errors"] == 22 < shown["result"]["metrics"]["errors"]
    assert re.search(rf"{again['id']} .* 8.63% WER +old", run("jobs", "--limit", "1").stdout)

    assert "--yes" in refusal("delete", job)
    run("delete", job, again["id"], "--yes")
    assert as_json("jobs", "--system", "old") == []


def test_an_unset_variable_neither_widens_a_list_nor_drops_a_rule():
    job = submitted("a b", "a c")
    for words in (["jobs", "--tag", ""], ["jobs", "--system", ""], ["show", ""], ["jobs", "--url", ""]):
        assert "empty" in refusal(*words)
    refusal("gate", job, "--max-error-rate", "1", "--baseline", "")
    refusal("gate", job, "--max-error-rate", "", "--baseline", job)


def test_bytes_that_are_not_text_are_refused():
    for words in (["jobs", "--name"], ["submit", REFERENCE, HYPOTHESIS, "--name"], ["submit", "a b"]):
        assert "text" in refusal(*words, "a \udcff")


def test_utterances_are_filtered_and_exports_match_the_local_ones():
    job = submitted(REFERENCE, HYPOTHESIS)
    found = as_json("utterances", job, "--word", "fifteen", "--replaced-by", "fifty")
    assert [utterance["id"] for utterance in found] == ["ana-03", "ben-03"]
    assert "REF  we have not decided" in run("utterances", job, "--id", "dev-04").stdout
    run("export", job, "--output", "aligned.txt")
    assert Path("aligned.txt").read_text() == run("score", REFERENCE, HYPOTHESIS, "--export", "txt").stdout
    assert run("export", job).stdout == run("score", REFERENCE, HYPOTHESIS, "--export", "csv").stdout
    refusal("export", "absent", "--output", "aligned.txt")
    assert "Signature" in Path("aligned.txt").read_text()


def test_the_gate_exits_0_for_a_pass_1_for_a_fail_and_2_without_a_judgement(monkeypatch):
    worse, better, other = (
        submitted(REFERENCE, HYPOTHESIS),
        submitted(REFERENCE, CANDIDATE),
        submitted("a b", "a"),
    )
    assert run("gate", better, "--baseline", worse, "--max-error-rate", "4%").stdout.count("PASS") == 2
    assert "FAIL  The candidate is worse" in run("gate", worse, "--baseline", better, status=1).stdout
    assert not as_json("gate", worse, "--max-error-rate", "0.08", status=1)["passed"]
    assert "references" in refusal("gate", worse, "--baseline", other)
    assert "12%" in refusal("gate", worse, "--max-error-rate", "12")
    assert "no rule" in refusal("gate", worse)
    assert "no job" in refusal("gate", "absent", "--max-error-rate", "1")
    monkeypatch.setenv("WERDICT_URL", f"http://127.0.0.1:{free_port()}")
    assert "No answer" in refusal("gate", better, "--max-error-rate", "1", "--timeout", "0")


def test_a_job_that_no_worker_takes_is_waited_for_then_cancelled(tmp_path, postgres, monkeypatch):
    with (
        Redis() as redis,
        Deployment(tmp_path, database_url=postgres.new_database(), broker_url=redis.url) as idle,
    ):
        monkeypatch.setenv("WERDICT_URL", idle.start().url)
        monkeypatch.setenv("WERDICT_API_KEY", idle.admin_key)
        assert "still queued" in refusal("submit", "a b", "a c", "--timeout", "0")
        job = run("jobs", "--quiet").stdout.strip()
        assert "still queued" in refusal("gate", job, "--max-error-rate", "1", "--timeout", "0")
        with patch.object(Client, "wait", side_effect=KeyboardInterrupt):
            assert f"werdict cancel {job}" in " ".join(run("show", job, "--wait", status=130).stderr.split())
        assert "cancelled" in run("cancel", job).stdout
        assert "cancelled" in run("gate", job, "--max-error-rate", "1", status=1).stdout
        assert "cancelled" in refusal("export", job)


def test_a_dataset_gets_a_leaderboard_a_trend_and_a_comparison(team):
    assert f"{team}/calls@1" in run("datasets", "create", "calls", REFERENCE, "--speakers", SPEAKERS).stdout
    old, new = (
        submitted(file, "--dataset", "calls", "--system", file.stem) for file in (HYPOTHESIS, CANDIDATE)
    )
    board = run("leaderboard", "calls").stdout
    assert re.search(rf"1 +candidate +2.35%.*best +{new}\n2 +hypothesis +8.63%.*worse +{old}", board)
    assert new in run("trend", "calls", "--system", "candidate").stdout
    assert run("compare", old, new).stdout.startswith("The candidate is better")
    assert as_json("compare", new, old)["result"]["verdict"] == "worse"
    assert as_json("datasets", "share", "calls")["visibility"] == "organization"
    assert f"{team}/calls@1" in run("datasets").stdout
    refusal("datasets", "delete", "calls", "--yes")
    run("delete", old, new, "--yes")
    run("datasets", "delete", "calls", "--yes")
    refusal("datasets", "show", "calls")


def test_keys_are_made_revoked_and_recorded(monkeypatch):
    key = as_json("keys", "create", "--role", "reader", "--name", "dashboard")
    run("keys", "revoke", key["id"])
    assert re.search(r"reader +revoked +dashboard", run("keys").stdout)
    assert "key.revoked" in run("audit", "--subject", key["id"]).stdout
    monkeypatch.setenv("WERDICT_API_KEY", key["key"])
    assert "revoked" in refusal("jobs")


def test_an_operator_makes_a_team_which_finds_what_is_shared(team, embedded, monkeypatch):
    name = f"for-{team}"
    run("datasets", "create", name, REFERENCE, "--visibility", "organization")
    jobs = [submitted(file, "--dataset", name) for file in (HYPOTHESIS, CANDIDATE)]
    run("share", *jobs)
    assert "operator" in refusal("teams", "create", name)
    monkeypatch.setenv("WERDICT_API_KEY", embedded.admin_key)
    assert "make the team first" in refusal("keys", "create", "--team", name)
    run("teams", "create", name)
    assert name in run("teams").stdout
    monkeypatch.setenv("WERDICT_API_KEY", run("keys", "create", "--team", name).stdout.strip())
    assert f"as in {team}/{name}." in refusal("leaderboard", name)
    assert {row["job"] for row in as_json("leaderboard", f"{team}/{name}")["items"]} == set(jobs)


def test_a_private_dataset_is_never_suggested(team, embedded, monkeypatch):
    run("datasets", "create", "private", REFERENCE)
    monkeypatch.setenv("WERDICT_API_KEY", embedded.admin_key)
    assert team not in refusal("leaderboard", "private")


def test_a_leaderboard_carries_its_jobs_warnings():
    Path("said.txt").write_text("pay 15 now\n")
    run("datasets", "create", "sums", "said.txt")
    run("datasets", "rules", "sums", "--normalizer", "standard")
    for system in ("15", "fifteen"):
        Path("heard.txt").write_text(f"pay {system} now\n")
        submitted("heard.txt", "--dataset", "sums", "--system", system)
    small, style = run("leaderboard", "sums").stderr.splitlines()
    assert small.startswith("Warning: With fewer than 100")
    assert style.startswith("Warning: fifteen: In 1 place")


def test_a_long_utterance_shows_only_the_lines_with_the_word_sought():
    said = " ".join(["Monro", *(f"w{place}" for place in range(300)), "Monro", "spoke"])
    job = submitted("--text", said, said.replace("Monro spoke", "monroe spoke"))

    def lines(*filters):
        return re.findall("^HYP .*", run("utterances", job, *filters).stdout, re.MULTILINE)

    assert len(lines()) > 10
    assert len(lines("--word", "Monro")) == 2
    [missed] = lines("--word", "monro", "--error", "any")
    assert "monroe" in missed
    shown = run("show", job, "--errors").stdout
    assert re.search(r"Most missed names\n.*\nmonro +2 +1 +0 +0 +monroe ×1\n", shown)
    assert re.search(r"Never right\n.*\n +1 +cat\n", run("show", submitted("a cat", "a hat"), "-e").stdout)


def test_a_reference_is_doubted_and_corrected_and_the_gate_bridges_the_versions(team):
    for name, word in (("said.txt", "floor"), ("heard.txt", "door")):
        Path(name).write_text(f"u1 close the {word}\nu2 thank you\n")
    run("datasets", "create", "doors", "said.txt", "--normalizer", "standard")
    old = [
        submitted("heard.txt", "--dataset", "doors", "--system", name, "--checkpoint", "9") for name in "ab"
    ]
    assert "[-floor-]" in run("datasets", "suspects", "doors").stdout
    Path("mended.txt").write_text("u1 close the door\n")
    assert (
        run("datasets", "correct", "doors", "mended.txt", "--note", "heard").stdout.strip()
        == f"{team}/doors@2"
    )
    assert "in version 2: heard" in run("datasets", "changes", "doors").stdout
    rows = as_json("leaderboard", "doors")["items"]
    assert [(row["checkpoint"], row["error_rate"], row["derived_from"]) for row in rows] == [
        ("9", 0, job) for job in old
    ]
    assert as_json("datasets", "rules", "doors", "--normalizer", "lower")["options"]["normalizer"] == "lower"
    gate = run(
        "gate", submitted("heard.txt", "--dataset", "doors"), "--baseline", old[0], "--max-regression", "0"
    )
    assert "scored again" in gate.stderr


def test_suspects_are_accepted_dismissed_and_published(team):
    Path("said.txt").write_text("u1 请把门关上好吗\nu2 我们九点开门\nu3 谢谢你的帮助\n")
    Path("heard.txt").write_text("u1 请把窗关上好吗\nu2 我们十点开门\nu3 谢谢您的帮助\n")
    run("datasets", "create", "zh", "said.txt")
    for name in "ab":
        submitted("heard.txt", "--dataset", "zh", "--system", name)
    suspects = {one["id"]: one for one in as_json("datasets", "suspects", "zh")}
    first, second = suspects["u1"]["place"], suspects["u2"]["place"]
    assert f"{first}\n  请把[-门-]{{+窗+}}关上好吗" in run("datasets", "suspects", "zh").stdout
    review = ("datasets", "review", "zh")
    assert "no suspect at the place 'x'" in refusal(*review, "--accept", first, "--dismiss", "x")
    assert as_json(*review) == []
    assert (
        "2 accepted changes" in run(*review, "--accept", first, "--accept", second, "--note", "heard").stderr
    )
    assert "dismissed by" in run(*review, "--undo", second, "--dismiss", second).stdout
    assert run(*review, "--publish").stdout.strip() == f"{team}/zh@2"
    assert [one["id"] for one in as_json("datasets", "suspects", "zh")] == ["u3"]
    with Client() as client:
        client.correct_dataset("zh", [{"id": "u3", "reference": "好的，好的，真的是非常非常谢谢你的帮助"}])
        # Its span counts in version 1, so it must not be applied to the longer text.
        stale = client.accept(suspects["u3"], "他")
        with pytest.raises(APIError, match="changed since"):
            client.publish_reviews("zh")
        client.undo_review("zh", stale["id"])
        client.accept(next(one for one in client.suspects("zh") if one["replacement"] == "您"), "他")
        client.publish_reviews("zh")
        texts = [one["reference"] for one in client.references("zh")]
    assert texts == ["请把窗关上好吗", "我们九点开门", "好的，好的，真的是非常非常谢谢他的帮助"]


def test_mandarin_is_called_cer_everywhere_and_draws_no_warning():
    Path("said.txt").write_text("".join(f"u{row} 请把 wifi 关上好吗\n" for row in range(20)))
    Path("heard.txt").write_text("".join(f"u{row} 请把 why 关上好吗\n" for row in range(20)))
    run("datasets", "create", "zh", "said.txt")
    job = submitted("heard.txt", "--dataset", "zh", "--system", "a")
    for words in (
        ("score", "said.txt", "heard.txt", "--align", "--by", "length", "--extra-metrics", "cer"),
        ("score", "said.txt", "heard.txt", "said.txt", "--align"),
        ("show", job, "--align", "--by", "length"),
        ("utterances", job),
        ("jobs", "--dataset", "zh"),
        ("leaderboard", "zh"),
        ("trend", "zh"),
    ):
        output = run(*words).output
        assert ("CER" in output, "WER" in output, "Warning" in output) == (True, False, False), words
    summary = run("score", "said.txt", "heard.txt", "--extra-metrics", "cer").stdout
    assert "20 errors in 140 characters" in summary
    assert "Spelled-out CER 30.00%" in summary
    assert "Spelled-out CER" in run("leaderboard", "zh", "--metric", "cer").stdout
    assert "WER" not in werdict.score_files("said.txt", "heard.txt")._repr_html_()

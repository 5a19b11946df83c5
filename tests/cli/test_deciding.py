"""Gates, comparisons and reports on files, and suites from the command."""

import csv
import io
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.analysis.builders import read_by_id
from tests.cli.conftest import CANDIDATE, HYPOTHESIS, REFERENCE, SPEAKERS, as_json, refusal, run

MARKUP = "=1|@x`<x-planted>[a](http://b)\x1b</style>&amp;"
RULES = """
[[rules]]
max_error_rate = "5%"

[[rules]]
metric = "cer"
by = "speaker"
max_regression = "1%"
"""


def test_a_gate_on_files_is_the_servers(team):
    Path("gate.toml").write_text(RULES)
    files, rules = (HYPOTHESIS, CANDIDATE), ["--rules", "gate.toml", "--max-insertions", "9"]
    jobs = [run("submit", REFERENCE, file, "--speakers", SPEAKERS, "-q").stdout.strip() for file in files]
    for old, new, status in ((0, 1, 0), (1, 0, 1)):
        here = as_json(
            "gate",
            REFERENCE,
            files[new],
            "--baseline",
            files[old],
            "--speakers",
            SPEAKERS,
            *rules,
            status=status,
        )
        assert (
            here["checks"]
            == as_json("gate", jobs[new], "--baseline", jobs[old], *rules, status=status)["checks"]
        )
        assert {check["metric"] for check in here["checks"]} == {"error_rate", "cer"}
    for baseline, shown in ((["--baseline", jobs[1]], "Most worsened"), ([], "How it adds up")):
        text = Page(
            run("gate", jobs[0], *baseline, "--max-error-rate", "5%", "--html", "-", status=1).stdout
        ).text
        assert 0 < text.index("It fails the gate") < text.index(shown)
    unrelated = run("submit", "a b", "a c", "-q").stdout.strip()
    run("gate", unrelated, "--baseline", jobs[0], "--html", "gate.html", status=2)
    assert "It fails the gate" in Path("gate.html").read_text()
    assert "goes with files" in refusal("gate", jobs[0], "--max-error-rate", "5%", "--keep-case")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_error_rate = 5%", "in quotes"),
        pytest.param("a." * 9000 + "a = 1", "too long", id="dotted"),
        pytest.param("a = " + "[" * 9000, "in quotes", id="nested"),
        ("# none yet", "no rule"),
        ('[[rules]]\nmax_eror_rate = "5%"', "rules.0.max_eror_rate"),
        ('{"max_error_rate": 5}', "at most 1"),
        ('[{"metric": "keyword_recall", "max_error_rate": 0.5}]', "min-value"),
        ('max_regression = "1%"', "needs a baseline"),
    ],
)
def test_faulty_rules_are_no_judgement(text, message):
    Path("gate.toml").write_text(text)
    assert message in refusal("gate", REFERENCE, CANDIDATE, "--rules", "gate.toml")


def test_a_mistyped_file_or_an_unset_baseline_is_no_judgement():
    assert "no file" in refusal("gate", REFERENCE, CANDIDATE, "--baseline", "old.txt")
    assert "no file" in refusal("gate", "pairs.csv", "--max-error-rate", "5%")
    assert "empty" in refusal("gate", REFERENCE, CANDIDATE, "--baseline", "", "--max-error-rate", "5%")


def test_fleurs_may_not_hide_behind_librispeech(data):
    def texts(name):
        return read_by_id(data / "short" / name)

    references, speakers = texts("ref.txt"), texts("utt2spk")
    for name, read, fleurs in (
        ("old", "rnnt.txt", "en.whisper.jsonl"),
        ("new", "rnnt_nnlm.txt", "en.deepgram.jsonl"),
    ):
        rows = [
            {
                "id": key,
                "reference": references[key],
                "hypothesis": text,
                "speaker": speakers[key],
                "set": "libri",
            }
            for key, text in texts(read).items()
        ]
        rows += [
            json.loads(line) | {"set": "fleurs"}
            for line in (data / "multilingual" / fleurs).read_text().splitlines()
        ]
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    gate = ("gate", "new.jsonl", "--baseline", "old.jsonl", "--normalizer", "standard")
    assert "The candidate is better" in run(*gate).stdout
    assert "FAIL  set fleurs: The candidate is worse" in run(*gate, "--by", "set", status=1).stdout


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.text += text


@pytest.fixture
def hostile():
    for name, heard in (("old", f"a {MARKUP}"), ("new", f"{MARKUP}s b")):
        row = {"reference": f"a {MARKUP}", "hypothesis": heard}
        rows = (
            row | {"id": f"{MARKUP}{n}", "speaker": f"{MARKUP}{n % 2}", "duration": 9, "time": len(heard)}
            for n in range(20)
        )
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "--normalizer", "none"


def test_reports_load_nothing_and_keep_text_as_text(hostile):
    names = ("--system", MARKUP, "--system", "other")
    for words, status in (
        (("score", "new.jsonl", "--export", "html", "--metric", "cer"), 0),
        (("score", "old.jsonl", "new.jsonl", "--export", "html", *names), 0),
        (("compare", "old.jsonl", "new.jsonl", "--export", "html", "--metric", "bleu"), 0),
        (("gate", "new.jsonl", "--baseline", "old.jsonl", "--by", "speaker", "--html", "-"), 1),
    ):
        page = Page(run(*words, *hostile, status=status).stdout)
        assert "<x-planted>" in page.text
        assert "Rules" in page.text
        assert not page.tags & {"x-planted", "script", "link", "a", "img", "form"}
        assert not page.attributes & {"href", "src", "hx-get"}


def test_markdown_junit_and_csv_keep_text_as_text(hostile):
    gate = (
        "gate",
        "new.jsonl",
        "--baseline",
        "old.jsonl",
        "--by",
        "speaker",
        "--max-regression",
        "1%",
        *hostile,
    )
    markdown = run(*gate, "--markdown", "-", "--junit", "gate.xml", status=1).stdout
    rows = [line for line in markdown.splitlines() if "x-planted" in line]
    assert [row.replace("\\|", "").count("|") for row in rows] == [4, 4]
    assert not [piece for piece in ("<", "@x", "[a]", "http://", "\x1b") if piece in markdown]
    failures = ElementTree.parse("gate.xml").findall(".//failure")
    assert sum("<x-planted>" in failure.get("message") for failure in failures) == 2
    for words in (
        ("score", "new.jsonl", "--table", "slices", "--by", "speaker"),
        ("compare", "old.jsonl", "new.jsonl", "--table", "slices"),
    ):
        assert next(csv.DictReader(io.StringIO(run(*words, *hostile).stdout)))["value"].startswith("'=1")


def test_a_ranking_has_names_and_shows_every_metric_that_was_asked_for():
    files = REFERENCE, HYPOTHESIS, CANDIDATE, "--system", "old", "--system", "new"
    header, best, *_ = run("score", *files, "--extra-metrics", "cer", "--metric", "chrf").stdout.splitlines()
    assert (header.split()[:3], header.split()[-2:], best.split()[1]) == (
        ["#", "System", "chrF"],
        ["WER", "CER"],
        "new",
    )
    assert [
        row["system"] for row in csv.DictReader(io.StringIO(run("score", *files, "--export", "csv").stdout))
    ] == ["new", "old"]
    assert "each of the 2 systems" in refusal("score", *files[:-2])


def test_a_folder_goes_to_a_whole_suite(team):
    Path("out").mkdir()
    for name in ("read", "read.de"):
        run("datasets", "create", name, REFERENCE)
    run("suites", "create", "release", "read", "read.de")
    submit = ("suites", "submit", "release", "out", "--system", "asr", "--checkpoint")
    shutil.copy(CANDIDATE, "out/read.de.txt")
    assert "no output for read." in refusal(*submit, "1")
    assert as_json("jobs") == []
    shutil.copy(HYPOTHESIS, "out/read.txt")
    run(*submit, "9")
    shutil.copy(CANDIDATE, "out/read.txt")
    run(*submit, "10")
    first, second = as_json("suites", "leaderboard", "release", "--checkpoints", "all")["items"]
    assert second["datasets"]["read"] > second["datasets"]["read.de"] == first["average"]
    gate = ("suites", "gate", "release", "--system", "asr")
    run(*gate, "--baseline-checkpoint", "9")
    assert "FAIL  read: " in run(*gate, "--checkpoint", "9", "--baseline", "asr", status=1).stdout
    report = Page(run(*gate, "--checkpoint", "9", "--baseline", "asr", "--html", "-", status=1).stdout).text
    assert all(
        text in report for text in ("It fails the gate", "Baseline asr 10", "read: The candidate is worse")
    )
    shutil.copy(CANDIDATE, "out/read.trn")
    assert "Keep one" in refusal(*submit, "11")
    run("suites", "delete", "release", "--yes")
    assert as_json("suites") == []

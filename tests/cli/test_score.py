import json
import re
from pathlib import Path

import pytest

from tests.cli.conftest import CANDIDATE, HYPOTHESIS, REFERENCE, SPEAKERS, as_json, refusal, run
from werdict.formats import ReadSettings
from werdict.model.options import Options
from werdict_cli.startup import explaining_compilation


def write(**files):
    for name, text in files.items():
        path = Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def test_published_counts_come_out(data):
    files = data / "short" / "ref.txt", data / "short" / "rnnt.txt"
    done = run("score", *files, "--normalizer", "none")
    assert "1,921 errors in 52,576 words, verified" in done.stdout
    assert "1,501 substitutions, 225 deletions, 195 insertions" in done.stdout
    assert done.stderr == ""


def test_two_texts_show_their_alignment_and_warn_on_stderr():
    done = run("score", "the cat sat on it", "a cat [noise] sat on", "--normalizer", "standard")
    assert done.stdout.splitlines()[-3:] == [
        "REF  the cat ******* sat on it",
        "HYP  a   cat [noise] sat on **",
        "     S       I              D",
    ]
    assert "Set --drop-tags" in done.stderr
    assert "Warning" not in done.stdout


def test_a_forgiven_difference_is_shown_as_it_was_written():
    lines = run("score", "in 2020 we met", "in twenty twenty we met").stdout.splitlines()
    assert lines[-3:] == ["REF  in 2020          we met", "HYP  in twenty twenty we met", "        ~"]
    assert "Style         1 difference forgiven (1 number); 50.00% under standard" in lines


@pytest.mark.parametrize(
    "arguments",
    [
        ("ref.txt", "hyp.txt"),
        ("my ref.txt", "my hyp.txt"),
        ("gold.out", "system.out"),
        ("data/test/text", "exp/decode/text"),
        ("./my refs", "./my hyps"),
        ("refs", "hyps"),
        ("set_a", "set_b"),
        ("truht", "vendro"),
        ("truth", "nothing here"),
        ("truth", ""),
        ("truth", "vendor", "another"),
    ],
)
def test_a_mistyped_file_is_not_scored_as_text(arguments):
    write(truth="a b", vendor="a c")
    assert "There is no file or folder" in refusal("score", *arguments)
    run("score", "--text", *arguments)


@pytest.mark.parametrize(
    "texts",
    [
        ("it costs 3.50", "and/or more"),
        ("go to example.com now", "Hello."),
        ("价格是3.5元", "价格"),
        ("", "a b"),
    ],
)
def test_sentences_are_not_taken_for_files(texts):
    assert as_json("score", *texts)["inputs"] == []


def test_two_bare_words_are_scored_but_not_silently():
    done = run("score", "kitten", "sitting", "--unit", "character", "--json")
    assert json.loads(done.stdout)["metrics"]["errors"] == 3
    assert "No files have these names" in done.stderr


def test_folders_pair_by_name_without_recordings_or_hidden_files():
    write(
        r__a_txt="one two",
        r__sub__b_txt="three",
        r__a_wav="\0",
        r___notes="x",
        h__a_txt="one too",
        h__sub__b_txt="three",
    )
    result = as_json("score", "r", "h")
    assert (result["coverage"]["utterances"], result["metrics"]["errors"]) == (2, 1)
    Path("empty").mkdir()
    assert "holds no transcripts" in refusal("score", "r", "empty")


def test_standard_input_can_be_a_side_of_a_ranking():
    rows = as_json("score", "-", HYPOTHESIS, CANDIDATE, "--speakers", SPEAKERS, stdin=REFERENCE.read_text())
    assert [(Path(row["system"]).name, row["rank"], row["tied_with_best"]) for row in rows] == [
        ("candidate.txt", 1, True),
        ("hypothesis.txt", 2, False),
    ]
    assert rows[1]["result"] == as_json("score", REFERENCE, HYPOTHESIS, "--speakers", SPEAKERS) | {
        "inputs": rows[1]["result"]["inputs"]
    }


def test_a_ranking_names_the_system_that_a_warning_is_about():
    write(part_txt="".join(CANDIDATE.read_text().splitlines(keepends=True)[:20]))
    done = run("score", REFERENCE, CANDIDATE, "part.txt")
    assert re.search(r"1 +\S*candidate.txt .* best\n2 +part.txt", done.stdout)
    assert "part.txt: 4 of 24 references have no hypothesis" in done.stderr


def test_a_ranking_names_the_system_that_is_refused():
    write(extra_txt=CANDIDATE.read_text() + "zoe-01 one more\n")
    assert "extra.txt" in refusal("score", REFERENCE, CANDIDATE, "extra.txt")


def test_folders_that_the_shell_expanded_are_not_ranked():
    write(r__a_txt="one", r__b_txt="two", h__a_txt="one", h__b_txt="two")
    assert "folders themselves" in refusal("score", "r/a.txt", "r/b.txt", "h/a.txt", "h/b.txt")


def test_one_argument_is_a_table():
    write(pairs_csv="id,reference,hypothesis,accent\n1,a b,a c,north\n2,d,d,south\n")
    result = as_json("score", "pairs.csv", "--by", "accent", "--errors", "--align")
    assert [item["value"] for item in result["slices"][0]["items"]] == ["north", "south"]
    assert result["error_analysis"]["substitutions"] == [{"reference": "b", "hypothesis": "c", "count": 1}]
    assert [utterance["id"] for utterance in result["utterances"]] == ["1"]


@pytest.mark.parametrize("command", ["score", "submit"])
def test_every_option_and_setting_has_a_flag(command):
    flags = set(re.findall(r"^  --([\w-]+)", run(command, "--help").stdout, re.MULTILINE))
    assert {name.replace("_", "-") for name in (*Options.model_fields, *ReadSettings.model_fields)} <= flags


@pytest.mark.parametrize(
    "flags",
    [["words.txt"], ["words.json"], ["[noise], big cat"], ['["[noise]"]', "--keywords", "big cat"]],
)
def test_a_list_comes_from_a_file_commas_or_json(flags):
    write(words_txt="\ufeff[noise]\r\n\r\nbig cat\r\n", words_json='[\n "[noise]", "big cat"]')
    result = as_json(
        "score", "[noise] big cat", "[noise] big hat", "--normalizer", "standard", "--keywords", *flags
    )
    assert result["metrics"]["keyword_recall"] == 0.5


def test_mappings_and_repeated_choices_reach_the_engine():
    flags = [
        "--replacements",
        '{"colour": "color"}',
        "--extra-metrics",
        "cer,chrf",
        "--extra-metrics",
        "bleu",
    ]
    metrics = as_json("score", "the colour", "the color", *flags)["metrics"]
    assert metrics["errors"] == 0
    assert {"cer", "chrf", "bleu"} <= metrics.keys()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keywords", "keywords.txt"], "no file 'keywords.txt'"),
        (["--replacements", "{a"], "JSON"),
        (["--extra-metrics", "cer,rouge"], "'rouge' is not one of"),
        (["--keep-case", "--normalizer", "lower"], "Error: --keep-case needs the normalizer"),
        (["--encoding", "klingon"], "--encoding: "),
        (["--by", "accent"], "No utterance has a value for 'accent'"),
        (["--keep-cas"], "--keep-case"),
        (["--export", "csv", "--json"], "--export takes"),
    ],
)
def test_a_fault_is_one_line(flags, message):
    assert message in refusal("score", REFERENCE, HYPOTHESIS, *flags)


def test_the_setting_that_a_refusal_names_has_effect(monkeypatch):
    monkeypatch.setenv("WERDICT_MAX_TOKENS", "2")
    assert "WERDICT_MAX_TOKENS" in refusal("score", "a b c", "a b")


def test_an_undefined_rate_is_not_a_number():
    assert run("score", "", "a b", "--errors", "--by", "length").stdout.startswith("WER undefined")


def test_matched_speakers_and_every_list_are_shown():
    write(
        r_stm="call 1 ana 0 1 take aspirin now\ncall 1 ben 1 2 fine\n",
        h_stm="call 1 x 0 1 take asp now\ncall 1 y 1 2 fine\n",
    )
    flags = ["--keywords", "aspirin", "--vocabulary", "take,now,fine", "--concepts", '{"drug": ["aspirin"]}']
    shown = run("score", "r.stm", "h.stm", "--extra-metrics", "cpwer", "--errors", *flags).stdout
    for row in (r"ana +x +33.33%", r"aspirin +1 +0.00% +undefined", r"aspirin +1 +1\n", r"drug +1 +0 +1 +0"):
        assert re.search(row, shown), shown


def test_a_terminal_is_told_once_that_kernels_are_compiled(capsys, monkeypatch):
    import numba

    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    kernels = [numba.njit(lambda: 1), numba.njit(lambda: 2)]
    for expected in (1, 0):
        with explaining_compilation():
            assert [kernel() for kernel in kernels] == [1, 2]
        assert capsys.readouterr().err.count("Compiling the aligner") == expected

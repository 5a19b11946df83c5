import csv
import io
import json
import subprocess

import pytest

from tests.analysis.builders import corpus_of, librispeech, scored
from tests.prerequisites import program
from werdict.errors import InputError
from werdict.exports import export
from werdict.formats import Upload, read_corpus
from werdict.model.options import Options
from werdict.scoring import score_corpus


def text_of(result, format):
    return b"".join(export(result, format).chunks).decode()


def rows_of(result, format="csv"):
    return list(csv.DictReader(io.StringIO(text_of(result, format), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2", "@SUM(A1)", "\t=1", "  =1", "\r=1", "＝1"])
def test_a_formula_stays_text_in_every_column(text):
    corpus = corpus_of([(text, text)], ids=[text], speakers=[text], metadata={"note": [text], "gain": [-3]})
    result = scored(corpus, normalizer="none")
    (row,) = rows_of(result)
    assert {row[name] for name in ("id", "reference", "hypothesis", "speaker", "metadata.note")} == {
        f"'{text}"
    }
    assert row["metadata.gain"] == "-3"
    assert rows_of(result, "words")[0]["word"] == f"'{text.strip()}"


def test_no_cell_is_a_formula_where_the_separator_is_a_semicolon():
    table = b"".join(export(scored([("a;=1+1;b\n@c;", "a")]), "csv").chunks).decode()
    cells = [cell for row in csv.reader(io.StringIO(table), delimiter=";") for cell in row]
    assert {"'=1+1", "'@c"} <= {*cells}


def test_csv_keeps_any_text_and_leaves_an_undefined_rate_empty():
    first, second = rows_of(scored([('a "b",\nc; é', "a"), ("", "x")]))
    assert (first["reference"], first["errors"], first["error_rate"]) == ('a "b",\nc; é', "3", "0.75")
    assert second["error_rate"] == ""


def test_json_exports_hold_what_the_result_does():
    result = scored(corpus_of([("a b", "a\nc"), ("d", "")], metadata={"serial": [2**70, 1]}))
    lines = text_of(result, "jsonl").splitlines()
    assert list(map(json.loads, lines)) == [utterance.to_dict() for utterance in result.utterances]
    summary = json.loads(text_of(result, "json"))
    assert summary.items() >= result.to_dict().items()
    assert [slices["by"] for slices in summary["slices"]] == ["length", "serial"]


def test_aligned_text_has_sclites_own_lines(data):
    def lines(text):
        return [
            line.rstrip()
            for line in text.splitlines()
            if line.startswith(("id:", "Scores:", "REF:", "HYP:", "Eval:"))
        ]

    files = ["-r", data / "short/ref.trn", "trn", "-h", data / "short/rnnt.trn", "trn"]
    command = [program("sctk"), "sclite", *files, "-i", "spu_id", "-f", "0", "-o", "pra", "stdout"]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ours = text_of(scored(librispeech(data, "rnnt"), normalizer="sclite"), "txt")
    assert lines(ours) == lines(theirs)


def test_aligned_text_wraps_keeps_case_that_counts_and_holds_no_control_codes():
    corpus = corpus_of([("Word " * 1000 + "\x1b[2J", "word " * 1000)], ids=["a\nREF: b"])
    text = text_of(scored(corpus, normalizer="none"), "txt")
    assert max(map(len, text.splitlines())) < 1010
    assert (text.count("Word"), text.count("word ") + text.count("word\n")) == (1000, 1000)
    assert "\x1b" not in text
    assert "id: (a\\nREF: b)" in text


def test_a_large_export_comes_in_pieces():
    chunks = list(export(scored([("a b c " * 20, "a b")] * 2000), "csv").chunks)
    assert len(chunks) > 3
    assert max(map(len, chunks)) < 70_000


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(InputError, match="csv, jsonl"):
        export(scored([("a", "a")]), "pdf")


def test_exports_keep_the_times_of_utterances_and_words():
    sides = {
        "reference": ("r.stm", b"call A ann 1 4.5 a b\n"),
        "hypothesis": ("h.ctm", b"call A 1 1 a\ncall A 3 1 x\n"),
    }
    corpus, provenance = read_corpus(**{role: [Upload(*file)] for role, file in sides.items()})
    result = score_corpus(corpus, Options(), provenance)
    table, lines, text = (b"".join(export(result, kind).chunks).decode() for kind in ("csv", "jsonl", "txt"))
    (row,) = csv.DictReader(table.splitlines())
    assert (row["start"], row["end"], "Times: 1.0 4.5" in text) == ("1.0", "4.5", True)
    assert [(step["start"], step["end"]) for step in json.loads(lines)["alignment"]] == [(1, 2), (3, 4)]

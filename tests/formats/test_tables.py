import csv
import datetime
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, rows, side, workbook

CLEAN = [("u1", "hello world", "hello word"), ("u2", "good day", "")]
HEADER = ("id", "reference", "hypothesis")
CELLS = st.text(st.sampled_from("ab é,;|\t\"'\n"), max_size=8).map(lambda text: f"a{text}")
TABLES = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6).map(
    lambda pairs: [(f"u{row}", *pair) for row, pair in enumerate(pairs)]
)


@given(TABLES, st.sampled_from(",;|\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.booleans())
@settings(max_examples=400)
def test_what_the_csv_module_writes_comes_back(table, delimiter, quoting, titled):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, quoting=quoting).writerows(
        [["Results"], []] * titled + [HEADER, *table]
    )
    assert read_rows(pairs={"t.csv": written.getvalue()}) == table


@given(TABLES, st.booleans(), st.booleans())
def test_json_records_come_back(table, as_lines, escaped):
    records = [json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=escaped) for row in table]
    assert read_rows(pairs={"t.json": "\n".join(records) if as_lines else f"[{','.join(records)}]"}) == table


@given(TABLES)
@settings(max_examples=20)
def test_workbooks_come_back(table):
    assert read_rows(pairs={"t.xlsx": workbook(data=[HEADER, *table])}) == table


@pytest.mark.parametrize(
    "text",
    [
        "ID;Reference;Hypothesis\r\nu1;hello world;hello word\r\nu2;good day;",
        "sep=;\nid;reference;hypothesis\nu1;hello world;hello word\nu2;good day;\n",
        "Run 7,,\nText,,\n,,\nid,reference,hypothesis\nu1,hello world,hello word\n,,\n\nu2,good day,\n,,\n",
        "Utterance ID,Ground Truth,ASR Output,,\nu1,hello world,hello word,,\nu2,good day,,,\n",
        ",id,ref,hyp\n0,u1,hello world,hello word\n1,u2,good day,\n",
        "id\ttext\tpred_text\nu1\thello world\thello word\nu2\tgood day\n",
        "id,reference,transcript\nu1,hello world,hello word\nid,reference,transcript\nu2,good day\n",
        'id, reference, hypothesis\nu1, "hello world", "hello word"\nu2, good day, \n',
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
def test_tables_as_people_save_them(name, text):
    assert read_rows(pairs={name: text}) == CLEAN


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "texts",
    [
        ['"open', "b", "c"],
        ['"open', "b", 'close"'],
        ['"yes" he said', "b", '5" nail'],
        ['"a', '"b', '"c'],
        ['"open', 'close"', "c"],
    ],
)
def test_stray_quotes_swallow_nothing(delimiter, texts):
    table = [(f"u{row}", text, "x") for row, text in enumerate(texts)]
    assert read_rows(pairs={"t.csv": "\n".join(map(delimiter.join, [HEADER, *table]))}) == table


def test_tab_separated_quotes_are_text():
    assert side({"t.tsv": 'id\ttext\nu1\t"Go."\n'}).texts == ['"Go."']


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("id,ref,hyp\nu1,a,a\nu2,well, yes,yes\n", 3),
        ("id,ref,hyp\nu1,a,a\n\nu1,b,b\n", 4),
        ("id,ref,hyp\nu1,a,a\n,b,b\n", 3),
        ("id,ref,hyp\nu1,a,a\nTotal: 1 row\n", 3),
        ("id,ref,hyp\nu1,a,a\nExported today,,\n", 3),
        ("id,ref,hyp\nu1,wrapped\nhere,a\n", 3),
        ('ref,hyp\n"a,a\nb,b\nc",c\n', 2),
        ("id,ref,ref,hyp\nu1,a,a,a\n", 1),
        ("id,said,heard\nu1,a,a\n", 1),
        ("id,ref,hyp,prediction\nu1,a,a,b\n", 1),
    ],
)
def test_bad_rows_are_named(text, line):
    fault = refusal(pairs={"t.csv": text})
    assert (fault.file, fault.line) == ("t.csv", line)


def test_columns_given_outright():
    table = {"t.csv": "Run 7\nnr,said,heard,who,age\n7,a,b,ann,30\n"}
    corpus, _ = read(
        pairs=table, id_column="NR", reference_column="said", hypothesis_column="heard", speaker_column="4"
    )
    assert rows(corpus) == [("7", "a", "b")]
    assert (corpus.reference.speakers, corpus.reference.metadata) == (["ann"], {"age": ["30"]})
    assert read_rows(pairs={"t.csv": "a,b\nc,d\n"}, reference_column="1", hypothesis_column="2") == [
        ("1", "a", "b"),
        ("2", "c", "d"),
    ]


def test_one_table_a_side():
    assert (
        read_rows(
            {"r.tsv": "u1\thello world\nu2\tgood day\n"}, {"h.csv": "id,text,hyp\nu2,no,\nu1,no,hello word\n"}
        )
        == CLEAN
    )
    assert read_rows({"r.csv": "text\na\nb\n"}, {"h.csv": 'text\n""\nb\n'}) == [
        ("1", "a", ""),
        ("2", "b", "b"),
    ]


def test_ids_under_an_unknown_name_are_not_left_to_position():
    assert read_rows({"r.csv": "take,text\nx,a\ny,b\n"}, {"h.csv": "take,text\ny,b\nx,a\n"}) == [
        ("x", "a", "a"),
        ("y", "b", "b"),
    ]


def test_several_reference_columns():
    corpus, provenance = read(pairs={"t.csv": "reference,reference_2,ref3,hyp\na,b,c,x\nd,,,y\n,e,,z\n"})
    assert (corpus.reference.texts, corpus.reference.alternatives) == (
        ["a", "d", "e"],
        [["b", "c"], None, None],
    )
    assert "closest counts" in provenance.warnings[0]
    listed, _ = read(pairs={"t.jsonl": '{"references": ["a", "b"], "hypothesis": "b"}'})
    assert listed.reference.alternatives == [["b"]]


def test_workbook_as_people_keep_it():
    sheet = [
        ["Results"],
        [],
        [None, "ID", "Reference", "Hypothesis"],
        [None, 7, 42, None],
        [],
        [None, 8, "b", "c"],
    ]
    assert read_rows(pairs={"t.xlsx": workbook(notes=[["Read me"]], data=sheet)}) == [
        ("7", "42", ""),
        ("8", "b", "c"),
    ]


def test_workbook_in_doubt_or_damaged():
    two = {"t.xlsx": workbook(one=[HEADER, CLEAN[0]], two=[HEADER, CLEAN[1]])}
    assert "`sheet`" in refusal(pairs=two).remedy
    assert read_rows(pairs=two, sheet="two") == CLEAN[1:]
    assert (
        refusal(pairs={"t.xlsx": workbook(data=[HEADER, ["u1", datetime.date(2020, 3, 4), "a"]])}).line == 2
    )
    for lost in ("#NAME?", "=A1"):
        assert refusal(pairs={"t.xlsx": workbook(data=[HEADER, ["u1", lost, "a"]])}).line == 2
    assert read_rows(pairs={"t.xlsx": workbook(data=[[*HEADER, "wer"], [*CLEAN[0], "#DIV/0!"]])}) == CLEAN[:1]
    assert refusal(pairs={"t.xlsx": b"not a workbook"}).code == "malformed_file"
    assert refusal(pairs={"t.xlsx": workbook(data=[HEADER, {"XFD": "far"}])}).code == "too_many_columns"


def test_nemo_manifest():
    records = [
        {"audio_filepath": "/a/x.wav", "offset": offset, "duration": 1.5, "text": "a", "pred_text": "b"}
        for offset in (0, 1.5)
    ]
    corpus, provenance = read(pairs={"manifest.json": "\n".join(map(json.dumps, records))})
    assert rows(corpus) == [("/a/x.wav", "a", "b"), ("/a/x.wav@1.5", "a", "b")]
    assert corpus.reference.metadata["duration"] == [1.5, 1.5]
    assert provenance.readings[0]["format"] == "jsonl"


@pytest.mark.parametrize(
    "value",
    [
        {"1": "a", "2": "b"},
        {"1": {"text": "a"}, "2": {"text": "b"}},
        ["a", "b"],
        [{"id": 1, "Text": "a"}, {"id": 2.0, "Text": "b"}],
        {"version": 1, "utterances": [{"id": "1", "text": "a"}, {"id": "2", "text": "b"}]},
        {"id": [1, 2], "text": ["a", "b"]},
    ],
)
def test_json_shapes(value):
    found = side({"t.json": json.dumps(value, indent=1)})
    assert (found.ids_or_positions(), found.texts) == (["1", "2"], ["a", "b"])


def test_repeated_keys_are_repeated_ids():
    assert refusal({"r.json": '{"u1": "a", "u1": "b"}'}, "a").code == "duplicate_id"


@pytest.mark.parametrize(
    "second",
    [
        '{"id": "2", "ref": "a", "hyp": ',
        '{"id": "1", "ref": "a", "hyp": "a"}',
        '{"id": "2", "hyp": "a"}',
        '{"id": "2", "ref": ["a"], "hyp": "a"}',
        '{"id": "2", "ref": "\\u0000", "hyp": "a"}',
        '{"id": "2", "ref": "\\ud800", "hyp": "a"}',
        '{"id": "2", "ref": "a", "hyp": "a", "x": ' + "[" * 40 + "]" * 40 + "}",
        "[]",
    ],
)
def test_bad_json_lines_are_named(second):
    fault = refusal(pairs={"t.jsonl": '{"id": "1", "ref": "a", "hyp": "a"}\n\n' + second})
    assert (fault.file, fault.line) == ("t.jsonl", 3)


def test_keys_that_appear_late_in_a_long_file_stay_on_their_rows():
    records = [{"id": row, "ref": "word " * 50, "hyp": "a"} for row in range(3000)]
    records[2500] |= {"accent": "scottish"}
    del records[2600]["hyp"]
    corpus, _ = read(pairs={"t.jsonl": "\n".join(map(json.dumps, records))})
    assert corpus.reference.metadata["accent"] == [None] * 2500 + ["scottish"] + [None] * 499
    assert [row for row, missing in enumerate(corpus.missing) if missing] == [2600]


def test_numbers_that_json_lacks_are_null_in_a_file():
    corpus, _ = read(pairs={"t.jsonl": '{"ref": "say \\"NaN\\"", "hyp": NaN, "wer": -Infinity}'})
    assert (corpus.reference.texts, corpus.missing) == (['say "NaN"'], [True])


def test_whispers_table_is_one_document():
    found = side({"talk.tsv": "start\tend\ttext\n0\t1500\tgood\n1500\t3000\tday\n"})
    assert found.texts == ["good day"]
    assert found.segments[0][1] == ("day", None, 1.5, 3.0, None)


def test_excel_quotes_commas_even_between_tabs():
    saved = 'Reference\tHypothesis\r\n"yes, sir"\tyes sir\r\n'.encode("utf-16")
    assert read_rows(pairs=saved) == [("1", "yes, sir", "yes sir")]
    assert read_rows(pairs='ref\thyp\n"yes, sir"\tyes, sir\n') == [("1", '"yes, sir"', "yes, sir")]


def test_keywords_in_braces_that_are_not_json_are_refused():
    fault = refusal(pairs={"p.tsv": "ref\thyp\tkeywords\na\tb\t{'a': 2}\n"})
    assert (fault.code, fault.line) == ("invalid_value", 2)


def test_a_long_number_that_excel_has_rounded_is_refused_as_a_text():
    def card(number):
        return {"t.xlsx": workbook(sheet=[HEADER, ("u1", number, "four")])}

    assert read_rows(pairs=card(411111111111111)) == [("u1", "411111111111111", "four")]
    assert "Excel has changed" in refusal(pairs=card(4111111111111110)).detail


@pytest.mark.parametrize("name", ["h.json", "h.jsonl"])
def test_a_hard_space_is_removed_where_json_escapes_its_ampersand(name):
    record = r'{"id": "u1", "text": "a\u0026nbsp;b \u0026\u0026 c\\u0026nbsp;"}'
    assert side({name: record}).texts == [r"a b && c\u0026nbsp;"]

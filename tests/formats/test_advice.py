"""Following a refusal's advice gives the right texts."""

import bz2
import io
import json
import wave

import openpyxl
import pytest

from tests.formats.reading import read, read_rows, refusal, zipped

SRT = "1\n00:00:00,000 --> 00:00:01,000\na b c\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("řidič", "cp1250"),
        ("привет", "cp1251"),
        ("café", "Windows-1252"),
        ("مرحبا", "cp1256"),
        ("你好", "gbk"),
        ("這裡", "big5"),
    ],
)
@pytest.mark.parametrize("role", ["reference", "hypothesis"])
def test_naming_one_sides_encoding(text, encoding, role):
    sides = {"reference": f"a\n{text}", "hypothesis": f"a\n{text}"}
    sides[role] = sides[role].encode(encoding)
    fault = refusal(**sides)
    assert (fault.file, fault.line) == ("file.txt", 2)
    assert f"`{role}_encoding`" in fault.remedy and encoding in fault.remedy
    assert read_rows(**sides, **{f"{role}_encoding": encoding})[1] == ("2", text, text)


def test_an_encoding_for_all_files_never_garbles_one_in_utf8():
    legacy = "привет".encode("cp1251")
    assert "`hypothesis_encoding` to utf-8" in refusal(legacy, "привет", encoding="cp1251").remedy
    right = [("1", "привет", "привет")]
    assert read_rows(legacy, "привет", encoding="cp1251", hypothesis_encoding="utf-8") == right
    assert read_rows(legacy, "привет".encode("utf-8-sig"), encoding="cp1251") == right


@pytest.mark.parametrize(
    ("reference", "hypothesis", "setting", "value"),
    [
        ("a b c", {"h.json": '["a b", "c"]'}, "format", "document"),
        (
            "a b c",
            {"h.json": json.dumps([{"text": "a b", "mood": 1}, {"text": "c", "mood": 2}])},
            "format",
            "document",
        ),
        ("a\nb\nc", {"h.csv": "text,mood\na b c,glad\n"}, "format", "document"),
        ("1 a\n2 b c\n", {"h.csv": "id,text\n7,1 a\n8,2 b c\n"}, "reference_format", "lines"),
        ("ann a\nbob b c\n", {"h.csv": "id,text\nx1,ann a\nx2,bob b c\n"}, "pair_by_position", True),
        ("u1 a b c", {"h.csv": "id,ref,hyp\nu1,x y z,a b c\n"}, "ignore_own_references", True),
        ({"r.csv": "id,said\nu1,a\n"}, "u1 a", "reference_column", "said"),
        ("u1 a", "u1 a\nu2 b", "ignore_extra_hypotheses", True),
    ],
)
def test_the_setting_that_is_named_gives_equal_texts(reference, hypothesis, setting, value):
    assert f"`{setting}`" in refusal(reference, hypothesis).remedy
    assert all(ours == theirs for _, ours, theirs in read_rows(reference, hypothesis, **{setting: value}))


@pytest.mark.parametrize("stated", ["document", "lines"])
@pytest.mark.parametrize(
    "content", [SRT, '{"text": "a b c"}', "token|speaker\na|1\nb|1\nc|1", "Speaker 1: a b c"]
)
def test_syntax_is_never_speech(content, stated):
    assert read_rows("a b c", content, format=stated) == [("1", "a b c", "a b c")]


def sound():
    saved = io.BytesIO()
    with wave.open(saved, "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(b"\xff\x80" * 50)
    return saved.getvalue()


@pytest.mark.parametrize("stated", [None, "document"])
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (sound(), "sound"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "PDF"),
        (bz2.compress(b"a"), "archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Office"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "Word"),
        (b"<?xml version='1.0'?><tt/>", "XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_a_reader_is_named_and_no_setting_is_advised(content, kind, stated):
    fault = refusal("a", content, format=stated)
    assert fault.code == "unsupported_format" and kind in fault.detail
    assert "UTF-8" not in fault.remedy and "`" not in fault.remedy


@pytest.mark.parametrize(
    ("shown", "is_refused"),
    [("0%", True), ('"$"0.00', True), ("000", True), ("#,##0", True), ("0", False), ("@", False)],
)
def test_a_number_that_excel_shows_otherwise_is_refused(shown, is_refused):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].number_format = 1, "0%"
    sheet = book.create_sheet("pairs")
    for row in (["ref", "hyp", "rate"], [1000, "1000", 0.5]):
        sheet.append(row)
    sheet["A2"].number_format, sheet["C2"].number_format = shown, "0%"
    book.save(saved := io.BytesIO())
    if is_refused:
        assert refusal(pairs=saved.getvalue()).line == 2
    else:
        assert read_rows(pairs=saved.getvalue()) == [("1", "1000", "1000")]


@pytest.mark.parametrize(
    ("own", "warnings"),
    [
        (["TURN ON THE LIGHT", "i have 20 hens"], 0),
        (["turn on the lights", "I have twenty hens"], 1),
        (["", ""], 0),
    ],
)
def test_own_references_may_be_normalized_or_corrected(own, warnings):
    table = "id,text,pred_text\nu2,{1},b\nu1,{0},a\n".format(*own)
    corpus, provenance = read("u1 Turn on the light.\nu2 I have 20 hens\n", {"h.csv": table})
    assert (corpus.hypothesis.texts, corpus.hypothesis.metadata) == (["a", "b"], {})
    assert len(provenance.warnings) == warnings


def test_own_references_that_changed_places_are_refused_however_alike():
    fault = refusal("u1 light on\nu2 light off\n", {"h.csv": "id,ref,hyp\nu1,light off,a\nu2,light on,b\n"})
    assert all(shown in fault.detail for shown in ("'u1'", "'light on'", "'light off'"))


@pytest.mark.parametrize("table", ["id,ref,hyp\nu1,a,{}\n", "ref,hyp\na,{}\n"])
def test_two_systems_are_never_pooled_as_shards(table):
    tables = {"a.csv": table.format("x"), "b.csv": table.format("y")}
    assert refusal(pairs=tables).code == "several_systems"
    assert [read_rows(pairs={name: text})[0][2] for name, text in tables.items()] == ["x", "y"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["hello there", "привет мир", "你好 世界"])
def test_utf16_without_a_mark_is_named_with_its_byte_order(text, encoding):
    assert f"`reference_encoding` to {encoding}." in refusal(text.encode(encoding), text).remedy
    assert read_rows(text.encode(encoding), text, reference_encoding=encoding) == [("1", text, text)]


def test_an_encoding_that_is_stated_for_a_file_in_utf8_is_used_with_a_warning():
    (warning,) = read("привет", "привет", reference_encoding="cp1251")[1].warnings
    assert "leave out `reference_encoding`" in warning
    assert not read("привет".encode("cp1251"), "привет", reference_encoding="cp1251")[1].warnings


def manifest(**columns):
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return {
        "m.jsonl": "".join(json.dumps({"id": f"u{row}", **one}) + "\n" for row, one in enumerate(records))
    }


SAID, HEARD = ["Good morning.", "Thank you all."], ["good warning", "thank you"]


@pytest.mark.parametrize("name", ["pred_str", "generated_text", "whisper-large-v3"])
def test_a_copy_of_the_references_is_not_scored_in_place_of_a_column_with_an_unknown_name(name):
    sides = "u0 GOOD MORNING\nu1 THANK YOU ALL\n", manifest(text=SAID, accent=["us", "uk"], **{name: HEARD})
    fault = refusal(*sides)
    assert repr(name) in fault.detail and "`hypothesis_column`" in fault.remedy
    assert read(*sides, hypothesis_column=name)[0].hypothesis.texts == HEARD
    assert read(*sides, hypothesis_column="text")[0].hypothesis.texts == SAID


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ({}, {"text": SAID, "note": ["a noisy line", "second take"], "snr": [3, 9]}),
        ({}, {"text": HEARD, "draft": ["good warming", "thank"]}),
        ({}, {"hypothesis": SAID, "baseline": HEARD}),
        ({"draft": HEARD}, {"text": SAID, "draft": HEARD}),
    ],
)
def test_other_columns_do_not_stop_a_hypothesis_from_being_scored(reference, hypothesis):
    corpus, _ = read(manifest(text=SAID, **reference), manifest(**hypothesis))
    assert corpus.hypothesis.texts == next(iter(hypothesis.values()))


@pytest.mark.parametrize(
    ("header", "start"), [("said,heard", ""), ("Datei,Soll,Ist", "u{},"), ("Nr,Soll Text,Ist Text", "{},")]
)
def test_columns_that_are_given_by_number_never_score_their_header(header, start):
    texts = ["ja gut", "nein danke"]
    body = "".join(f"{start.format(row)}{text},{text}\n" for row, text in enumerate(texts))
    *_, said, heard = names = header.split(",")
    numbers = {"reference_column": str(len(names) - 1), "hypothesis_column": str(len(names))}
    table = {"p.csv": f"{header}\n{body}"}
    assert "names in place of numbers" in refusal(pairs=table, **numbers).remedy
    assert read(pairs=table, reference_column=said, hypothesis_column=heard)[0].reference.texts == texts
    assert read(pairs={"p.csv": body}, **numbers)[0].reference.texts == texts


@pytest.mark.parametrize(
    "body", ["yes,no\nup,up\ngo,go\n", "Hi,Hi\na b,a b\nc d,c d\n", "Hi.,hi\na b,a b\nc d,c d\n"]
)
def test_a_short_first_row_is_speech(body):
    assert len(read_rows(pairs={"p.csv": body}, reference_column="1", hypothesis_column="2")) == 3


@pytest.mark.parametrize(
    ("path", "nest"),
    [
        ("result.text", lambda text: {"text": text, "language": "en"}),
        ("nbest", lambda text: [text, "could warn", "tank"]),
        ("nbest.text", lambda text: [{"text": text, "score": -1}, {"text": "tank", "score": -2}]),
        ("segments.text", lambda text: [{"text": word} for word in text.split()]),
    ],
)
def test_a_copy_of_the_references_is_not_scored_in_place_of_nested_output(path, nest):
    def sides(text, nested):
        return manifest(text=SAID), manifest(text=text, **{path.split(".")[0]: [*map(nest, nested)]})

    assert repr(path) in refusal(*sides(SAID, HEARD)).detail
    assert read(*sides(SAID, HEARD), hypothesis_column="text")[0].hypothesis.texts == SAID
    for texts in (SAID, HEARD):
        assert read(*sides(texts, texts))[0].hypothesis.texts == texts


def test_an_added_key_makes_vosks_results_a_table_only_if_it_could_hold_ids():
    def results(**added):
        words = [[{"word": word} for word in text.split()] for text in HEARD]
        columns = {"text": HEARD, "result": words, **added}
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return {"out.json": json.dumps(rows)}

    for added in ({"confidence": [0.9, 0.8]}, {"language": ["en", "en"]}, {"final": [True, True]}):
        (text,) = read(" ".join(SAID), results(**added))[0].hypothesis.texts
        assert text.split() == " ".join(HEARD).split()
    for name in ("id", "clip_name"):
        assert read(manifest(text=SAID), results(**{name: ["u1", "u0"]}))[0].hypothesis.texts == HEARD[::-1]

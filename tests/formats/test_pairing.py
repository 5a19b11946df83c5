import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.reading import read, read_rows, refusal, rows, side, stored
from werdict.errors import InputError
from werdict.formats import pair_stored
from werdict.formats.pairing.pair import Rules, pair
from werdict.model.corpus import Corpus, Transcripts

SIDES = st.dictionaries(st.sampled_from("abcdefg"), st.text("xy ", max_size=3), min_size=1)
SRT = "1\n00:00:00,000 --> 00:00:01,000\nhello there\n"


@given(SIDES, SIDES)
def test_pairing_by_id_is_a_dictionary_lookup(references, hypotheses):
    hypotheses = hypotheses | {next(iter(references)): "x"}
    reference = Transcripts([*references.values()], [*references])
    hypothesis = Transcripts([*hypotheses.values()], [*hypotheses], metadata={"own": [*hypotheses]})
    paired = pair(reference, hypothesis, Rules(ignore_extra_hypotheses=True))
    assert rows(paired.corpus) == [
        (name, text, hypotheses.get(name, "")) for name, text in references.items()
    ]
    assert (paired.corpus.missing or [False] * len(references)) == [
        name not in hypotheses for name in references
    ]
    assert paired.corpus.hypothesis.metadata["own"] == [
        name if name in hypotheses else None for name in references
    ]
    assert paired.ignored_hypotheses == len(hypotheses.keys() - references.keys())


def test_extra_and_repeated_ids_are_named():
    extra = refusal("u1 a\n", "".join(f"u{number} a\n" for number in range(1, 9)))
    assert "'u2', 'u3', 'u4', 'u5', 'u6' and 2 more" in extra.detail
    repeated = refusal("u1 a\nu2 b\n\nu1 c\n", "u1 a\n")
    assert (repeated.code, repeated.line) == ("duplicate_id", 4)
    assert refusal("u1 a\nu2 b\n", "x1 a\nx2 b\n", ignore_extra_hypotheses=True).code == "extra_hypotheses"


@pytest.mark.parametrize(
    "empty",
    [{"h.txt": ""}, {"h.csv": "id,text\n"}, {"h.jsonl": "\n"}, {"h.json": "[]"}, {"h.ctm": ";; none\n"}],
)
def test_no_utterances(empty):
    assert refusal("u1 a\n", empty).code == refusal(empty, "u1 a\n").code == "empty_input"


def test_a_file_of_no_bytes_is_a_silent_recording_only_if_said_to_be():
    assert refusal({"r.srt": SRT}, {"h.srt": ""}).code == "empty_input"
    assert read_rows({"r.srt": SRT}, "", hypothesis_format="document") == [("1", "hello there", "")]


def test_ids_on_one_side_only():
    files = "u1 a cat\nu2 a dog\n", "a hat\na dog\n"
    assert refusal(*files).code == "ids_on_one_side"
    wanted = [("u1", "a cat", "a hat"), ("u2", "a dog", "a dog")]
    assert read_rows(*files, pair_by_position=True) == wanted
    assert read_rows(*files, reference_format="kaldi", hypothesis_format="lines") == wanted


def test_a_position_is_an_id():
    assert read_rows("a\nb\n", {"h.csv": "id,text\n2,y\n1,x\n"}) == [("1", "a", "x"), ("2", "b", "y")]
    assert refusal(stored(side("a\nb\nc\n")), "a\nb\n").code == "unequal_counts"
    assert read(stored(side("a\nb\nc\n")), {"h.csv": "id,text\n3,c\n"})[0].missing == [True, True, False]


@pytest.mark.parametrize(
    ("ours", "theirs"), [(["007", "100"], ["7", "100.0"]), (["a", "b"], ["/data/a.wav", "C:\\b.flac"])]
)
def test_ids_that_a_tool_has_respelled(ours, theirs):
    paired = pair(Transcripts(["x", "y"], ours), Transcripts(["y", "x"], theirs[::-1]), Rules())
    assert paired.corpus.hypothesis.texts == ["x", "y"]
    assert paired.warnings


def test_files_pair_by_name_whatever_their_formats():
    corpus, provenance = read(
        {"a.txt": "hello\nthere\n", "b.txt": "bye", "c.txt": "so", "d.txt": "x"},
        {"b.json": '{"text": "by"}', "a.srt": SRT, "d.txt": ""},
    )
    assert rows(corpus) == [
        ("a", "hello there", "hello there"),
        ("b", "bye", "by"),
        ("c", "so", ""),
        ("d", "x", ""),
    ]
    assert corpus.missing == [False, False, True, False]
    assert [reading["format"] for reading in provenance.readings] == ["document", "json", "srt", "document"]
    assert read_rows({"a.ref.txt": "x", "b.ref.txt": "y"}, {"hyp_b.txt": "y", "a.hyp.txt": "x"})[1] == (
        "b.ref",
        "y",
        "y",
    )


def test_a_table_of_references_pairs_with_a_file_for_each():
    assert read_rows("u1 hello\nu2 bye\n", {"u1.srt": SRT, "u2.txt": "by\n"}) == [
        ("u1", "hello", "hello there"),
        ("u2", "bye", "by"),
    ]


def test_a_json_file_of_one_record_without_an_id_goes_by_its_name():
    hypotheses = {"b.json": '{"transcript": "y"}', "a.json": '{"transcript": "x"}'}
    assert read_rows({"a.txt": "x", "b.txt": "y"}, hypotheses) == [("a", "x", "x"), ("b", "y", "y")]


def test_a_first_word_that_is_the_other_files_name_is_still_a_word():
    assert read_rows("hello there\n", {"hello.srt": SRT}) == [("1", "hello there", "hello there")]


def test_one_document_is_the_same_reference_under_any_name():
    jobs = [read({"mine.txt": "hello\n"}, {"theirs.srt": SRT}), read({"copy.txt": "hello"}, "hello there")]
    assert jobs[0][1].fingerprint == jobs[1][1].fingerprint


def test_shards_join_and_may_not_share_ids():
    assert read_rows({"1.txt": "u1 a\n", "2.txt": "u2 b\n"}, "u2 b\nu1 a\n") == [
        ("u1", "a", "a"),
        ("u2", "b", "b"),
    ]
    assert refusal({"1.txt": "u1 a\n", "2.txt": "u1 b\n"}, "u1 a\n").file == "2.txt"


def test_files_of_lines_must_each_be_as_long():
    references = {"a.txt": "x\ny\n", "b.txt": "z\n"}
    assert [name for name, _, _ in read_rows(references, references, format="lines")] == ["a:1", "a:2", "b:1"]
    assert refusal(references, {"a.txt": "y\n", "b.txt": "z\n"}, format="lines").code == "unequal_counts"


def test_speakers_file():
    corpus, provenance = read("u1 a\nu2 b\n", "u1 a\nu2 b\n", speakers="u2 bob\nu9 eve\n")
    assert corpus.reference.speakers == [None, "bob"]
    assert "'u1'" in provenance.warnings[0]
    assert refusal("u1 a\n", "u1 a\n", speakers="ann u1\n").code == "unknown_ids"


def test_roles_must_make_one_job():
    assert refusal("a").field == "hypothesis"
    assert refusal("a", pairs="ref,hyp\na,b\n").code == "conflicting_input"
    assert refusal(pairs={"p.srt": SRT}).code == "malformed_file"


def kept(corpus):
    return Corpus(stored(corpus.reference), stored(corpus.hypothesis), corpus.missing)


def test_rescoring_by_position():
    job = kept(read("a\nb\n", "x\ny\n")[0])
    assert rows(pair_stored(job, stored(side("c\nd\n")))[0]) == [("1", "c", "x"), ("2", "d", "y")]
    with pytest.raises(InputError, match="by position"):
        pair_stored(job, stored(side("new\nc\nd\n")))


def test_rescoring_keeps_labels_and_what_was_missing():
    table = '{"id": "u1", "ref": "a", "hyp": "x", "speaker": "ann", "age": 3}\n{"id": "u2", "ref": "b"}\n'
    corpus, _ = pair_stored(kept(read(pairs={"t.jsonl": table})[0]), side("u2 d\nu1 c\n"))
    assert rows(corpus) == [("u2", "d", ""), ("u1", "c", "x")]
    assert corpus.missing == [True, False]
    assert (corpus.labels().speakers, corpus.labels().metadata) == ([None, "ann"], {"age": [None, 3]})

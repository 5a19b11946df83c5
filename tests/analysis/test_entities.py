"""Error rates inside tagged spans."""

import ast
import json
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.analysis.builders import corpus_of, scored, selected
from werdict.analysis.query import UtteranceQuery
from werdict.model.corpus import Entity
from werdict.results.matches import find_matches


def span(text, label, words):
    return {"class": label, "start": text.index(words), "end": text.index(words) + len(words)}


def by_class(result):
    entries = result.error_analysis(None)["entities"]
    return {one["class"]: (one["errors"], one["reference_length"]) for one in entries}


@pytest.mark.parametrize(
    ("reference", "tagged", "hypothesis", "counts"),
    [
        ("Bill paid the bill", "Bill", "Bill paid the pill", (0, 1)),
        ("Bill paid the bill", "Bill", "Phil paid the bill", (1, 1)),
        ("we met Ana Ruiz today", "Ana Ruiz", "we met Ana de Ruiz today", (1, 2)),
        ("we met Ana Ruiz today", "Ana Ruiz", "we met with Ana Ruiz here today", (0, 2)),
        ("we met Ana Ruiz today", "Ana Ruiz", "", (2, 2)),
        ("a Boston-based firm", "Boston", "a Boston paste firm", (0, 1)),
        ("it is Ana's turn", "Ana", "it is Hannah's turn", (1, 1)),
        ("it was $15 in all", "15", "it was $50 in all", (1, 1)),
        ("it was $15 in 2020", "$15", "it was fifteen dollars in twenty thirty", (0, 1)),
        ("um so [noise] uh we met Ana", "Ana", "so we met Hannah", (1, 1)),
        ("我在北京工作", "北京", "我在南京工作", (1, 2)),
        ("😀 Ana left", "Ana", "Anna left", (1, 1)),
    ],
)
def test_only_the_errors_inside_a_span_count(reference, tagged, hypothesis, counts):
    result = werdict.score(reference, hypothesis, entities=[span(reference, "X", tagged)])
    assert by_class(result) == {"X": counts}
    assert result.metrics.entity_error_rate == counts[0] / counts[1]


@pytest.mark.parametrize(
    "options",
    [{"normalizer": name} for name in ("none", "standard", "english", "whisper-english", "sclite")]
    + [{"unit": "character"}, {"replacements": {"we will": "we'll"}}, {"optional_words": True}],
    ids=str,
)
def test_spans_keep_their_words_under_any_rules(options):
    text = "so we will pay twenty five to Ana Ruiz on Monday"
    spans = [span(text, "PERSON", "Ana Ruiz"), span(text, "DATE", "Monday")]
    result = werdict.score(
        ["yes", text], ["no", text.replace("Ana", "Hannah")], entities=[None, spans], **options
    )
    assert by_class(result) == {"PERSON": (1, 2), "DATE": (0, 1)}


words = st.lists(st.sampled_from(["cat", "dog", "Fish,"]), max_size=7)
bounds = st.tuples(st.sampled_from("AB"), st.integers(0, 6), st.integers(1, 4))


@given(st.lists(st.tuples(words, words, st.lists(bounds, max_size=4)), min_size=1, max_size=4))
def test_counts_agree_with_a_walk_through_the_alignment(rows):
    tagged = [
        [(label, first, min(first + length, len(ref))) for label, first, length in spans if first < len(ref)]
        for ref, _, spans in rows
    ]
    entities = [
        [
            Entity(label, len(" ".join([*ref[:first], ""])), len(" ".join(ref[:end])))
            for label, first, end in spans
        ]
        for (ref, _, _), spans in zip(rows, tagged, strict=True)
    ]
    corpus = corpus_of([(" ".join(ref), " ".join(hyp)) for ref, hyp, _ in rows], entities=entities)
    result = scored(corpus, cuts=[1], normalizer="standard")
    for label in {label for spans in tagged for label, _, _ in spans}:
        errors, lengths = [0] * len(rows), [0] * len(rows)
        for row, (utterance, spans) in enumerate(zip(result.utterances, tagged, strict=True)):
            place = 0
            for step in utterance.alignment:
                inserted = step.op == "insertion"
                if any(own == label and first + inserted <= place < end for own, first, end in spans):
                    errors[row] += step.op != "hit"
                    lengths[row] += not inserted
                place += not inserted
        assert [column.tolist() for column in result.ratio(f"entity:{label}")] == [errors, lengths]
        assert by_class(result)[label] == (sum(errors), sum(lengths))
        assert selected(result, entity=label) == [row for row, count in enumerate(errors) if count]
        matches = find_matches(result, UtteranceQuery(entity=label), range(len(errors)))
        assert [len(matches[row]) for row in range(len(errors))] == list(errors)


def test_spans_may_be_those_of_spacy_or_hugging_face():
    for given_as in (
        (7, 10, "PER"),
        {"label": "PER", "start": 7, "end": 10, "text": "Ana"},
        {"entity_group": "PER", "score": 0.9, "start": 7, "end": 10},
    ):
        assert by_class(werdict.score(["we met Ana"], ["we met"], entities=[[given_as]])) == {"PER": (1, 1)}


@pytest.mark.parametrize(
    "spans",
    [
        "Ana",
        ["Ana"],
        [{"start": 7, "end": 10}],
        [{"class": "X", "start": 7, "end": 11}],
        [{"class": "X", "start": -3, "end": 10}],
        [{"class": "X", "start": "7", "end": 10}],
        [{"class": "X", "start": 2, "end": 3, "text": "Ana"}],
        [{"class": f"X{number}", "start": 7, "end": 10} for number in range(101)],
    ],
    ids=range(8),
)
def test_bad_spans_are_refused(spans):
    with pytest.raises(werdict.InputError, match="entities"):
        werdict.score(["we met Ana"], ["we met"], entities=[spans])


def test_a_class_that_the_job_lacks_is_refused_with_those_that_it_has():
    with pytest.raises(werdict.InputError, match="entity:PER"):
        werdict.score(["Ana"], ["Ana"], entities=[[(0, 3, "PER")]]).ratio("entity:per")
    with pytest.raises(werdict.InputError, match="no entities"):
        werdict.score(["Ana"], ["Ana"]).ratio("entity:PER")


def test_a_table_holds_spans_and_other_entities_are_left_out(tmp_path):
    record = {
        "reference": "we met Ana",
        "hypothesis": "we met",
        "entities": [span("we met Ana", "PER", "Ana")],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(record) + "\n")
    (tmp_path / "a.csv").write_text(
        'reference,hypothesis,entities\nwe met Ana,we met,"[[7,10,""PER""]]"\nno,no,\n'
    )
    for name in ("a.jsonl", "a.csv"):
        assert by_class(werdict.score_files(tmp_path / name)) == {"PER": (1, 1)}
    (tmp_path / "b.jsonl").write_text(
        json.dumps(record | {"entities": [{"span": [2], "type": "person"}]}) + "\n"
    )
    result = werdict.score_files(tmp_path / "b.jsonl")
    assert result.error_analysis()["entities"] is None and any("entities" in note for note in result.warnings)


@pytest.fixture
def call(data):
    return data / "long/nlp/4387332"


def test_the_tags_of_a_call_agree_with_a_walk_through_its_lines(call):
    result = werdict.score_files(
        call / "ref.nlp", call / "google.nlp", entities=call / "ref.wer_tag.json", normalizer="lower"
    )
    types = json.loads((call / "ref.wer_tag.json").read_text())
    lines = [
        set(ast.literal_eval(line.split("|")[7])) for line in (call / "ref.nlp").read_text().splitlines()[1:]
    ]
    lines.append(set())
    errors, lengths, place = Counter(), Counter(), 0
    for step in result.utterances[0].steps(raw=False):
        inserted = step.op == "insertion"
        tags = lines[place - 1] & lines[place] if inserted else lines[place]
        for label in {types[tag]["entity_type"] for tag in tags}:
            errors[label] += step.op != "hit"
            lengths[label] += not inserted
        place += not inserted
    assert by_class(result) == {label: (errors[label], lengths[label]) for label in lengths}
    assert lengths["PERSON"] == 30 and errors["PERSON"] > 0


def test_folders_of_calls_and_of_tags_go_together_by_name(call, tmp_path):
    for folder in call.parent.iterdir():
        for source, target in (
            ("ref.nlp", "ref/{}.nlp"),
            ("google.nlp", "hyp/{}.nlp"),
            ("ref.wer_tag.json", "tags/{}.wer_tag.json"),
        ):
            (tmp_path / target).parent.mkdir(exist_ok=True)
            shutil.copy(folder / source, tmp_path / target.format(folder.name))
    sides = tmp_path / "ref", tmp_path / "hyp"
    whole = werdict.score_files(*sides, entities=tmp_path / "tags")
    alone = werdict.score_files(call / "ref.nlp", call / "google.nlp", entities=call / "ref.wer_tag.json")
    assert [column[1] for column in whole.ratio("entity:ORG")] == list(by_class(alone)["ORG"])
    partly = werdict.score_files(*sides, entities=tmp_path / "tags/4387332.wer_tag.json")
    assert by_class(partly) == by_class(alone) and any("4366522.nlp" in note for note in partly.warnings)


@pytest.mark.parametrize(
    ("reference", "tags", "code"),
    [
        ("ref.nlp", "../4366522/ref.wer_tag.json", "unknown_ids"),
        ("ref.nlp", "ref.norm.json", "malformed_file"),
        ("amazon.nlp", "ref.wer_tag.json", "conflicting_input"),
    ],
)
def test_tags_that_are_not_the_references_are_refused(call, reference, tags, code):
    with pytest.raises(werdict.InputError) as refusal:
        werdict.score_files(call / reference, call / "google.nlp", entities=call / tags)
    assert refusal.value.code == code


def test_spans_come_as_numpy_and_pandas_hold_them():
    spans = pd.Series([[{"entity_group": "PER", "start": np.int64(0), "end": np.int64(3)}], np.nan])
    assert by_class(werdict.score(["Ana came", "no"], ["Hannah came", "no"], entities=spans)) == {
        "PER": (1, 1)
    }

"""What goes into `score` from data frames, and what comes out."""

import datetime
import json
import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import werdict
from tests.analysis.builders import read_by_id
from werdict.formats import read_records

TABLE = {
    "said": ["we met Ana", "yes", "", "no"],
    "heard": ["we met Hannah", "yes", "so", "no"],
    "id": [7, 8, 9, 10],
    "speaker": ["a", "a", "b", None],
    "snr": [1.5, None, 3.0, 3.0],
    "spans": [[{"class": "PERSON", "start": 7, "end": 10}], [], None, []],
}
TABLES = {
    "lists": dict,
    "pandas": lambda table: pd.DataFrame(table, index=[3, 1, 2, 0]),
    "pandas on arrow": lambda table: pa.table(table).to_pandas().convert_dtypes(),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "datasets": datasets.Dataset.from_dict,
}


def scored(table, metadata):
    labels = {"ids": table["id"], "speakers": table["speaker"], "entities": table["spans"]}
    return werdict.score(table["said"], table["heard"], **labels, metadata=metadata)


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_columns_of_any_library_give_what_lists_give(make):
    result = scored(make(TABLE), make({"snr": TABLE["snr"]}))
    expected = scored(TABLE, [{"snr": value} for value in TABLE["snr"]])
    assert result.to_dict() == expected.to_dict()
    assert result.labels == expected.labels
    assert result.labels.ids == ["7", "8", "9", "10"] and result.labels.metadata == {"snr": TABLE["snr"]}
    assert (result.metrics.errors, result.metrics.entity_error_rate) == (2, 1)


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_a_missing_text_or_a_whole_table_is_refused(make):
    table = make(TABLE)
    with pytest.raises(werdict.InputError, match=r"hypotheses\[3\]"):
        werdict.score(table["said"], table["speaker"])
    with pytest.raises(werdict.InputError, match="not one column"):
        werdict.wer(table, table)


def test_labels_may_be_numpy_values_dates_or_given_for_one_pair():
    day = datetime.date(2024, 5, 1)
    result = werdict.score(["a"], ["a"], ids=[np.int64(3)], metadata={"day": [day], "snr": [np.float32(2)]})
    assert (result.labels.ids, result.labels.metadata) == (["3"], {"day": ["2024-05-01"], "snr": [2.0]})
    alone = werdict.score("a", "a", ids="u1", speakers=4, recordings="r", metadata={"snr": 2}).labels
    assert (alone.ids, alone.speakers, alone.recordings, alone.metadata) == (
        ["u1"],
        ["4"],
        ["r"],
        {"snr": [2]},
    )


@pytest.mark.parametrize(
    ("labels", "field"),
    [
        ({"ids": ["a", "a"]}, "ids[1]"),
        ({"ids": ["a", None]}, "ids[1]"),
        ({"ids": ["a", "b\0"]}, "ids[1]"),
        ({"speakers": ["a"]}, "speakers"),
        ({"speakers": "ab"}, "speakers"),
        ({"speakers": {"1": "a", "2": "b"}}, "speakers"),
        ({"recordings": [["a"], "b"]}, "recordings[0]"),
        ({"metadata": {"snr": [1]}}, "metadata['snr']"),
        ({"metadata": {"snr": [1, [2]]}}, "metadata['snr']"),
        ({"metadata": ["a", "b"]}, "metadata[0]"),
        ({"metadata": [{1: 2}, {"a": 2}]}, "metadata"),
    ],
    ids=str,
)
def test_bad_labels_are_refused_with_their_place(labels, field):
    with pytest.raises(werdict.InputError) as refusal:
        werdict.score(["a", "b"], ["a", "b"], **labels)
    assert refusal.value.field == field


def test_speakers_give_the_interval_that_the_files_give(data):
    references, hypotheses, speakers = (
        read_by_id(data / "short" / name) for name in ("ref.txt", "rnnt.txt", "utt2spk")
    )
    texts = list(references.values()), [hypotheses[key] for key in references]
    result = werdict.score(*texts, ids=references.keys(), speakers=map(speakers.get, references))
    files = werdict.score_files(
        *(data / "short" / name for name in ("ref.txt", "rnnt.txt")), speakers=data / "short/utt2spk"
    )
    assert result.sampling == {"unit": "speaker", "units": 40}
    assert (result.interval, result.fingerprint) == (files.interval, files.fingerprint)
    assert np.diff(result.interval) > 1.5 * np.diff(werdict.score(*texts).interval)


@pytest.mark.parametrize(
    ("name", "values", "unit"),
    [
        ("speaker_id", [7, 7, 8, 8], "speaker"),
        ("Recording", ["a", "a", "b", "b"], "recording"),
        ("speaker", [0.5, 0.5, 0.9, 0.9], "utterance"),
        ("accent", ["a", "a", "b", "b"], "utterance"),
    ],
)
def test_metadata_that_names_the_speakers_or_recordings_sets_the_unit(name, values, unit, tmp_path):
    records = [{"reference": "a b", "hypothesis": "a", "metadata": {name: value}} for value in values]
    (path := tmp_path / "pairs.json").write_text(json.dumps(records))
    result = werdict.score(["a b"] * 4, ["a"] * 4, metadata={name: values})
    assert (result.sampling["unit"], result.labels.metadata) == (unit, {name: values})
    assert werdict.score_files(path).labels == read_records(records)[0].labels() == result.labels


def test_a_frame_has_a_row_for_each_utterance():
    result = scored(TABLE, {"snr": TABLE["snr"], "errors": [1, "x", None, True]})
    frame = result.to_frame()
    for row, utterance in zip(frame.to_dict("records"), result.utterances, strict=True):
        expected = {"id": utterance.id, "reference": utterance.reference, "hypothesis": utterance.hypothesis}
        expected |= utterance.metrics.to_dict()
        assert {name: None if pd.isna(row[name]) else row[name] for name in expected} == expected
    assert frame["errors"].dtype.kind == "i" and frame["speaker"].tolist()[:3] == ["a", "a", "b"]
    assert frame["entity_error_rate"].fillna(-1).tolist() == [1, -1, -1, -1]
    assert {"snr", "metadata.errors"} <= set(frame)
    for library, kind in (("polars", pl.DataFrame), ("pyarrow", pa.Table)):
        other = result.to_frame(library=library)
        assert isinstance(other, kind) and other.shape == frame.shape


def test_a_frame_has_a_row_for_each_slice():
    result = scored(TABLE, None)
    frame, items = result.to_frame(by="speaker"), result.slices("speaker")["items"]
    assert frame["speaker"].fillna("").tolist() == [item["value"] or "" for item in items]
    assert frame["errors"].tolist() == [item["metrics"]["errors"] for item in items]
    row = frame.set_index("speaker").loc["a"]
    assert [row["interval_low"], row["interval_high"]] == items[0]["interval"]
    for arguments in ({"by": "accent"}, {"library": "excel"}):
        with pytest.raises(werdict.InputError):
            result.to_frame(**arguments)


def test_scoring_loads_no_library_of_frames():
    program = """import sys, werdict
werdict.score(["a"], ["b"], speakers=["s"], metadata={"k": [1]}).to_dict()
print({"pandas", "polars", "pyarrow", "flask", "sqlalchemy"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"

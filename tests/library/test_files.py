"""`score_files`, beside the command and the client that read the same files."""

import io
import json

import pytest
from click.testing import CliRunner

import werdict
from tests.prerequisites import ROOT
from werdict.formats import Upload, read_corpus
from werdict_cli.score import score
from werdict_client.files import opened

EXAMPLES = ROOT / "examples"
FILES = EXAMPLES / "reference.txt", EXAMPLES / "hypothesis.txt"


@pytest.fixture
def folders(tmp_path):
    files = {
        "ref": {"a/call.txt": "we met Ana", "b/call.txt": "yes", ".notes": "x", "a/call.wav": "x"},
        "hyp": {"a/call.txt": "we met", "b/call.txt": "yes", "Thumbs.db": "x", ".git/HEAD": "x"},
    }
    for side, texts in files.items():
        for name, text in texts.items():
            (tmp_path / side / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / side / name).write_text(text)
    return tmp_path / "ref", tmp_path / "hyp"


def test_it_gives_what_the_command_prints():
    flags = ["--speakers", EXAMPLES / "utt2spk", "--format", "kaldi", "--unit", "character", "--json"]
    printed = CliRunner().invoke(score, list(map(str, [*FILES, *flags]))).stdout
    result = werdict.score_files(
        *map(str, FILES), speakers=EXAMPLES / "utt2spk", format="kaldi", unit="character"
    )
    assert result.to_dict() == json.loads(printed)


def test_a_folder_is_read_as_the_server_reads_the_clients_upload(folders):
    uploads = {}
    for role, folder in zip(("reference", "hypothesis"), folders, strict=True):
        with opened(folder, role) as (name, stream):
            uploads[role] = [Upload(name, stream.read())]
    result = werdict.score_files(*folders)
    assert result.provenance == read_corpus(**uploads)[1]
    assert (result.labels.ids, result.metrics.errors) == (["a/call", "b/call"], 1)


def test_a_table_and_open_files(tmp_path):
    (tmp_path / "pairs.csv").write_text("said,heard\nwe met,we left\n")
    assert (
        werdict.score_files(
            tmp_path / "pairs.csv", reference_column="said", hypothesis_column="heard"
        ).metrics.wer
        == 0.5
    )
    assert werdict.score_files(io.BytesIO(b"we met\n"), io.BytesIO(b"we\n")).metrics.wer == 0.5


@pytest.mark.parametrize(
    ("reference", "settings", "code"),
    [
        ("the cat sat", {}, "missing_input"),
        ("word " * 2000, {}, "missing_input"),
        ("", {}, "invalid_type"),
        (7, {}, "invalid_type"),
        (io.StringIO("a"), {}, "invalid_type"),
        (FILES[0], {"format": "wav"}, "invalid_setting"),
    ],
    ids=range(6),
)
def test_what_is_no_file_is_refused(reference, settings, code):
    with pytest.raises(werdict.InputError) as refusal:
        werdict.score_files(reference, FILES[1], **settings)
    assert refusal.value.code == code


def test_the_limit_that_a_refusal_names_holds_for_files(monkeypatch, folders):
    uploads = [Upload(file.name, file.read_bytes()) for file in FILES]
    for variable in ("WERDICT_MAX_UTTERANCES", "WERDICT_MAX_REQUEST_BYTES"):
        with monkeypatch.context() as patch:
            patch.setenv(variable, "1")
            for read in (
                lambda: werdict.score_files(*folders),
                lambda: read_corpus(reference=uploads[:1], hypothesis=uploads[1:]),
            ):
                with pytest.raises(werdict.InputError, match=variable):
                    read()


def test_of_two_manifests_the_second_is_scored_and_a_folder_of_them_is_refused(tmp_path):
    for name, heard in (("old", "we met"), ("new", "we left")):
        record = {"audio_filepath": "a.wav", "text": "we met", "pred_text": heard}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record) + "\n")
    assert werdict.score_files(tmp_path / "old.jsonl", tmp_path / "new.jsonl").metrics.wer == 0.5
    with pytest.raises(werdict.InputError, match="several systems"):
        werdict.score_files(tmp_path)


def test_a_column_may_be_given_by_its_number():
    table = io.BytesIO(b"good day,good hay\nyes we can,yes we scan\n")
    metrics = werdict.score_files(table, reference_column=1, hypothesis_column=2).metrics
    assert (metrics.errors, metrics.reference_length) == (2, 5)

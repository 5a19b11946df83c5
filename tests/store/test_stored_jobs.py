import secrets
import subprocess
import sys
from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import delete, event, select, update

from tests.harness.backends import running_backend
from tests.harness.workloads import utterances
from tests.store.jobs import add_job, corpus_of, count, get
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance, fingerprint
from werdict.scoring import score_corpus
from werdict_store.blocks.transcripts import decode_transcripts
from werdict_store.catalog.teams import ensure_team
from werdict_store.errors import GoneError
from werdict_store.models import AuditEvent, Block, Dataset, DatasetVersion, Job, QueuedPart, utc_now
from werdict_store.retention import remove_expired
from werdict_store.stored_datasets import encode_dataset, load_dataset, load_rows, store_dataset
from werdict_store.stored_jobs import load_corpus, load_result, load_setup

RECORDS, ERRORS = utterances(60)
CORPUS = corpus_of(RECORDS)
_PRINT_FILES = "import sys; [sys.stdout.buffer.write(open(name, 'rb').read()) for name in sys.argv[1:]]"


def scored(backend, *arguments, **options):
    job_id = add_job(backend, *arguments, **options)
    backend.dispatcher.run_pending()
    return get(backend, job_id)


@pytest.mark.parametrize("options", [{}, {"unit": "character", "extra_metrics": ["chrf"]}])
def test_a_job_in_many_parts_equals_the_library_in_one(backend, small_parts, options):
    job = scored(backend, CORPUS, **options)
    expected = score_corpus(CORPUS, Options(**options), Provenance(fingerprint(CORPUS.reference)))
    stored = load_result(backend.database, job)
    assert len(stored.parts) > len(expected.parts) == 1
    assert job.result == stored.to_dict() == expected.to_dict()
    assert (job.status, job.progress, job.error_rate) == ("succeeded", 1, expected.metrics.error_rate)
    assert (job.signature, job.fingerprint) == (expected.signature, expected.fingerprint)
    assert [row.to_dict() for row in stored.utterances] == [row.to_dict() for row in expected.utterances]
    assert load_corpus(backend.database, job.id) == CORPUS
    assert count(backend, QueuedPart) == 0


def test_a_job_whose_blocks_waited_on_disk_is_stored_whole(backend, small_parts, monkeypatch):
    monkeypatch.setattr("werdict_store.submission._MOST_PARTS_IN_MEMORY", 1)
    job = scored(backend, CORPUS)
    assert load_corpus(backend.database, job.id) == CORPUS
    assert job.result["metrics"]["errors"] == ERRORS


def test_counts_load_without_any_text(backend, small_parts):
    job = scored(backend, CORPUS)
    with backend.database.write() as session:
        session.execute(delete(Block).where(Block.name.not_in(["setup", "counts"])))
    assert load_result(backend.database, job).counts[:, 1:].sum() == ERRORS


def test_a_stored_result_keeps_the_signature_that_it_was_scored_under(backend, monkeypatch):
    job = scored(backend)
    monkeypatch.setattr("werdict.results.signature.ALIGNMENT_VERSION", 99)
    assert (
        load_result(backend.database, job).signature == job.result["signature"] != scored(backend).signature
    )


def test_large_options_stay_out_of_the_row(backend):
    vocabulary = tuple(f"word{number}" for number in range(1_000))
    job = scored(backend, vocabulary=vocabulary, keywords=["cat"])
    assert (job.omitted_options, job.options["keywords"]) == (["vocabulary"], ["cat"])
    assert "vocabulary" not in job.options
    assert load_setup(backend.database, job.id).options.vocabulary == vocabulary


def test_a_job_deleted_while_it_is_read_is_gone_not_empty(backend):
    result = load_result(backend.database, scored(backend))
    with backend.database.write() as session:
        session.execute(delete(Job))
    for member in ("counts", "labels", "corpus", "alignments", "totals", "analysis"):
        with pytest.raises(GoneError):
            getattr(result.parts[0], member)


def test_a_job_is_stored_whole_or_not_at_all(backend, small_parts):
    @event.listens_for(backend.database.engine, "before_cursor_execute")
    def fail_late(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO parts"):
            raise OSError

    with pytest.raises(OSError):
        add_job(backend, CORPUS)
    assert (count(backend, Job), count(backend, Block), backend.dispatcher.pending()) == (0, 0, set())


@pytest.mark.parametrize("ids", [None, [f"u{row}" for row in range(20_001)]])
def test_a_dataset_comes_back_whole(backend, ids):
    rows = list(range(20_001))
    references = Transcripts([f"text {row}" for row in rows], ids, metadata={"row": rows})
    with backend.database.write() as session:
        dataset = Dataset(team=ensure_team(session, "asr"), name="calls")
        version = DatasetVersion(dataset=dataset, number=1, utterances=20_001, fingerprint="", provenance={})
        session.add(version)
        session.flush()
        store_dataset(session, version.id, encode_dataset(references))
    assert load_dataset(backend.database, version.id) == references
    for rows, blocks in [(range(3), 1), (range(9_999, 10_002), 2), (range(20_000, 20_001), 1)]:
        with patch("werdict_store.stored_datasets.decode_transcripts", wraps=decode_transcripts) as decode:
            assert load_rows(backend.database, version.id, rows) == references.take(rows)
        assert decode.call_count == blocks


def age(backend, job, days):
    with backend.database.write() as session:
        session.execute(update(Job).where(Job.id == job.id).values(finished_at=utc_now() - timedelta(days)))


def test_retention_is_off_by_default_and_removes_only_what_ended_long_ago(backend):
    old, recent = scored(backend), scored(backend)
    queued = add_job(backend)
    age(backend, old, 31)
    age(backend, recent, 29)
    remove_expired(backend.database, backend.settings)
    assert count(backend, Job) == 3
    remove_expired(backend.database, backend.settings.model_copy(update={"retention_days": 30}))
    with backend.database.read() as session:
        assert (
            set(session.scalars(select(Job.id)))
            == set(session.scalars(select(Block.job_id)))
            == {recent.id, queued}
        )
        assert session.scalars(select(AuditEvent.subject).filter_by(action="job.expired")).all() == [old.id]


def test_deleted_text_leaves_the_sqlite_files(tmp_path):
    texts = Transcripts([secrets.token_hex(8) for _ in range(5_000)])
    with running_backend(tmp_path, scoring=False, repairing=False, retention_days=1) as backend:
        job = scored(backend, Corpus(texts, texts))
        with backend.database.read() as session:
            blocks = session.scalars(select(Block.data).filter_by(name="reference")).all()
        # The text is stored compressed, so it is pieces of that which must go.
        pieces = [block[start : start + 16] for block in blocks for start in range(20, len(block) - 16, 999)]

        def found():
            # Read by another process: closing a file here would drop this one's locks on it.
            stored = subprocess.check_output([sys.executable, "-c", _PRINT_FILES, *tmp_path.iterdir()])
            return sum(piece in stored for piece in pieces)

        assert found() > len(pieces) / 2
        age(backend, job, 2)
        remove_expired(backend.database, backend.settings)
        assert found() == 0

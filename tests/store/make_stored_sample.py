"""Writes the sample database of the current storage format: python -m tests.store.make_stored_sample

Run it when the schema or the block format changes. Never replace the sample of a released format.
"""

import gzip
import json
import tempfile
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import select

from tests.harness.backends import running_backend
from tests.store.jobs import add_job, get
from werdict.model.corpus import Corpus, Segment, Transcripts
from werdict.model.provenance import Provenance, fingerprint
from werdict.scoring.partition import cut
from werdict_migrations.upgrade import known_revisions
from werdict_store.blocks.container import FORMAT_VERSION
from werdict_store.catalog.keys import create_key
from werdict_store.catalog.teams import ensure_team
from werdict_store.models import ApiKey, Comparison, Dataset, DatasetVersion, Job
from werdict_store.stored_datasets import encode_dataset, load_dataset, store_dataset
from werdict_store.stored_jobs import load_corpus, load_result, load_setup
from werdict_store.submission import store_comparison

SAMPLES = Path(__file__).parent / "samples"
CURRENT = SAMPLES / f"schema-{known_revisions()[0]}-blocks-{FORMAT_VERSION}.sqlite.gz"

REFERENCE = Transcripts(
    ["Take 20 mg of aspirin.", "The café opens at nine.", "今天天气很好", "Do not call again."],
    ids=["a", "b", "c", "d"],
    speakers=["doctor", "guide", "guide", None],
    recordings=["clinic", "tour", "tour", "clinic"],
    starts=[0.0, 1.5, 4.0, None],
    ends=[2.0, 3.5, 6.0, None],
    segments=[
        [Segment("Take 20 mg", "doctor", 0.0, 1.0), Segment("of aspirin.", "doctor", 1.0, 2.0)],
        *[None] * 3,
    ],
    alternatives=[None, ["The café opens at 9."], None, None],
    keywords=[{"aspirin": 5.0}, ["café"], None, None],
    metadata={"noise": [0.5, 3, None, 1], "accent": ["north", "south", "south", None]},
)
HYPOTHESIS = Transcripts(["take 20 mg of as spring", "the café opens at 9", "今天天很好", ""], REFERENCE.ids)
CORPUS = Corpus(REFERENCE, HYPOTHESIS, [False, False, False, True])


def fill(backend):
    """A key, a dataset, jobs in one part and in several, a comparison, and a job still queued."""
    with backend.database.write() as session:
        team = ensure_team(session, "asr")
        create_key(session, team, "admin", "sample")
        provenance = Provenance(fingerprint(REFERENCE))
        version = DatasetVersion(
            dataset=Dataset(team=team, name="samples", last_version=1),
            number=1,
            utterances=len(REFERENCE),
            fingerprint=provenance.fingerprint,
            provenance=asdict(provenance),
        )
        session.add(version)
        session.flush()
        store_dataset(session, version.id, encode_dataset(REFERENCE))
    with patch("werdict_store.submission.cut", partial(cut, part_cost=200)):
        baseline = add_job(backend, CORPUS, extra_metrics=["cer", "bleu"], vocabulary=["take", "the"])
    candidate = add_job(backend, Corpus(REFERENCE, replace(HYPOTHESIS, texts=REFERENCE.texts)))
    add_job(backend, unit="character")
    backend.dispatcher.run_pending()
    with backend.submitting() as session:
        comparison = Comparison(team_id=team.id, baseline_id=baseline, candidate_id=candidate)
        store_comparison(session, backend.settings, comparison)
    backend.dispatcher.run_pending()
    assert get(backend, comparison.id, Comparison).status == "succeeded"
    add_job(backend)


def contents(database):
    """All that the database holds, as this release reads it."""
    with database.read() as session:
        keys, versions, jobs, comparisons = (
            session.scalars(select(table).order_by(table.created_at)).all()
            for table in (ApiKey, DatasetVersion, Job, Comparison)
        )
    found = {
        "keys": [[key.team.name, key.role, key.secret_hash] for key in keys],
        "datasets": [
            asdict(load_dataset(database, version.id), dict_factory=_columns) for version in versions
        ],
        "jobs": [_job_contents(database, job) for job in jobs],
        "comparisons": [comparison.result for comparison in comparisons],
    }
    return json.loads(json.dumps(found))


def _columns(pairs):
    """A segment without word times is listed as it was before segments had any."""
    columns = dict(pairs)
    for name in ("segments", "unscored"):
        if columns.get(name):
            columns[name] = [row and [one if one.words else one[:4] for one in row] for row in columns[name]]
    return columns


def _job_contents(database, job):
    found = {
        "id": job.id,
        "created_at": job.created_at.isoformat(),
        "status": job.status,
        "result": job.result,
        "options": load_setup(database, job.id).options.model_dump(mode="json"),
        "corpus": asdict(load_corpus(database, job.id), dict_factory=_columns),
    }
    if job.status == "succeeded":
        result = load_result(database, job)
        found["metrics"] = result.metrics.to_dict()
        found["alignments"] = [[step[:3] for step in row.alignment] for row in result.utterances]
        found["analysis"] = result.error_analysis(10)
    return found


def expected_file(sample):
    return sample.with_name(sample.name.replace(".sqlite.gz", ".json.gz"))


def main():
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        with running_backend(Path(folder), scoring=False, repairing=False) as backend:
            fill(backend)
            expected = json.dumps(contents(backend.database), ensure_ascii=False, indent=1)
        expected_file(CURRENT).write_bytes(gzip.compress(expected.encode(), mtime=0))
        CURRENT.write_bytes(gzip.compress(backend.database.sqlite_file.read_bytes(), mtime=0))
    print(CURRENT)


if __name__ == "__main__":
    main()

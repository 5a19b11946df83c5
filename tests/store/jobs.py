"""Storing jobs directly, without the API."""

from sqlalchemy import func, select

from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance, fingerprint
from werdict_store.catalog.teams import ensure_team
from werdict_store.models import Job
from werdict_store.submission import encode_job, store_job

PAIR = Corpus(Transcripts(["the cat sat on the mat"]), Transcripts(["the cat sat on a mat"]))


def corpus_of(records):
    ids = [record["id"] for record in records]
    return Corpus(
        *(Transcripts([record[side] for record in records], ids) for side in ("reference", "hypothesis"))
    )


def add_job(backend, corpus=PAIR, team="asr", **options):
    encoded = encode_job(corpus, Options(**options), Provenance(fingerprint(corpus.reference)))
    with backend.submitting() as session:
        job = Job(team_id=ensure_team(session, team).id)
        store_job(session, backend.settings, job, encoded)
    return job.id


def get(backend, work_id, table=Job):
    with backend.database.read() as session:
        return session.get(table, work_id)


def count(backend, table):
    with backend.database.read() as session:
        return session.scalar(select(func.count()).select_from(table))

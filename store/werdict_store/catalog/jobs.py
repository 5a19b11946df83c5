"""Finding, labelling and removing one job."""

from functools import lru_cache

import regex
from sqlalchemy import ColumnElement, Select, bindparam, delete, func, insert, select
from sqlalchemy.orm import Session, lazyload

from werdict_store.catalog.access import EVERYONE, Caller
from werdict_store.dispatch import announce_on_commit
from werdict_store.models import Block, Comparison, Job, JobTerm

USUAL_COMPRESSION = 4

# Letters and digits part, so that `7` finds `model7`. Scripts without spaces go by the character.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\p{N}+|[[\p{L}\p{M}]--\p{Han}]+", regex.VERSION1)


@lru_cache(1024)
def _by_id(caller: Caller) -> Select[Job]:
    """Return the query for one job. It is kept, because building it costs more than running it."""
    return (
        select(Job).where(Job.id == bindparam("id"), caller.sees_job()).options(lazyload(Job.dataset_version))
    )


def find_job(session: Session, caller: Caller, job_id: str, lock: bool = False) -> Job | None:
    query = _by_id(caller)
    if lock:
        query = query.with_for_update(of=Job, key_share=True).execution_options(populate_existing=True)
    if job := session.scalar(query, {"id": job_id}):
        # Loading it eagerly would take time even for a job on no dataset.
        _ = job.dataset_version
    return job


def find_repeated(
    session: Session, caller: Caller, kind: type[Job] | type[Comparison], idempotency_key: str
) -> tuple[str, str | None] | None:
    """Return the id and request hash of what the caller's team has already sent under this key."""
    same_key = (kind.team_id == caller.team_id) & (kind.idempotency_key == idempotency_key)
    return session.execute(select(kind.id, kind.request_hash).where(same_key)).first()


def unpacked_size(session: Session, job: Job) -> int:
    """Return roughly how many bytes of text loading a job's input takes."""
    stored = select(func.sum(func.length(Block.data))).where(Block.job_id == job.id)
    return USUAL_COMPRESSION * (session.scalar(stored) or 0)


def delete_job(session: Session, job: Job) -> None:
    """Delete a job, with its text, results, unfinished parts, comparisons and derived jobs."""
    delete_jobs(session, (Job.id == job.id) | (Job.derived_from == job.id))


def delete_jobs(session: Session, *conditions: ColumnElement[bool]) -> None:
    """Delete the jobs that meet the conditions, and wake whoever waits for one of them."""
    for job_id in session.connection().scalars(delete(Job).where(*conditions).returning(Job.id)).all():
        announce_on_commit(session, job_id)


def search_terms(tags: list[str], name: str | None) -> list[str]:
    """Return the index terms of a job that has these tags, and words in its name that start so."""
    return [f"tag:{tag}" for tag in tags] + [f"name:{word}" for word in _words(name)]


def name_has(name: str, text: str) -> bool:
    """Whether each word of the text starts a word of the name, as the index of terms would find."""
    return all(any(word.startswith(start) for word in _words(name)) for start in _words(text))


def index_job(session: Session, job: Job, again: bool = False) -> None:
    """Index a new job by its name and tags, or index it `again` once those or its visibility change."""
    if again:
        session.execute(delete(JobTerm).where(JobTerm.job_id == job.id))
    beginnings = {word[:length] for word in _words(job.name) for length in range(1, len(word) + 1)}
    if terms := search_terms(job.tags, None) + [f"name:{beginning}" for beginning in beginnings]:
        audience = EVERYONE if job.visibility == "organization" else job.team_id
        place = {"job_id": job.id, "audience": audience, "created_at": job.created_at}
        session.connection().execute(insert(JobTerm), [place | {"term": term} for term in terms])


def _words(name: str | None) -> list[str]:
    return list(_WORD.findall(name.casefold())) if name else []

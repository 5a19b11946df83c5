"""Storing new work. Call `store_job` and `store_comparison` inside `Backend.submitting()`."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from sqlalchemy import TextClause, bindparam, distinct, func, insert, select, text
from sqlalchemy.orm import Session

from werdict.model.corpus import Corpus
from werdict.model.options import Options, as_given
from werdict.model.provenance import Provenance
from werdict.model.spooled import ScratchFile
from werdict.model.stored_options import split_options
from werdict.scoring.partition import cut
from werdict.text.language_detection import settle_language
from werdict_store import disk, fairness
from werdict_store.blocks.setup import SETUP_BLOCK, WHOLE_JOB, Setup, encode_setup
from werdict_store.blocks.transcripts import encode_corpus
from werdict_store.errors import QueueFullError
from werdict_store.models import Comparison, Job, QueuedPart, new_id, utc_now
from werdict_store.settings import Settings

_ENCODING_THREADS = 3
_BLOCKS_A_STATEMENT = 8
_MOST_PARTS_IN_MEMORY = 24

_BACKLOG = select(
    func.count(distinct(QueuedPart.job_id)) + func.count(QueuedPart.comparison_id),
    func.coalesce(func.sum(QueuedPart.utterances), 0),
).where(QueuedPart.team_id == bindparam("team"))
_INSERT_JOB = insert(Job)
_INSERT_PARTS = insert(QueuedPart).values(state="waiting", attempt=0)


class _PartsOnDisk:
    """The blocks of a very large job, which would be most of the API's memory."""

    def __init__(self, parts: Iterable[dict[str, bytes]]) -> None:
        self._file = ScratchFile()
        self._sizes = [{name: self._file.write(data) for name, data in part.items()} for part in parts]

    def __iter__(self) -> Iterator[dict[str, bytes]]:
        self._file.seek(0)
        return ({name: self._file.read(size) for name, size in part.items()} for part in self._sizes)


@dataclass(frozen=True)
class EncodedJob:
    setup: Setup
    setup_block: bytes
    parts: Iterable[dict[str, bytes]]
    listed_options: dict[str, Any]
    part_weight: int


def encode_job(corpus: Corpus, options: Options, provenance: Provenance) -> EncodedJob:
    """Cut a job into parts and compress them, which is too slow to do inside a transaction."""
    spans = cut(corpus, options, stored=True)
    setup = Setup(
        settle_language(options, corpus.reference.texts),
        provenance,
        [len(rows) for rows in spans],
        by_speaker=corpus.by_speaker,
    )
    listed, long = split_options(as_given(options))
    large = len(spans) > 1 or long
    # Compression, which is most of the work, releases the GIL.
    with ThreadPoolExecutor(_ENCODING_THREADS) as pool:
        encoded = (pool.map if len(spans) > 1 else map)(partial(encode_corpus, corpus), spans)
        parts = _PartsOnDisk(encoded) if len(spans) > _MOST_PARTS_IN_MEMORY else list(encoded)
    return EncodedJob(
        setup, encode_setup(setup), parts, listed, fairness.ROOM if large else fairness.weight(corpus)
    )


def store_job(session: Session, settings: Settings, job: Job, encoded: EncodedJob) -> None:
    """Add a job, whose owner and labels the caller has set, with its input and its parts."""
    _require_room(session, settings, job.team_id)
    sizes = encoded.setup.part_sizes
    job.utterances = sum(sizes)
    job.fingerprint = encoded.setup.provenance.fingerprint
    job.options = encoded.listed_options
    job.omitted_options = [name for name in Options.model_fields if name not in encoded.listed_options]
    job.id, job.created_at, job.status = new_id(), utc_now(), "queued"
    # The ORM's flush would take several times as long, with SQLite's lock held.
    columns = {name: value for name, value in vars(job).items() if name in Job.__table__.c}
    session.connection().execute(_INSERT_JOB, columns)
    setup = {SETUP_BLOCK: encoded.setup_block}
    disk.require_room(session, _size(chain([setup], encoded.parts)))
    _insert_rows(session, job.id, chain([(WHOLE_JOB, setup)], enumerate(encoded.parts)))
    parts = [
        {
            "job_id": job.id,
            "kind": "score",
            "position": position,
            "utterances": size,
            "weight": encoded.part_weight,
            "turn": fairness.turn(position),
        }
        for position, size in enumerate(sizes)
    ]
    _enqueue(session, job.team_id, parts)


def store_comparison(session: Session, settings: Settings, comparison: Comparison) -> None:
    """Add a comparison of two jobs that have succeeded."""
    _require_room(session, settings, comparison.team_id)
    disk.require_room(session, 0)
    session.add(comparison)
    session.flush()
    part = {
        "comparison_id": comparison.id,
        "kind": "compare",
        "position": 0,
        "utterances": 0,
        "weight": fairness.ROOM,
        "turn": fairness.turn(0),
    }
    _enqueue(session, comparison.team_id, [part])


def insert_blocks(session: Session, job_id: str, by_position: dict[int, dict[str, bytes]]) -> None:
    """Store some of a job's results."""
    disk.require_room(session, _size(by_position.values()), results=True)
    _insert_rows(session, job_id, by_position.items())


def _size(parts: Iterable[dict[str, bytes]]) -> int:
    return sum(len(data) for blocks in parts for data in blocks.values())


def _insert_rows(session: Session, job_id: str, parts: Iterable[tuple[int, dict[str, bytes]]]) -> None:
    rows = ((position, *block) for position, blocks in parts for block in blocks.items())
    while batch := list(islice(rows, _BLOCKS_A_STATEMENT)):
        values: dict[str, Any] = {"job": job_id}
        for row, (position, name, data) in enumerate(batch):
            values |= {f"position{row}": position, f"name{row}": name, f"data{row}": data}
        session.connection().execute(_insert_of(len(batch)), values)


@cache
def _insert_of(count: int) -> TextClause:
    """Return one statement for several blocks. SQLAlchemy would compile its own form anew each time."""
    rows = ", ".join(f"(:job, :position{row}, :name{row}, :data{row})" for row in range(count))
    return text(f"INSERT INTO blocks (job_id, position, name, data) VALUES {rows}")


def _require_room(session: Session, settings: Settings, team_id: int) -> None:
    jobs, utterances = session.connection().execute(_BACKLOG, {"team": team_id}).one()
    if jobs >= settings.max_queued_jobs:
        raise QueueFullError("WERDICT_MAX_QUEUED_JOBS", settings.max_queued_jobs)
    if utterances >= settings.max_queued_utterances:
        raise QueueFullError("WERDICT_MAX_QUEUED_UTTERANCES", settings.max_queued_utterances)


def _enqueue(session: Session, team_id: int, parts: list[dict[str, Any]]) -> None:
    session.connection().execute(_INSERT_PARTS, [part | {"team_id": team_id} for part in parts])
    fairness.release(session, team_id)

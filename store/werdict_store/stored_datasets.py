"""The references of a dataset's version."""

from dataclasses import replace

from sqlalchemy import Select, insert, select
from sqlalchemy.orm import Session

from werdict.model.corpus import Transcripts, join_transcripts
from werdict_store.blocks.transcripts import decode_transcripts, encode_transcripts
from werdict_store.database import Database
from werdict_store.disk import require_room
from werdict_store.errors import GoneError
from werdict_store.models import DatasetBlock

# Part of the stored format: a row is found by it.
_ROWS_A_BLOCK = 10_000


def encode_dataset(transcripts: Transcripts) -> list[bytes]:
    starts = range(0, len(transcripts), _ROWS_A_BLOCK)
    return [encode_transcripts(transcripts, range(start, start + _ROWS_A_BLOCK)) for start in starts]


def store_dataset(session: Session, version_id: int, blocks: list[bytes]) -> None:
    require_room(session, sum(map(len, blocks)))
    rows = [
        {"version_id": version_id, "position": position, "data": data} for position, data in enumerate(blocks)
    ]
    session.execute(insert(DatasetBlock), rows)


def load_dataset(database: Database, version_id: int) -> Transcripts:
    """Return the references as they were stored."""
    return _load(database, _blocks_of(version_id), version_id)


def load_rows(database: Database, version_id: int, rows: range) -> Transcripts:
    """Return some consecutive references, each under its id, from only the blocks that hold them."""
    first, last = rows[0] // _ROWS_A_BLOCK, rows[-1] // _ROWS_A_BLOCK
    loaded = _load(
        database, _blocks_of(version_id).where(DatasetBlock.position.between(first, last)), version_id
    )
    start = rows.start - first * _ROWS_A_BLOCK
    taken = loaded.take(range(start, start + len(rows)))
    return replace(taken, ids=loaded.ids_or_positions(rows)) if loaded.ids is None else taken


def _blocks_of(version_id: int) -> Select[bytes]:
    query = select(DatasetBlock.data).where(DatasetBlock.version_id == version_id)
    return query.order_by(DatasetBlock.position)


def _load(database: Database, query: Select[bytes], version_id: int) -> Transcripts:
    with database.read() as session:
        blocks = session.scalars(query).all()
    if not blocks:
        raise GoneError(version_id)
    return join_transcripts([decode_transcripts(block) for block in blocks])

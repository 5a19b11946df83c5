"""The references of a dataset's version."""

import math

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from werdict.model.corpus import Transcripts
from werdict_store.blocks.transcripts import decode_transcripts, encode_transcripts, join
from werdict_store.database import Database
from werdict_store.errors import GoneError
from werdict_store.models import DatasetBlock

_ROWS_A_BLOCK = 10_000


def encode_dataset(transcripts: Transcripts) -> list[bytes]:
    starts = range(0, len(transcripts), _ROWS_A_BLOCK)
    return [encode_transcripts(transcripts, range(start, start + _ROWS_A_BLOCK)) for start in starts]


def store_dataset(session: Session, version_id: int, blocks: list[bytes]) -> None:
    rows = [
        {"version_id": version_id, "position": position, "data": data} for position, data in enumerate(blocks)
    ]
    session.execute(insert(DatasetBlock), rows)


def load_dataset(database: Database, version_id: int, limit: int | None = None) -> Transcripts:
    """The references as they were stored, or only the first `limit` of them."""
    query = (
        select(DatasetBlock.data)
        .where(DatasetBlock.version_id == version_id)
        .order_by(DatasetBlock.position)
        .limit(limit and math.ceil(limit / _ROWS_A_BLOCK))
    )
    with database.read() as session:
        blocks = session.scalars(query).all()
    if not blocks:
        raise GoneError(version_id)
    transcripts = join([decode_transcripts(block) for block in blocks])
    return transcripts.take(range(min(limit, len(transcripts)))) if limit else transcripts

"""A job's row holds the summary of its result. What grows with the job is in a block of its own."""

from typing import Any

from werdict_store.blocks.container import pack, unpack
from werdict_store.blocks.setup import WHOLE_JOB
from werdict_store.database import Database
from werdict_store.models import Job
from werdict_store.stored_jobs import load_blocks

_BLOCK = "recordings"


def summary_of(result: dict[str, Any]) -> dict[str, Any]:
    """Return a result without the speakers of each recording."""
    if "speakers" not in result:
        return result
    return result | {
        "speakers": {key: value for key, value in result["speakers"].items() if key != "recordings"}
    }


def blocks_beyond_summary(result: dict[str, Any]) -> dict[int, dict[str, bytes]]:
    if "speakers" not in result:
        return {}
    return {WHOLE_JOB: {_BLOCK: pack({"speakers": result["speakers"]["recordings"]})}}


def load_whole_result(database: Database, job: Job) -> dict[str, Any] | None:
    # Release 0.1.0 kept all of it in the row.
    if not (result := job.result) or "speakers" not in result or "recordings" in result["speakers"]:
        return result
    recordings = unpack(load_blocks(database, job.id, WHOLE_JOB, [_BLOCK])[_BLOCK])["speakers"]
    return result | {"speakers": result["speakers"] | {"recordings": recordings}}

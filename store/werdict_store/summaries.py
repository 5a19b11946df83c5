"""A job's row holds the summary of its result. What grows with the job is in a block of its own."""

from typing import Any

from werdict_store.blocks.container import pack, unpack
from werdict_store.blocks.setup import WHOLE_JOB
from werdict_store.database import Database
from werdict_store.models import Job
from werdict_store.stored_jobs import load_blocks

_BLOCK = "recordings"
# The reports of a result that have an entry for each recording.
_REPORTS = ("speakers",)


def summary_of(result: dict[str, Any]) -> dict[str, Any]:
    return result | {
        name: {key: value for key, value in result[name].items() if key != "recordings"}
        for name in _REPORTS
        if name in result
    }


def blocks_beyond_summary(result: dict[str, Any]) -> dict[int, dict[str, bytes]]:
    lists = {name: result[name]["recordings"] for name in _REPORTS if name in result}
    return {WHOLE_JOB: {_BLOCK: pack(lists)}} if lists else {}


def load_whole_result(database: Database, job: Job) -> dict[str, Any] | None:
    # Release 0.1.0 kept all of it in the row.
    if not (result := job.result) or all("recordings" in result[name] for name in _REPORTS if name in result):
        return result
    lists = unpack(load_blocks(database, job.id, WHOLE_JOB, [_BLOCK])[_BLOCK])
    return result | {name: result[name] | {"recordings": entries} for name, entries in lists.items()}

"""Looking into a job that has succeeded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from werdict.analysis.query import UtteranceQuery
from werdict.exports import Export, ExportFormat, export
from werdict.exports.records import every_slicing
from werdict.model.schemas.analysis import ErrorAnalysis, MetricEstimate
from werdict.model.schemas.result import UtteranceDict
from werdict.results.matches import find_matches, points_to_steps
from werdict.results.result import Result, metric_estimate
from werdict.results.utterance import Utterance
from werdict_service.context import Context
from werdict_service.operations.jobs import read_job, require_success
from werdict_service.paging import cursor_after
from werdict_service.problems import not_found
from werdict_service.schemas.results import (
    AlignmentWindow,
    SlicePage,
    SlicesQuery,
    UtteranceDetail,
    UtteranceListing,
    UtterancePage,
)
from werdict_store.catalog.access import Caller
from werdict_store.models import Job
from werdict_store.stored_jobs import load_result

# A page of hour-long calls ends early, so that no reply grows without bound.
MAX_STEPS_A_PAGE = 200_000
# A view holds every id and count, but the text of only a few parts at a time.
BYTES_AN_UTTERANCE = 40
_BYTES_A_TOKEN = 16
_TOKENS_A_PART = 1_000_000


def view_bytes(job: Job) -> int:
    """Return roughly how much memory a view of a job's result takes."""
    metrics = (job.result or {})["metrics"]
    tokens = min(int(metrics["reference_length"] + metrics["hypothesis_length"]), _TOKENS_A_PART)
    return job.utterances * BYTES_AN_UTTERANCE + tokens * _BYTES_A_TOKEN


@contextmanager
def opened_result(context: Context, caller: Caller, job_id: str) -> Iterator[Result]:
    """Yield a job's result. Its memory is held meanwhile, so call no other operation inside."""
    job = require_success(read_job(context, caller, job_id))
    with context.unpacked.holding(view_bytes(job)):
        yield load_result(context.database, job)


@contextmanager
def opened_results(context: Context, caller: Caller, job_ids: Sequence[str]) -> Iterator[list[Result]]:
    """Yield several jobs' results. Their memory is held meanwhile, so call no other operation inside."""
    jobs = [require_success(read_job(context, caller, job_id)) for job_id in job_ids]
    with context.unpacked.holding(sum(map(view_bytes, jobs))):
        yield [load_result(context.database, job) for job in jobs]


def list_utterances(
    context: Context, caller: Caller, job_id: str, query: UtteranceListing, lead: int | None = None
) -> UtterancePage:
    """List utterances. With `lead`, a cut alignment starts so many steps before its first error."""
    start = query.offset
    with opened_result(context, caller, job_id) as result:
        selected = result.select(query)
        rows = selected[start : start + query.limit]
        steps = result.counts[rows].sum(axis=1).clip(max=query.alignment_limit)
        listed = rows[: max(1, int(np.count_nonzero(steps.cumsum() <= MAX_STEPS_A_PAGE)))].tolist()
        # In the order of storage, so that each part is loaded once.
        shown = {row: _window(result.utterances[row], query.alignment_limit, lead) for row in sorted(listed)}
        for row, matches in find_matches(result, query, listed).items() if points_to_steps(query) else ():
            shown[row]["matches"] = matches
    return {
        "items": [shown[row] for row in listed],
        "next_cursor": cursor_after(start, len(listed), len(selected)),
        "total": len(selected),
    }


def _window(utterance: Utterance, limit: int | None, lead: int | None) -> UtteranceDict:
    is_cut = limit is not None and utterance.metrics.hits + utterance.metrics.errors > limit
    return utterance.to_dict(max(0, utterance.first_error - lead) if lead and is_cut else 0, limit)


def get_utterance(
    context: Context,
    caller: Caller,
    job_id: str,
    utterance_id: str,
    window: AlignmentWindow,
    sought: UtteranceQuery | None = None,
) -> UtteranceDetail:
    with opened_result(context, caller, job_id) as result:
        rows: list[int] = result.select(UtteranceQuery.model_validate({"id": utterance_id})).tolist()
        if not rows:
            raise not_found("utterance", utterance_id)
        utterance = result.utterances[rows[0]]
        shown = utterance.to_dict(window.alignment_start, window.alignment_limit)
        detail: UtteranceDetail = {**shown, "error_strip": utterance.error_strip()}
        if sought and points_to_steps(sought):
            detail["matches"] = find_matches(result, sought, rows)[rows[0]]
        return detail


def analyse_errors(context: Context, caller: Caller, job_id: str, limit: int = 20) -> ErrorAnalysis:
    with opened_result(context, caller, job_id) as result:
        return result.error_analysis(limit)


def get_interval(context: Context, caller: Caller, job_id: str, metric: str) -> MetricEstimate:
    with opened_result(context, caller, job_id) as result:
        return metric_estimate(result, metric)


def list_slices(context: Context, caller: Caller, job_id: str, query: SlicesQuery) -> SlicePage:
    start = query.offset
    with opened_result(context, caller, job_id) as result:
        # The first key that this metric can be sliced by. If there is none, slicing says why.
        usable = (found["by"] for found in every_slicing(result, query.metric, 0))
        first = result.slice_keys[0]
        by = query.by or (first if query.metric == "error_rate" else next(usable, first))
        slices = result.slices(by, start, query.limit, metric=query.metric)
        cursor = cursor_after(start, len(slices["items"]), slices["total"])
        return {**slices, "next_cursor": cursor, "keys": result.slice_keys}


def export_job(context: Context, caller: Caller, job_id: str, format: ExportFormat) -> Export:
    """Return a file whose chunks hold their memory until they are exhausted or closed."""
    job = require_success(read_job(context, caller, job_id))
    file = export(load_result(context.database, job), format, job_id)

    def chunks() -> Iterator[bytes]:
        with context.downloads.holding(view_bytes(job)):
            with context.unpacked.holding(view_bytes(job)):
                first = next(file.chunks, b"")
            yield b""
            yield first
            yield from file.chunks

    # A fault up to the first chunk can still become a refusal; a later one can only cut the reply short.
    next(started := chunks())
    return file._replace(chunks=started)

"""Every utterance, word and slice that changed in a comparison. Its stored result has only the largest."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from werdict.model.schemas.comparison import ComparisonResult
from werdict.statistics import breakdown
from werdict.statistics.paired import Matched
from werdict_service.context import Context
from werdict_service.operations.comparisons import get_comparison
from werdict_service.operations.results import opened_results
from werdict_service.paging import cursor_after
from werdict_service.problems import Problem
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.comparisons import (
    ChangedPage,
    ChangedSlicePage,
    ChangedUtterancePage,
    ChangedWordPage,
    ChangesListing,
    ComparisonView,
    SliceListing,
)
from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED


def compared_jobs(shown: ComparisonView) -> list[str]:
    """Return the ids of the two jobs that were compared, which may be derived ones."""
    stand_ins = {each["role"]: each["job"] for each in shown["derived"]}
    return [stand_ins.get("baseline", shown["baseline"]), stand_ins.get("candidate", shown["candidate"])]


def require_result(shown: ComparisonView) -> ComparisonResult:
    if not shown["result"]:
        detail = f"The comparison has no result: its status is {shown['status']}."
        code = "job_not_finished" if shown["status"] in UNFINISHED else "job_has_no_result"
        raise Problem(409, code, detail, "Wait until it has succeeded, or compare the jobs again.")
    return shown["result"]


@contextmanager
def matched_jobs(context: Context, caller: Caller, comparison_id: str) -> Iterator[Matched]:
    """Yield a comparison's two jobs, paired by id. Their memory is held, so call no operation inside."""
    shown = get_comparison(context, caller, comparison_id)
    metric = require_result(shown)["metric"]
    with opened_results(context, caller, compared_jobs(shown)) as (baseline, candidate):
        yield Matched(baseline, candidate, metric)


def list_utterances(
    context: Context, caller: Caller, comparison_id: str, query: ChangesListing
) -> ChangedUtterancePage:
    with matched_jobs(context, caller, comparison_id) as matched:
        items, total = breakdown.changed_utterances(matched, query.change, query.window)
    return {"items": items, **_page(query, items, total)}


def list_words(
    context: Context, caller: Caller, comparison_id: str, query: ChangesListing
) -> ChangedWordPage:
    with matched_jobs(context, caller, comparison_id) as matched:
        items, total = breakdown.changed_words(matched, query.change, query.window)
    return {"items": items, **_page(query, items, total)}


def list_slices(
    context: Context, caller: Caller, comparison_id: str, query: SliceListing
) -> ChangedSlicePage:
    with matched_jobs(context, caller, comparison_id) as matched:
        items, total = breakdown.changed_slices(matched, query.by, query.window)
    return {"items": items, **_page(query, items, total)}


def _page(paging: Paging, items: list[Any], total: int) -> ChangedPage:
    return {"total": total, "next_cursor": cursor_after(paging.offset, len(items), total)}

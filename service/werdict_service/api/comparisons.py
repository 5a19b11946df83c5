"""Routes for comparisons and the gate."""

from flask import Response

from werdict_service.api.routing import Routes
from werdict_service.api.work import (
    IDEMPOTENCY,
    JUDGEMENT_FILES,
    REPORT_FILES,
    Started,
    idempotency_key,
    judged,
    started,
)
from werdict_service.context import Context
from werdict_service.operations import changes, comparisons, gates
from werdict_service.paging import Page
from werdict_service.schemas.arguments import Waiting
from werdict_service.schemas.comparisons import (
    ChangedSlicePage,
    ChangedUtterancePage,
    ChangedWordPage,
    ChangesListing,
    ComparisonBody,
    ComparisonExport,
    ComparisonQuery,
    ComparisonView,
    GateBody,
    GateQuery,
    GateView,
    SliceListing,
)
from werdict_service.web import downloads
from werdict_store.catalog.access import Caller

routes = Routes("comparisons")


@routes.add("POST", "/comparisons", replies={200: ComparisonView, 202: ComparisonView}, headers=IDEMPOTENCY)
def compare_jobs(context: Context, caller: Caller, query: Waiting, body: ComparisonBody) -> Started:
    """Compare two jobs, under the candidate's rules and on its version of their dataset."""
    comparison = comparisons.compare_jobs(context, caller, body, query.wait, idempotency_key())
    return started("comparisons", comparison, query.wait)


@routes.add("GET", "/comparisons")
def list_comparisons(context: Context, caller: Caller, query: ComparisonQuery) -> Page[ComparisonView]:
    """List your team's comparisons."""
    return comparisons.list_comparisons(context, caller, query)


@routes.add("GET", "/comparisons/<comparison_id>")
def get_comparison(context: Context, caller: Caller, comparison_id: str, query: Waiting) -> ComparisonView:
    """Get a comparison, or wait for it to end."""
    return comparisons.get_comparison(context, caller, comparison_id, query.wait)


@routes.add("DELETE", "/comparisons/<comparison_id>")
def delete_comparison(context: Context, caller: Caller, comparison_id: str) -> None:
    """Delete a comparison."""
    comparisons.delete_comparison(context, caller, comparison_id)


@routes.add("GET", "/comparisons/<comparison_id>/utterances")
def list_changed_utterances(
    context: Context, caller: Caller, comparison_id: str, query: ChangesListing
) -> ChangedUtterancePage:
    """List every utterance that got worse or better, the largest change first."""
    return changes.list_utterances(context, caller, comparison_id, query)


@routes.add("GET", "/comparisons/<comparison_id>/words")
def list_changed_words(
    context: Context, caller: Caller, comparison_id: str, query: ChangesListing
) -> ChangedWordPage:
    """List every word that got worse or better, the largest change first."""
    return changes.list_words(context, caller, comparison_id, query)


@routes.add("GET", "/comparisons/<comparison_id>/slices")
def list_changed_slices(
    context: Context, caller: Caller, comparison_id: str, query: SliceListing
) -> ChangedSlicePage:
    """List the change in every slice by one key."""
    return changes.list_slices(context, caller, comparison_id, query)


@routes.add("GET", "/comparisons/<comparison_id>/export", replies={200: REPORT_FILES})
def export_comparison(
    context: Context, caller: Caller, comparison_id: str, query: ComparisonExport
) -> Response:
    """Download a comparison as a report, or one of its tables."""
    return downloads.comparison(context, caller, comparison_id, query)


@routes.add("POST", "/jobs/<job_id>/gate", replies={200: (GateView, *JUDGEMENT_FILES), 202: GateView})
def gate_job(context: Context, caller: Caller, job_id: str, query: GateQuery, body: GateBody) -> Response:
    """Pass or fail a job, for CI.

    Answers 200 with the judgement, pass or fail, or 202 while work is pending: then send it again.
    """
    gate, metric = gates.gate_job(context, caller, job_id, body, query.wait), body.listed()[0].metric
    return judged(gate, query.format, lambda: downloads.gate_report(context, caller, gate, metric))

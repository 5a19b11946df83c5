"""Routes into a job that has succeeded."""

from flask import Response

from werdict.model.schemas.analysis import ErrorAnalysis, MetricEstimate
from werdict_service.api.routing import Routes
from werdict_service.context import Context
from werdict_service.operations import results
from werdict_service.schemas.results import (
    AlignmentWindow,
    ErrorsQuery,
    ExportQuery,
    MetricQuery,
    SlicePage,
    SlicesQuery,
    UtteranceDetail,
    UtteranceListing,
    UtterancePage,
)
from werdict_service.web import downloads
from werdict_store.catalog.access import Caller

routes = Routes("results", "/v1/jobs/<job_id>")

_FILES = ("text/csv", "application/x-ndjson", "application/json", "text/plain", "text/html")


@routes.add("GET", "/utterances")
def list_utterances(context: Context, caller: Caller, job_id: str, query: UtteranceListing) -> UtterancePage:
    """List utterances with their alignments, sorted and filtered."""
    return results.list_utterances(context, caller, job_id, query)


@routes.add("GET", "/utterances/<text:utterance_id>")
def get_utterance(
    context: Context, caller: Caller, job_id: str, utterance_id: str, query: AlignmentWindow
) -> UtteranceDetail:
    """Get one utterance, with its alignment or a window on it."""
    return results.get_utterance(context, caller, job_id, utterance_id, query)


@routes.add("GET", "/errors")
def analyse_errors(context: Context, caller: Caller, job_id: str, query: ErrorsQuery) -> ErrorAnalysis:
    """Get the error analysis."""
    return results.analyse_errors(context, caller, job_id, query.limit)


@routes.add("GET", "/interval")
def get_interval(context: Context, caller: Caller, job_id: str, query: MetricQuery) -> MetricEstimate:
    """Get any metric of the whole job, with its 95% interval."""
    return results.get_interval(context, caller, job_id, query.metric)


@routes.add("GET", "/slices")
def list_slices(context: Context, caller: Caller, job_id: str, query: SlicesQuery) -> SlicePage:
    """Break the result down by speaker, length or a metadata key."""
    return results.list_slices(context, caller, job_id, query)


@routes.add("GET", "/export", replies={200: _FILES})
def export_job(context: Context, caller: Caller, job_id: str, query: ExportQuery) -> Response:
    """Download the result as a file."""
    return downloads.job(context, caller, job_id, query)

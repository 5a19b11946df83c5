"""The pages that look into a job's result, or show why it has none yet."""

from collections.abc import Callable
from functools import wraps

from flask import Response, request
from werkzeug.datastructures import MultiDict

from werdict.analysis.query import UtteranceQuery
from werdict.model.metric_specs import metric_choices, require_output
from werdict.model.schemas.analysis import ErrorAnalysis
from werdict.results.matches import POINTING_FILTERS, points_to_steps
from werdict.results.timeline import lay_out, row_recordings
from werdict_service.context import Context
from werdict_service.operations import jobs, results
from werdict_service.problems import not_found
from werdict_service.schemas.jobs import JobView
from werdict_service.schemas.results import (
    AlignmentWindow,
    ErrorsQuery,
    ExportQuery,
    SlicesQuery,
    UtteranceDetail,
    UtteranceListing,
    UtterancePage,
)
from werdict_service.web import charts, downloads
from werdict_service.web.alignment import Layout
from werdict_service.web.forms import Form
from werdict_service.web.lanes import Sheet
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.routing import page, patience
from werdict_service.web.view_cache import cached_view
from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED

# Of each alignment in a list, in which to find an excerpt.
_LISTED_STEPS, _LEAD_STEPS = 200, 15
_MOST_ENTRIES = 2_000
_UTTERANCES = 25
_SLICES = 50
# In the timeline's menu, on each side of the one that is shown.
_RECORDINGS = 500


def _result_page(
    path: str,
) -> Callable[[Callable[[Context, Caller, JobView], Response]], Callable[..., Response]]:
    """Register a page of a job that has succeeded. Until then, the same address shows its progress."""

    def register(view: Callable[[Context, Caller, JobView], Response]) -> Callable[..., Response]:
        @page(f"/jobs/<job_id>{path}")
        @wraps(view)
        def serve(context: Context, caller: Caller, job_id: str) -> Response:
            shown = jobs.get_job(context, caller, job_id, patience())
            if from_htmx() and shown["status"] not in UNFINISHED:
                return go_to(here())
            return view(context, caller, shown) if shown["result"] else render("job/pending.html", job=shown)

        return serve

    return register


@_result_page("")
def job(context: Context, caller: Caller, shown: JobView) -> Response:
    def histogram() -> dict[str, int]:
        with results.opened_result(context, caller, shown["id"]) as result:
            return charts.histogram(result.counts)

    faulty = "any" if shown["result"] and shown["result"]["metrics"]["errors"] else ""
    listed = _listed(context, caller, shown, MultiDict({"error": faulty}), 5)["items"]
    if shown["utterances"] == 1:
        listed = [whole_utterance(context, caller, shown, listed[0]["id"])]
    return render(
        "job/overview.html",
        job=shown,
        histogram=cached_view(shown, "histogram", histogram),
        analysis=_analysis(context, caller, shown, 21),
        layouts=[Layout([utterance], shown["options"]) for utterance in listed],
    )


@_result_page("/utterances")
def utterances(context: Context, caller: Caller, shown: JobView) -> Response:
    form, found, layouts = Form(request.args), None, []
    with form.catching():
        # Not stripped: a space is a token when characters are scored.
        given = {name: request.args.getlist(name) for name in (*UtteranceQuery.model_fields, "cursor")}
        found = _listed(context, caller, shown, MultiDict(given), _UTTERANCES)
        layouts = [Layout([item], shown["options"]) for item in found["items"]]
    return render(
        "job/utterances.html",
        form.status,
        job=shown,
        form=form,
        found=found,
        layouts=layouts,
        filters=_pointing(),
    )


@_result_page("/utterance")
def utterance(context: Context, caller: Caller, shown: JobView) -> Response:
    """Show one utterance. Its id is in the query, since a browser would rewrite `..` in a path."""
    sought = UtteranceListing.from_form(MultiDict(_pointing()))
    found = whole_utterance(context, caller, shown, request.args.get("id", ""), sought)
    layout = Layout([found], shown["options"])
    return render("job/utterance.html", job=shown, utterance=found, layout=layout)


@_result_page("/errors")
def errors(context: Context, caller: Caller, shown: JobView) -> Response:
    limit = min(ErrorsQuery.from_form(Form(request.args).only("limit")).limit, _MOST_ENTRIES)
    # One more than is shown tells whether a list goes on.
    return render(
        "job/errors.html", job=shown, analysis=_analysis(context, caller, shown, limit + 1), limit=limit
    )


@_result_page("/slices")
def slices(context: Context, caller: Caller, shown: JobView) -> Response:
    given = {name: request.args.get(name) for name in ("by", "cursor", "metric") if request.args.get(name)}
    query = SlicesQuery.from_json({**given, "limit": _SLICES})
    found = cached_view(shown, repr(query), lambda: results.list_slices(context, caller, shown["id"], query))
    names = metric_choices(shown["result"]["metrics"] if shown["result"] else {})
    metrics = [name for name in names if require_output(name).has_slices]
    whole = cached_view(
        shown,
        f"interval {query.metric}",
        lambda: results.get_interval(context, caller, shown["id"], query.metric),
    )
    return render("job/slices.html", job=shown, slices=found, overall=whole["value"], metrics=metrics)


@_result_page("/timeline")
def timeline(context: Context, caller: Caller, shown: JobView) -> Response:
    with results.opened_result(context, caller, shown["id"]) as result:
        recordings = list(dict.fromkeys(row_recordings(result)))
        recording = request.args.get("recording", recordings[0])
        if recording not in recordings:
            raise not_found("recording", recording)
        found = cached_view(shown, f"timeline {recording}", lambda: lay_out(result, recording))
    report = shown["result"] and shown["result"].get("speakers")
    place = recordings.index(recording)
    return render(
        "job/timeline.html",
        job=shown,
        recording=recording,
        recordings=recordings[max(place - _RECORDINGS, 0) : place + _RECORDINGS],
        recording_count=len(recordings),
        matched=report and next((one for one in report["recordings"] if one["recording"] == recording), None),
        sheet=Sheet(found, request.args.get("page", 1, int)),
        separator=" " * (shown["options"].get("unit") != "character"),
    )


@_result_page("/export")
def export(context: Context, caller: Caller, shown: JobView) -> Response:
    return downloads.job(context, caller, shown["id"], ExportQuery.from_form(request.args))


def whole_utterance(
    context: Context, caller: Caller, shown: JobView, utterance_id: str, sought: UtteranceQuery | None = None
) -> UtteranceDetail:
    whole = AlignmentWindow.from_json({})
    return cached_view(
        shown,
        repr(("utterance", utterance_id, sought)),
        lambda: results.get_utterance(context, caller, shown["id"], utterance_id, whole, sought),
    )


def _pointing() -> dict[str, str]:
    """Return the filters in the address that are about some steps of an utterance."""
    return {
        name: text for name in (*POINTING_FILTERS, "replaced_by", "error") if (text := request.args.get(name))
    }


def _analysis(context: Context, caller: Caller, shown: JobView, limit: int) -> ErrorAnalysis:
    return cached_view(
        shown, f"errors {limit}", lambda: results.analyse_errors(context, caller, shown["id"], limit)
    )


def _listed(
    context: Context, caller: Caller, shown: JobView, given: MultiDict[str, str], limit: int
) -> UtterancePage:
    query = UtteranceListing.from_form(given)
    # What is sought may lie anywhere in a long call.
    steps = None if points_to_steps(query) else _LISTED_STEPS
    query = query.model_copy(update={"limit": limit, "alignment_limit": steps})
    return cached_view(
        shown, repr(query), lambda: results.list_utterances(context, caller, shown["id"], query, _LEAD_STEPS)
    )

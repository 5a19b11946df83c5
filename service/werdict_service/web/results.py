"""The pages that look into a job that has succeeded."""

from flask import Response, request, url_for
from werkzeug.datastructures import MultiDict

from werdict.analysis.query import UtteranceQuery
from werdict_service.context import Context
from werdict_service.operations import jobs, results
from werdict_service.schemas.results import AlignmentWindow, ExportQuery, SlicesQuery, UtteranceListing
from werdict_service.web.alignment import Layout
from werdict_service.web.forms import Form
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import page
from werdict_store.catalog.access import Caller

# Of each alignment in a list, in which to find an excerpt.
LISTED_STEPS = 1_000

_UTTERANCES = 25
_ERRORS = 20
_SLICES = 50


def _paged(form: Form, names: list[str], **fixed: object) -> MultiDict[str, str]:
    """Unstripped: a space is a token when characters are scored."""
    given = [(name, value) for name in [*names, "cursor"] for value in form.values.getlist(name)]
    return MultiDict([*given, *((name, str(value)) for name, value in fixed.items())])


@page("/jobs/<job_id>/utterances")
def utterances(context: Context, caller: Caller, job_id: str) -> Response:
    job, form = jobs.get_job(context, caller, job_id), Form(request.args)
    if not job["result"]:
        return go_to(url_for("web.job", job_id=job_id))
    found, layouts = None, []
    with form.catching():
        given = _paged(
            form, list(UtteranceQuery.model_fields), limit=_UTTERANCES, alignment_limit=LISTED_STEPS
        )
        found = results.list_utterances(context, caller, job_id, UtteranceListing.from_form(given))
        layouts = [Layout([item], job["options"]) for item in found["items"]]
    return render("job/utterances.html", form.status, job=job, form=form, found=found, layouts=layouts)


@page("/jobs/<job_id>/utterance")
def utterance(context: Context, caller: Caller, job_id: str) -> Response:
    """The id is in the query, because a browser would rewrite one such as `..` in a path."""
    job, wanted = jobs.get_job(context, caller, job_id), request.args.get("id", "")
    shown = results.get_utterance(context, caller, job_id, wanted, AlignmentWindow.from_json({}))
    return render("job/utterance.html", job=job, utterance=shown, layout=Layout([shown], job["options"]))


@page("/jobs/<job_id>/errors")
def errors(context: Context, caller: Caller, job_id: str) -> Response:
    job = jobs.get_job(context, caller, job_id)
    if not job["result"]:
        return go_to(url_for("web.job", job_id=job_id))
    return render(
        "job/errors.html", job=job, analysis=results.analyse_errors(context, caller, job_id, _ERRORS)
    )


@page("/jobs/<job_id>/slices")
def slices(context: Context, caller: Caller, job_id: str) -> Response:
    job = jobs.get_job(context, caller, job_id)
    if not job["result"]:
        return go_to(url_for("web.job", job_id=job_id))
    # Every job can be sliced by length.
    query = SlicesQuery.from_form(
        _paged(Form(request.args), [], limit=_SLICES, by=request.args.get("by") or "length")
    )
    return render("job/slices.html", job=job, slices=results.list_slices(context, caller, job_id, query))


@page("/jobs/<job_id>/export")
def export(context: Context, caller: Caller, job_id: str) -> Response:
    file = results.export_job(context, caller, job_id, ExportQuery.from_form(request.args).format)
    response = Response(file.chunks, content_type=file.media_type)
    response.headers.set("Content-Disposition", "attachment", filename=file.file_name)
    return response

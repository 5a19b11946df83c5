"""Comparing jobs: a line-up of several against one baseline, and each pair in detail."""

from collections.abc import Sequence
from contextlib import suppress

from flask import Response, request, url_for

from werdict.errors import InputError
from werdict.model.formatting import merged_warnings
from werdict.model.metric_specs import metric_choices
from werdict_service.context import Context
from werdict_service.operations import changes, comparisons, jobs, results, submissions
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.comparisons import (
    ChangedPage,
    ChangesListing,
    ComparisonExport,
    ComparisonView,
    SliceListing,
)
from werdict_service.schemas.datasets import RankingQuery
from werdict_service.schemas.jobs import JobView, Rescore
from werdict_service.schemas.results import UtteranceListing
from werdict_service.web import downloads
from werdict_service.web.alignment import Layout
from werdict_service.web.forms import Form
from werdict_service.web.naming import distinct_titles
from werdict_service.web.option_form import option_values, read_options
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.results import whole_utterance
from werdict_service.web.routing import action, page, patience
from werdict_store.catalog.access import Caller
from werdict_store.models import UNFINISHED

# As many as the form that scores can make.
_MOST_JOBS = 20
_CHANGES = "50"


@page("/compare")
def lineup(context: Context, caller: Caller) -> Response:
    """Show jobs against the first, which is the baseline. Any that have since gone are left out."""
    wanted = _distinct(request.args.getlist("job"))
    if not (chosen := jobs.find_jobs(context, caller, wanted)):
        raise not_found("job", wanted[0])
    baseline, *others = chosen
    # A link from another site may not start work.
    starting = request.headers.get("Sec-Fetch-Site") not in ("cross-site", "same-site")
    metric = (
        RankingQuery.from_form(Form(request.args).only("metric")).metric if len(wanted) == 2 else "error_rate"
    )
    verdicts = {job["id"]: _verdict(context, caller, baseline, job, metric, starting) for job in others}
    if len(wanted) == len(chosen) == 2 and (only := verdicts[others[0]["id"]]):
        return go_to(
            url_for("web.comparison", comparison_id=only["id"], tied=request.args.get("tied", type=int))
        )
    uncompared = [job for job in others if job["result"] and baseline["result"] and not verdicts[job["id"]]]
    titles = distinct_titles(chosen)
    return render(
        "lineup.html",
        jobs=chosen,
        titles=titles,
        gone=len(wanted) - len(chosen),
        verdicts=verdicts,
        warnings=merged_warnings(
            (title, job["result"]["warnings"])
            for title, job in zip(titles, chosen, strict=True)
            if job["result"]
        ),
        busy=any(work and work["status"] in UNFINISHED for work in (*chosen, *verdicts.values())),
        uncompared=uncompared,
        rules=Form(option_values(jobs.get_options(context, caller, baseline["id"]))),
    )


@action("/compare")
def compare(context: Context, caller: Caller, form: Form) -> Response:
    """Start comparisons with the baseline that the form names, or else with the oldest job."""
    chosen = _chosen(context, caller, form.values.getlist("job"))
    chosen.sort(key=lambda job: (job["id"] != form.text("baseline"), job["run_at"]))
    baseline, *others = chosen
    if (metric := form.text("metric")) and len(others) == 1:
        made = comparisons.ensure_comparison(context, caller, baseline["id"], others[0]["id"], metric)
        return go_to(url_for("web.comparison", comparison_id=made))
    for job in others:
        if baseline["result"] and job["result"]:
            comparisons.ensure_comparison(context, caller, baseline["id"], job["id"])
    return go_to(url_for("web.lineup", job=[job["id"] for job in chosen]))


@action("/compare/rescore")
def rescore_all(context: Context, caller: Caller, form: Form) -> Response:
    chosen = _chosen(context, caller, form.values.getlist("job"))
    options = read_options(form, jobs.get_options(context, caller, chosen[0]["id"]))
    rescore = Rescore.from_json({"options": options})
    made = [submissions.rescore_job(context, caller, job["id"], rescore) for job in chosen]
    return go_to(url_for("web.lineup", job=made))


@page("/comparisons/<comparison_id>")
def comparison(context: Context, caller: Caller, comparison_id: str) -> Response:
    shown = comparisons.get_comparison(context, caller, comparison_id, patience())
    if from_htmx() and shown["status"] not in UNFINISHED:
        return go_to(here())
    pair, layouts = _pair(context, caller, shown), []
    if shown["result"] and pair[0]["utterances"] == 1:
        first = UtteranceListing.from_json({"limit": 1, "alignment_limit": 0})
        (only,) = results.list_utterances(context, caller, pair[0]["id"], first)["items"]
        layouts = _layouts(context, caller, pair, only["id"])
    rules = Form(option_values(jobs.get_options(context, caller, pair[0]["id"])))
    metrics = metric_choices(pair[1]["result"]["metrics"]) if pair[1]["result"] else []
    return render(
        "comparison.html", comparison=shown, pair=pair, layouts=layouts, rules=rules, metrics=metrics
    )


@page("/comparisons/<comparison_id>/export")
def export_comparison(context: Context, caller: Caller, comparison_id: str) -> Response:
    return downloads.comparison(context, caller, comparison_id, ComparisonExport.from_form(request.args))


@page("/comparisons/<comparison_id>/changes")
def all_changes(context: Context, caller: Caller, comparison_id: str) -> Response:
    """List every utterance that changed, or with `of=words` every word, or with `by` every slice."""
    shown, form = comparisons.get_comparison(context, caller, comparison_id), Form(request.args)
    form.values["limit"] = _CHANGES
    found: ChangedPage
    if "by" in form.values:
        kind, slicing = "slices", SliceListing.from_form(form.only("by", "cursor", "limit"))
        found = changes.list_slices(context, caller, comparison_id, slicing)
    else:
        kind = "words" if form.text("of") == "words" else "utterances"
        listing = changes.list_words if kind == "words" else changes.list_utterances
        found = listing(
            context, caller, comparison_id, ChangesListing.from_form(form.only("change", "cursor", "limit"))
        )
    pair = _pair(context, caller, shown)
    return render("compared_changes.html", comparison=shown, pair=pair, kind=kind, found=found)


@page("/comparisons/<comparison_id>/utterance")
def compared_utterance(context: Context, caller: Caller, comparison_id: str) -> Response:
    shown = comparisons.get_comparison(context, caller, comparison_id)
    pair = _pair(context, caller, shown)
    layouts = _layouts(context, caller, pair, request.args.get("id", ""))
    template = "parts/compared_excerpt.html" if from_htmx() else "compared_utterance.html"
    return render(template, comparison=shown, pair=pair, layouts=layouts)


def _chosen(context: Context, caller: Caller, job_ids: Sequence[str]) -> list[JobView]:
    return [jobs.get_job(context, caller, job_id) for job_id in _distinct(job_ids)]


def _distinct(job_ids: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(job_ids))
    if not 2 <= len(distinct) <= _MOST_JOBS or "\0" in "".join(distinct):
        detail = f"A comparison takes from 2 to {_MOST_JOBS} jobs."
        raise Problem(422, "invalid_field", detail, "Tick them in the history.", field="job")
    return distinct


def _verdict(
    context: Context, caller: Caller, baseline: JobView, job: JobView, metric: str, starting: bool
) -> ComparisonView | None:
    earlier = comparisons.find_earlier(context, caller, baseline["id"], job["id"], metric)
    if earlier or not (starting and baseline["result"] and job["result"]):
        return earlier
    # The page's button shows why they cannot be compared.
    with suppress(InputError):
        started = comparisons.ensure_comparison(context, caller, baseline["id"], job["id"], metric)
        return comparisons.get_comparison(context, caller, started)
    return None


def _pair(context: Context, caller: Caller, shown: ComparisonView) -> list[JobView]:
    return [jobs.get_job(context, caller, job_id) for job_id in changes.compared_jobs(shown)]


def _layouts(context: Context, caller: Caller, pair: Sequence[JobView], utterance_id: str) -> list[Layout]:
    heard = [whole_utterance(context, caller, job, utterance_id) for job in pair]
    return Layout.of(heard, pair[0]["options"])

"""Going through a dataset's suspects, and making a version of what was accepted."""

from typing import NamedTuple

from flask import Response, request, url_for
from werkzeug.datastructures import MultiDict

from werdict.text.changes import marked_changes
from werdict_service.context import Context
from werdict_service.operations import reviews
from werdict_service.operations.datasets import get_dataset, own_version
from werdict_service.schemas.arguments import MAX_PAGE_SIZE, Paging
from werdict_service.schemas.corrections import (
    Publication,
    ReviewBody,
    ReviewView,
    SuspectsQuery,
    SuspectView,
)
from werdict_service.schemas.datasets import DatasetView, VersionQuery
from werdict_service.web.directions import direction
from werdict_service.web.forms import Form
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.routing import action, page, patience
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName

_PATH = "/datasets/<team>/<name>/review"
_SUSPECTS = "25"
# Characters on each side of a place that can be read and edited, in a long reference.
_REACH = 160


class Excerpt(NamedTuple):
    """The characters `start:end` of a suspect's reference, and what is suggested in their place."""

    start: int
    end: int
    reference: str
    suggestion: str
    direction: str

    @classmethod
    def of(cls, suspect: SuspectView) -> "Excerpt":
        text, (first, last) = suspect["reference"], suspect["span"]
        start, end = 0, len(text)
        if len(text) > 4 * _REACH:
            start, end = max(0, first - _REACH), min(end, last + _REACH)
            start = start and max(start, text.find(" ", start, first) + 1)
            end = space if end < len(text) and (space := text.rfind(" ", last, end)) >= 0 else end
        suggestion = text[start:first] + suspect["replacement"] + text[last:end]
        return cls(start, end, text[start:end], suggestion, direction(text[start:end]))


@page(_PATH)
def review(context: Context, caller: Caller, team: str, name: str) -> Response:
    given = Form(request.args).only("version", "cursor")
    given.update({"limit": _SUSPECTS, "wait": str(patience())})
    query = SuspectsQuery.from_form(given)
    shown = get_dataset(context, caller, DatasetName(team, name, query.version))
    found = reviews.list_suspects(context, caller, DatasetName(team, name, shown["version"]), query)
    if from_htmx() and not found["pending"]:
        return go_to(here())
    return render(
        "review.html",
        dataset=shown,
        found=found,
        excerpt_of=Excerpt.of,
        marked=marked_changes,
        decisions=_decisions(context, caller, shown),
    )


@action(_PATH)
def decide(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    version = DatasetName(team, name, VersionQuery.from_form(form.only("version")).version)
    own_version(context, caller, version)
    decided = None
    if form.text("undo"):
        reviews.undo_review(context, caller, version, form.text("undo"))
    else:
        body = ReviewBody.from_form(MultiDict({name: form.text(name) for name in ReviewBody.model_fields}))
        # An empty text is a correction too.
        body = body.model_copy(
            update={"reference": None if "dismiss" in form.values else form.text("reference")}
        )
        decided = reviews.review_suspect(context, caller, version, body)
    if not from_htmx() or not form.text("place"):
        return go_to(url_for("web.review", team=team, name=name, version=version.version))
    shown = get_dataset(context, caller, version)
    decisions = _decisions(context, caller, shown)
    return render(
        "parts/decision.html", dataset=shown, review=decided, decisions=decisions, marked=marked_changes
    )


@action(f"{_PATH}/publish")
def publish(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    description = Publication.from_form(form.only("description")).description
    made = reviews.publish_reviews(context, caller, DatasetName(team, name), description)
    return go_to(url_for("web.changes", team=team, name=name, version=made["version"]))


def _decisions(context: Context, caller: Caller, shown: DatasetView) -> list[ReviewView]:
    if shown["team"] != caller.team:
        return []
    everything = Paging.from_json({"limit": MAX_PAGE_SIZE})
    return reviews.list_reviews(context, caller, DatasetName(shown["team"], shown["name"]), everything)[
        "items"
    ]

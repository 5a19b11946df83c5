"""Routes for finding and mending faults in a dataset's references."""

from werdict_service.api.datasets import ONE_DATASET, named, stored
from werdict_service.api.routing import Bodies, Routes
from werdict_service.api.work import Started, upload
from werdict_service.bodies import is_upload, json_body
from werdict_service.context import Context
from werdict_service.operations import corrections, reviews
from werdict_service.operations.datasets import own_version
from werdict_service.paging import Page
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.corrections import (
    ChangePage,
    ChangesQuery,
    CorrectionFields,
    CorrectionsBody,
    CorrectionsUpload,
    Publication,
    ReviewBody,
    ReviewView,
    SuspectPage,
    SuspectsQuery,
)
from werdict_service.schemas.datasets import StoredVersion, VersionQuery
from werdict_store.catalog.access import Caller

routes = Routes("corrections")

_BODIES: Bodies = {"application/json": CorrectionsBody, "multipart/form-data": CorrectionsUpload}


@routes.add("GET", f"{ONE_DATASET}/suspects")
def list_suspects(
    context: Context, caller: Caller, team: str, name: str, query: SuspectsQuery
) -> SuspectPage:
    """List the places where several systems agree against the reference, likeliest first."""
    return reviews.list_suspects(context, caller, named(team, name, query.version), query)


@routes.add("POST", f"{ONE_DATASET}/corrections", replies={201: StoredVersion}, uploads=_BODIES)
def correct_dataset(context: Context, caller: Caller, team: str, name: str, query: VersionQuery) -> Started:
    """Make the next version by correcting some references, and keep all else."""
    dataset = named(team, name, query.version)
    # Before the body is read, so that a refused upload costs no memory.
    own_version(context, caller, dataset)
    if is_upload():
        with upload(context, CorrectionFields, ["reference"]) as (fields, files):
            return stored(corrections.upload_corrections(context, caller, dataset, fields, files))
    with json_body(context) as document:
        return stored(
            corrections.correct_dataset(context, caller, dataset, CorrectionsBody.from_json(document))
        )


@routes.add("GET", f"{ONE_DATASET}/changes")
def list_changes(context: Context, caller: Caller, team: str, name: str, query: ChangesQuery) -> ChangePage:
    """List what changed between two versions, by whom and why."""
    return corrections.list_changes(context, caller, named(team, name, query.version), query)


@routes.add("GET", f"{ONE_DATASET}/reviews")
def list_reviews(context: Context, caller: Caller, team: str, name: str, query: Paging) -> Page[ReviewView]:
    """List your team's decisions on suspects."""
    return reviews.list_reviews(context, caller, named(team, name), query)


@routes.add("POST", f"{ONE_DATASET}/reviews", status=201)
def review_suspect(
    context: Context, caller: Caller, team: str, name: str, query: VersionQuery, body: ReviewBody
) -> ReviewView:
    """Accept a text for a suspect, or dismiss it."""
    return reviews.review_suspect(context, caller, named(team, name, query.version), body)


@routes.add("DELETE", f"{ONE_DATASET}/reviews/<review_id>")
def undo_review(context: Context, caller: Caller, team: str, name: str, review_id: str) -> None:
    """Undo a decision."""
    reviews.undo_review(context, caller, named(team, name), review_id)


@routes.add("POST", f"{ONE_DATASET}/reviews/publish", replies={201: StoredVersion})
def publish_reviews(context: Context, caller: Caller, team: str, name: str, body: Publication) -> Started:
    """Make the next version from every accepted change."""
    return stored(reviews.publish_reviews(context, caller, named(team, name), body.description))

"""Routes for datasets."""

from flask import Response, url_for

from werdict_service.api.routing import Bodies, Routes
from werdict_service.api.work import REPORT_FILES, Started, upload
from werdict_service.bodies import is_upload, json_body
from werdict_service.context import Context
from werdict_service.operations import datasets, leaderboards, versions
from werdict_service.operations.access import require_role
from werdict_service.paging import Page
from werdict_service.problems import Problem
from werdict_service.schemas.datasets import (
    DatasetChanges,
    DatasetQuery,
    DatasetView,
    DeletionQuery,
    Leaderboard,
    LeaderboardExport,
    LeaderboardQuery,
    ReferencePage,
    ReferenceQuery,
    StoredVersion,
    Trend,
    TrendExport,
    TrendQuery,
    VersionQuery,
)
from werdict_service.schemas.inputs import DatasetBody, DatasetFields, DatasetUpload
from werdict_service.web import downloads
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName

routes = Routes("datasets")

ONE_DATASET = "/datasets/<team>/<name>"
_BODIES: Bodies = {"application/json": DatasetBody, "multipart/form-data": DatasetUpload}


@routes.add("POST", "/datasets", replies={201: StoredVersion}, uploads=_BODIES)
def create_dataset(context: Context, caller: Caller) -> Started:
    """Store references as a dataset, or as its next version.

    References that equal the latest version's, labels and all, give that version again.
    """
    require_role(caller, "writer")
    if is_upload():
        with upload(context, DatasetFields, versions.DATASET_FILES) as (fields, files):
            made = versions.upload_dataset(context, caller, fields, files)
    else:
        with json_body(context, has_utterances=True) as document:
            made = versions.create_dataset(context, caller, DatasetBody.from_json(document))
    return stored(made)


def stored(made: StoredVersion) -> Started:
    """Answer with a version that was stored, and its address."""
    location = url_for("datasets.get_dataset", team=made["team"], name=made["name"], version=made["version"])
    return made, 201, {"Location": location}


@routes.add("GET", "/datasets")
def list_datasets(context: Context, caller: Caller, query: DatasetQuery) -> Page[DatasetView]:
    """List your team's datasets and those that are shared."""
    return datasets.list_datasets(context, caller, query)


@routes.add("GET", ONE_DATASET)
def get_dataset(context: Context, caller: Caller, team: str, name: str, query: VersionQuery) -> DatasetView:
    """Get a dataset and its versions."""
    return datasets.get_dataset(context, caller, named(team, name, query.version))


@routes.add("PATCH", ONE_DATASET)
def change_dataset(
    context: Context, caller: Caller, team: str, name: str, body: DatasetChanges
) -> DatasetView:
    """Set a dataset's rules, share all of its versions, or make them private."""
    return datasets.change_dataset(context, caller, named(team, name), body)


@routes.add("DELETE", ONE_DATASET)
def delete_dataset(context: Context, caller: Caller, team: str, name: str, query: DeletionQuery) -> None:
    """Delete a dataset, or one version, unless your jobs or, while it is shared, any team's use it."""
    datasets.delete_dataset(context, caller, named(team, name, query.version))


@routes.add("GET", f"{ONE_DATASET}/utterances")
def list_references(
    context: Context, caller: Caller, team: str, name: str, query: ReferenceQuery
) -> ReferencePage:
    """List a dataset's references."""
    return datasets.list_references(context, caller, named(team, name, query.version), query)


@routes.add("GET", f"{ONE_DATASET}/leaderboard")
def get_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: LeaderboardQuery
) -> Leaderboard:
    """Rank the systems that were run on a dataset, scoring their runs again where that is needed."""
    return leaderboards.get_leaderboard(context, caller, named(team, name, query.version), query)


@routes.add("GET", f"{ONE_DATASET}/trend")
def get_trend(context: Context, caller: Caller, team: str, name: str, query: TrendQuery) -> Trend:
    """List a system's error rates on a dataset over time."""
    return leaderboards.get_trend(context, caller, named(team, name, query.version), query)


@routes.add("GET", f"{ONE_DATASET}/leaderboard/export", replies={200: REPORT_FILES})
def export_leaderboard(
    context: Context, caller: Caller, team: str, name: str, query: LeaderboardExport
) -> Response:
    """Download a dataset's leaderboard as a report or a table."""
    return downloads.leaderboard(context, caller, named(team, name, query.version), query)


@routes.add("GET", f"{ONE_DATASET}/trend/export", replies={200: ("text/csv",)})
def export_trend(context: Context, caller: Caller, team: str, name: str, query: TrendExport) -> Response:
    """Download a dataset's trend as a table."""
    return downloads.trend(context, caller, named(team, name, query.version), query)


def named(team: str, name: str, version: int | None = None) -> DatasetName:
    """Return the dataset that an address names. Its version may follow the name, as in a dataset's id."""
    parsed = DatasetName.parse(name)._replace(team=team)
    if version and parsed.version not in (None, version):
        raise Problem(422, "invalid_field", "The address names two versions.", "Name one.", field="version")
    return parsed._replace(version=version) if version else parsed

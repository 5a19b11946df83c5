"""Datasets and their leaderboards."""

from flask import Response, request, url_for

from werdict.formats import ReadSettings
from werdict.model.formatting import merged_warnings
from werdict_service.context import Context
from werdict_service.operations import datasets as operations
from werdict_service.operations.history import list_jobs
from werdict_service.operations.leaderboards import get_leaderboard
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.datasets import DatasetChanges, DatasetQuery, LeaderboardQuery
from werdict_service.schemas.inputs import DatasetFields
from werdict_service.schemas.jobs import HistoryQuery
from werdict_service.web import charts
from werdict_service.web.forms import Form
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName

_TREND_JOBS = 200
_SAMPLE = 5


@page("/datasets")
def datasets(context: Context, caller: Caller) -> Response:
    return _listing(context, caller, Form({"name": request.args.get("name", "")}))


@action("/datasets", "writer", files=operations.DATASET_FILES)
def add_dataset(context: Context, caller: Caller, form: Form) -> Response:
    with form.catching({upload.name: role for role, uploads in form.files.items() for upload in uploads}):
        fields = DatasetFields.from_form(form.only(*DatasetFields.model_fields))
        added = operations.upload_dataset(context, caller, fields, form.files)
        return go_to(url_for("web.dataset", team=added["team"], name=added["name"]))
    return _listing(context, caller, form)


@page("/datasets/<team>/<name>")
def dataset(context: Context, caller: Caller, team: str, name: str) -> Response:
    query = LeaderboardQuery.from_form(Form(request.args).only("version", "signature"))
    shown = operations.get_dataset(context, caller, DatasetName(team, name, query.version))
    version = DatasetName(team, name, shown["version"])
    board = get_leaderboard(context, caller, version, query)
    scored = {"dataset": shown["id"], "signature": board["signature"], "limit": _TREND_JOBS}
    return render(
        "dataset.html",
        dataset=shown,
        board=board,
        warnings=merged_warnings(
            (score["system"] or score["name"] or score["job"], score["warnings"]) for score in board["items"]
        ),
        trend=charts.trend(list_jobs(context, caller, HistoryQuery.from_json(scored))["items"]),
        sample=operations.list_references(context, caller, version, Paging.from_json({"limit": _SAMPLE})),
    )


@action("/datasets/<team>/<name>/sharing")
def share_dataset(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    visibility = DatasetChanges.from_form(form.only("visibility")).visibility
    operations.share_dataset(context, caller, DatasetName(team, name), visibility)
    if "from_team" in request.args:
        return go_to(url_for("web.team"))
    return go_to(url_for("web.dataset", team=team, name=name))


@action("/datasets/<team>/<name>/delete")
def delete_dataset(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    operations.delete_dataset(context, caller, DatasetName(team, name))
    return go_to(url_for("web.datasets"))


def _listing(context: Context, caller: Caller, form: Form) -> Response:
    found = operations.list_datasets(
        context, caller, DatasetQuery.from_form(Form(request.args).only("cursor"))
    )
    return render("datasets.html", form.status, found=found, form=form, read_fields=ReadSettings.model_fields)

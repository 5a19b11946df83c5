"""Datasets, with their leaderboards, rules and versions."""

from flask import Response, request, url_for

from werdict.formats import ReadSettings
from werdict.model.formatting import board_warnings
from werdict.model.metric_specs import ranking_choices
from werdict.text.changes import marked_changes
from werdict_service.context import Context
from werdict_service.operations import corrections, versions
from werdict_service.operations import datasets as operations
from werdict_service.operations.history import list_jobs
from werdict_service.operations.leaderboards import get_leaderboard, get_trend
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.corrections import ChangesQuery, CorrectionFields
from werdict_service.schemas.datasets import (
    DatasetChanges,
    DatasetQuery,
    DeletionQuery,
    LeaderboardExport,
    LeaderboardQuery,
    StoredVersion,
    TrendExport,
    TrendQuery,
)
from werdict_service.schemas.inputs import DatasetFields
from werdict_service.schemas.jobs import HistoryQuery
from werdict_service.web import charts, downloads
from werdict_service.web.forms import Form
from werdict_service.web.history import as_runs
from werdict_service.web.option_form import option_values, read_options
from werdict_service.web.rendering import from_htmx, go_to, here, render
from werdict_service.web.routing import action, page, patience
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName

_TREND_RUNS = 200
_SAMPLE = 5


@page("/datasets")
def datasets(context: Context, caller: Caller) -> Response:
    return _listing(context, caller, Form({"name": request.args.get("name", "")}))


@action("/datasets", "writer", files=versions.DATASET_FILES)
def add_dataset(context: Context, caller: Caller, form: Form) -> Response:
    with form.catching({upload.name: role for role, uploads in form.files.items() for upload in uploads}):
        given = form.only(*DatasetFields.model_fields)
        # The form says `organization` only once it has shown that the dataset is shared.
        given["visibility"] = "organization" if form.text("shared") == form.text("name").strip() else "team"
        given["allow_fewer"] = str(form.text("content") == "fewer")
        fields = DatasetFields.from_form(given)
        if form.text("content") != "corrections":
            return _stored(context, caller, versions.upload_dataset(context, caller, fields, form.files))
        reading = CorrectionFields.from_form(form.only(*CorrectionFields.model_fields))
        name = DatasetName(None, fields.name)
        versions.require_visibility(operations.read_version(context, caller, name).dataset, fields.visibility)
        return _stored(
            context, caller, corrections.upload_corrections(context, caller, name, reading, form.files)
        )
    if form.problem and form.problem.code == "fewer_utterances":
        form.fault, form.problem.remedy = "content", "Say here what the files hold, and send them again."
    return _listing(context, caller, form)


def _stored(context: Context, caller: Caller, made: StoredVersion) -> Response:
    if made.get("unchanged"):
        return _listing(context, caller, Form({"name": made["name"]}), made["notices"])
    return go_to(url_for("web.dataset", team=made["team"], name=made["name"]))


@page("/datasets/<team>/<name>")
def dataset(context: Context, caller: Caller, team: str, name: str) -> Response:
    return _dataset(context, caller, team, name, None)


def _dataset(context: Context, caller: Caller, team: str, name: str, rules: Form | None) -> Response:
    given = Form(request.args).only("version", "signature", "metric", "checkpoints")
    query = LeaderboardQuery.from_form(given).model_copy(update={"wait": patience()})
    shown = operations.get_dataset(context, caller, DatasetName(team, name, query.version))
    version = DatasetName(team, name, shown["version"])
    board = get_leaderboard(context, caller, version, query)
    latest = {"signature": query.signature, "limit": _TREND_RUNS, "newest_first": True}
    trend = get_trend(
        context, caller, version, TrendQuery.from_json(latest | {"fill": "fill" in request.args})
    )
    busy = bool(board["pending"] or trend["pending"])
    if from_htmx() and not rules and not busy:
        return go_to(here())
    scored = {"dataset": shown["id"], "signature": board["signature"], "derived": True, "limit": _TREND_RUNS}
    runs = as_runs(list_jobs(context, caller, HistoryQuery.from_json(scored))["items"])
    has_checkpoints = len({run["checkpoint"] for run in runs} - {None}) > 1
    usual = "checkpoint" if all(run["checkpoint"] for run in runs) else "time"
    by_checkpoint = has_checkpoints and request.args.get("order", usual) == "checkpoint"
    return render(
        "dataset.html",
        rules.status if rules else 200,
        dataset=shown,
        board=board,
        busy=busy,
        warnings=board_warnings(board["items"]),
        metrics=ranking_choices(board["items"][0]["metrics"] if board and board["items"] else ()),
        trend=charts.trend(runs, by_checkpoint),
        order="checkpoint" if by_checkpoint else "time",
        has_checkpoints=has_checkpoints,
        unscored=0 if query.signature else trend["unscored"],
        most_runs=_TREND_RUNS,
        runs_are_cut=bool(trend["next_cursor"]),
        most_ranked=query.limit,
        rules=rules or Form(option_values(operations.get_rules(context, caller, version))),
        sample=operations.list_references(context, caller, version, Paging.from_json({"limit": _SAMPLE})),
    )


@page("/datasets/<team>/<name>/export")
def export_leaderboard(context: Context, caller: Caller, team: str, name: str) -> Response:
    query = LeaderboardExport.from_form(request.args)
    return downloads.leaderboard(context, caller, DatasetName(team, name, query.version), query)


@page("/datasets/<team>/<name>/trend")
def export_trend(context: Context, caller: Caller, team: str, name: str) -> Response:
    query = TrendExport.from_form(request.args)
    return downloads.trend(context, caller, DatasetName(team, name, query.version), query)


@page("/datasets/<team>/<name>/changes")
def changes(context: Context, caller: Caller, team: str, name: str) -> Response:
    query = ChangesQuery.from_form(Form(request.args).only("version", "since", "cursor"))
    shown = operations.get_dataset(context, caller, DatasetName(team, name, query.version))
    found = corrections.list_changes(context, caller, DatasetName(team, name, shown["version"]), query)
    return render("changes.html", dataset=shown, found=found, marked=marked_changes)


@action("/datasets/<team>/<name>/rules")
def set_rules(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    named = DatasetName(team, name)
    old = operations.get_rules(context, caller, named)
    with form.catching():
        options = {} if "clear" in form.values else read_options(form, old)
        operations.change_dataset(context, caller, named, DatasetChanges.from_json({"options": options}))
        return go_to(url_for("web.dataset", team=team, name=name), "rules_saved")
    return _dataset(context, caller, team, name, form)


@action("/datasets/<team>/<name>/sharing")
def share_dataset(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    changed = DatasetChanges.from_form(form.only("visibility"))
    operations.change_dataset(context, caller, DatasetName(team, name), changed)
    if "from_team" in request.args:
        return go_to(url_for("web.team"))
    return go_to(url_for("web.dataset", team=team, name=name))


@action("/datasets/<team>/<name>/delete")
def delete_dataset(context: Context, caller: Caller, form: Form, team: str, name: str) -> Response:
    version = DeletionQuery.from_form(form.only("version")).version
    remaining = len(operations.get_dataset(context, caller, DatasetName(team, name))["versions"]) - 1
    operations.delete_dataset(context, caller, DatasetName(team, name, version))
    if version and remaining:
        return go_to(url_for("web.dataset", team=team, name=name), "version_deleted")
    return go_to(url_for("web.datasets"), "dataset_deleted")


def _listing(context: Context, caller: Caller, form: Form, notices: list[str] | None = None) -> Response:
    found = operations.list_datasets(
        context, caller, DatasetQuery.from_form(Form(request.args).only("cursor"))
    )
    name = form.text("name").strip()
    same_name = (
        DatasetQuery.from_json({"team": caller.team, "name": name})
        if 0 < len(name) <= 200 and name.isprintable()
        else None
    )
    existing = operations.list_datasets(context, caller, same_name)["items"] if same_name else []
    return render(
        "datasets.html",
        form.status,
        found=found,
        form=form,
        existing=existing[0] if existing else None,
        notices=notices,
        read_fields=ReadSettings.model_fields,
    )

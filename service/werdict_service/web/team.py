"""A team's keys, what it shares, and its record."""

from typing import Any

from flask import Response, request, url_for

from werdict_service.context import Context
from werdict_service.operations import teams
from werdict_service.operations.access import has_role
from werdict_service.operations.datasets import every_dataset
from werdict_service.operations.history import list_jobs
from werdict_service.schemas.arguments import MAX_PAGE_SIZE, Paging
from werdict_service.schemas.jobs import HistoryQuery
from werdict_service.schemas.teams import AuditQuery, KeyBody, KeyQuery, NewKey, TeamBody
from werdict_service.web.forms import Form
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller

_ALL = {"limit": MAX_PAGE_SIZE}
_LATEST = {"limit": 10}


@page("/team")
def team(context: Context, caller: Caller) -> Response:
    return _show(context, caller)


@page("/team/activity")
def activity(context: Context, caller: Caller) -> Response:
    query = AuditQuery.from_form(Form(request.args).only("cursor"))
    return render("activity.html", events=teams.list_events(context, caller, query))


@action("/team/keys")
def create_key(context: Context, caller: Caller, form: Form) -> Response:
    with form.catching():
        given = form.only("name", "role")
        given["team"] = request.args.get("team", "")
        return _show(context, caller, made=teams.create_key(context, caller, KeyBody.from_form(given)))
    return _show(context, caller, key_form=form)


@action("/team/keys/<key_id>/revoke")
def revoke_key(context: Context, caller: Caller, form: Form, key_id: str) -> Response:
    teams.revoke_key(context, caller, key_id)
    return go_to(url_for("web.team", team=request.args.get("team")))


@action("/teams")
def create_team(context: Context, caller: Caller, form: Form) -> Response:
    with form.catching({"name": "new_team"}):
        name = TeamBody.from_json({"name": form.text("new_team").strip()}).name
        return go_to(url_for("web.team", team=teams.create_team(context, caller, name)["name"]))
    return _show(context, caller, team_form=form)


def _show(
    context: Context,
    caller: Caller,
    made: NewKey | None = None,
    key_form: Form | None = None,
    team_form: Form | None = None,
) -> Response:
    key_form, team_form = key_form or Form({"role": "writer"}), team_form or Form()
    # An operator may look at another team's keys, but at nothing else of it.
    managed = KeyQuery.from_form(Form(request.args).only("team")).team or caller.team
    own, is_admin = {"team": caller.team}, has_role(caller, "admin")
    lists: dict[str, Any] = {"teams": teams.list_teams(context, caller, Paging.from_json(_ALL))}
    if is_admin or managed != caller.team:
        lists["keys"] = teams.list_keys(context, caller, KeyQuery.from_json({"team": managed} | _ALL))
    if managed == caller.team:
        shared = HistoryQuery.from_json(own | _LATEST | {"visibility": "organization"})
        lists["datasets"] = every_dataset(context, caller, caller.team)
        lists["jobs"] = list_jobs(context, caller, shared)
        lists["events"] = is_admin and teams.list_events(context, caller, AuditQuery.from_json(_LATEST))
    return render(
        "team.html",
        max(key_form.status, team_form.status),
        managed=managed,
        made=made,
        key_form=key_form,
        team_form=team_form,
        operators=caller.operator and teams.count_operators(context, caller),
        **lists,
    )

"""Making, reading, changing and removing suites."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from werdict_service.context import Context
from werdict_service.operations.access import require_own_writer, require_role
from werdict_service.operations.datasets import visible_version
from werdict_service.paging import ORDINALS, Page
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.datasets import DatasetQuery
from werdict_service.schemas.suites import SuiteBody, SuiteChanges, SuiteView
from werdict_store.catalog import audit, suites
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import DatasetVersion, Suite, SuiteMember, Team


class OpenSuite(NamedTuple):
    """A suite as one caller sees it."""

    id: str
    # By their names in the suite.
    versions: dict[str, DatasetVersion]
    # How many datasets are deleted, or private to another team.
    unavailable: int


def create_suite(context: Context, caller: Caller, body: SuiteBody) -> SuiteView:
    """Make a suite. Asking again for one that exists just so gives that one, so a call can be repeated."""
    require_role(caller, "writer")
    with context.backend.submitting() as session:
        # With no row to lock yet, two requests take turns on their team's.
        team = session.get_one(Team, caller.team_id, with_for_update={"key_share": True})
        members = _members(session, caller, body.datasets)
        if suite := suites.find_suite(session, caller, caller.team, body.name):
            asked = _pinned(members), body.description, body.visibility
            if asked != (_pinned(suite.members), suite.description, suite.visibility):
                detail = f"Your team already has a suite named {body.name!r}."
                raise Problem(409, "suite_exists", detail, "Change it, or choose another name.", field="name")
            return _view(session, caller, suite)
        suite = Suite(team=team, name=body.name, description=body.description, visibility=body.visibility)
        suite.members = members
        session.add(suite)
        session.flush()
        audit.record(session, caller, team.id, "suite.created", _id_of(suite), visibility=body.visibility)
        return _view(session, caller, suite)


def list_suites(context: Context, caller: Caller, query: DatasetQuery) -> Page[SuiteView]:
    before = ORDINALS.read(query.cursor)
    with context.database.read() as session:
        found = suites.list_suites(session, caller, query.team, query.name, before, query.limit + 1)
        return ORDINALS.page(found, query.limit, lambda one: _view(session, caller, one), lambda one: one.id)


def get_suite(context: Context, caller: Caller, team: str, name: str) -> SuiteView:
    with context.database.read() as session:
        return _view(session, caller, _visible_suite(session, caller, team, name))


def open_suite(context: Context, caller: Caller, team: str, name: str) -> OpenSuite:
    with context.database.read() as session:
        return _opened(session, caller, _visible_suite(session, caller, team, name))


def change_suite(context: Context, caller: Caller, team: str, name: str, changes: SuiteChanges) -> SuiteView:
    given = changes.model_fields_set
    with context.backend.submitting() as session:
        suite = _own_suite(session, caller, team, name)
        if "datasets" in given:
            members = _members(session, caller, changes.datasets)
            suite.members.clear()
            session.flush()
            suite.members = members
        if "description" in given:
            suite.description = changes.description
        if given - {"visibility"}:
            audit.record(session, caller, suite.team_id, "suite.changed", _id_of(suite))
        if "visibility" in given and changes.visibility != suite.visibility:
            suite.visibility = changes.visibility
            action = "suite.shared" if changes.visibility == "organization" else "suite.unshared"
            audit.record(session, caller, suite.team_id, action, _id_of(suite))
        session.flush()
        return _view(session, caller, suite)


def delete_suite(context: Context, caller: Caller, team: str, name: str) -> None:
    """Remove a suite. Its datasets and their jobs stay."""
    with context.backend.submitting() as session:
        suite = _own_suite(session, caller, team, name)
        audit.record(session, caller, suite.team_id, "suite.deleted", _id_of(suite))
        session.delete(suite)
    context.database.scrub()


def _visible_suite(session: Session, caller: Caller, team: str, name: str, lock: bool = False) -> Suite:
    if suite := suites.find_suite(session, caller, team, name, lock):
        return suite
    raise not_found("suite", f"{team}/{name}")


def _own_suite(session: Session, caller: Caller, team: str, name: str) -> Suite:
    suite = _visible_suite(session, caller, team, name, lock=True)
    require_own_writer(caller, suite.team_id, "suite")
    return suite


def _members(session: Session, caller: Caller, names: Sequence[str]) -> list[SuiteMember]:
    members: dict[int, SuiteMember] = {}
    for position, name in enumerate(map(DatasetName.parse, names)):
        dataset = visible_version(session, caller, name).dataset
        if dataset.id in members:
            detail, remedy = f"{dataset.name} is in the suite twice.", "Name one version of each dataset."
            raise Problem(422, "invalid_field", detail, remedy, field="datasets")
        members[dataset.id] = SuiteMember(
            position=position, dataset=dataset, dataset_id=dataset.id, version=name.version
        )
    return list(members.values())


def _pinned(members: Sequence[SuiteMember]) -> list[tuple[int, int | None]]:
    return [(member.dataset_id, member.version) for member in members]


def _id_of(suite: Suite) -> str:
    return f"{suite.team.name}/{suite.name}"


def _name_in(suite: Suite, member: SuiteMember) -> DatasetName:
    """Return a dataset's name, with its team unless that is the suite's."""
    team = member.dataset.team
    return DatasetName(None if team.id == suite.team_id else team.name, member.dataset.name)


def _opened(session: Session, caller: Caller, suite: Suite) -> OpenSuite:
    readable = suites.readable_versions(session, caller, suite)
    versions = {
        str(_name_in(suite, member)): readable[member.position]
        for member in suite.members
        if member.position in readable
    }
    return OpenSuite(_id_of(suite), versions, len(suite.members) - len(versions))


def _view(session: Session, caller: Caller, suite: Suite) -> SuiteView:
    opened = _opened(session, caller, suite)
    # Only the team that wrote the list may know the names of datasets that are closed to it.
    names = [
        str(_name_in(suite, member)._replace(version=member.version))
        for member in suite.members
        if suite.team_id == caller.team_id or str(_name_in(suite, member)) in opened.versions
    ]
    return {
        "id": opened.id,
        "team": suite.team.name,
        "name": suite.name,
        "description": suite.description,
        "visibility": suite.visibility,
        "created_at": suite.created_at,
        "datasets": names,
        "members": [
            {
                "name": name,
                "dataset": str(DatasetName.of(version)),
                "utterances": version.utterances,
                "visibility": version.dataset.visibility,
            }
            for name, version in opened.versions.items()
        ],
        "unavailable": opened.unavailable,
    }

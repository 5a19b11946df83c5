"""The systems and tags of the jobs that a caller may see, for suggestions and loose matching."""

from typing import Any

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from werdict_store.catalog.access import Caller
from werdict_store.models import Job, JobTerm

_MOST = 5_000
_TAG = "tag:"


def list_systems(session: Session, caller: Caller) -> list[str]:
    each = (_distinct(Job.system, "", Job.audience == audience) for audience in caller.audiences)
    return sorted({system for values in each for system in session.scalars(select(values).limit(_MOST))})


def list_tags(session: Session, caller: Caller) -> list[str]:
    terms = _distinct(JobTerm.term, _TAG[:-1])
    visible = exists().where(JobTerm.term == terms, JobTerm.audience.in_(caller.audiences))
    return [term.removeprefix(_TAG) for term in session.scalars(select(terms).where(visible).limit(_MOST))]


def _distinct(column: Any, after: str, *conditions: ColumnElement[bool]) -> ColumnElement[str]:
    """Return a column's values by hopping through its index, where DISTINCT would read every job."""

    def following(value: Any) -> Any:
        return select(func.min(column)).where(column > value, *conditions).scalar_subquery()

    values = select(following(after).label("value")).cte(recursive=True)
    values = values.union_all(select(following(values.c.value)).where(values.c.value.is_not(None)))
    return select(values.c.value).where(values.c.value.is_not(None)).subquery().c.value

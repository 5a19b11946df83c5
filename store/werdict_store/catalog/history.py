"""Pages of the jobs that a caller may see.

What a team sees is two ranges of an index: its private jobs, and everyone's shared ones. Each range
is read in order and only as far as the page needs, so the size of the history hardly matters.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, exists, func, select, tuple_, union_all
from sqlalchemy.orm import Session, aliased

from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.jobs import search_terms
from werdict_store.models import Dataset, DatasetVersion, Job, JobTerm, Status, Team

Order = Literal["-created_at", "created_at", "error_rate", "-error_rate"]
# The last job of the page before: its value in the order, and its id.
Position = tuple[datetime | float | None, str]

_ENOUGH_TO_CALL_COMMON = 300


@dataclass(frozen=True)
class JobFilter:
    team: str | None = None
    system: str | None = None
    dataset: DatasetName | None = None
    status: Status | None = None
    signature: str | None = None
    tags: list[str] = field(default_factory=list)
    name: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def list_jobs(
    session: Session, caller: Caller, wanted: JobFilter, order: Order, after: Position | None, limit: int
) -> list[Job]:
    """In order of error rate, jobs without one come last."""
    matches = _Matches(session, caller, wanted, order.startswith("-"))
    if order.endswith("created_at"):
        return matches.page(["created_at", "id"], after, limit)
    jobs = []
    if after is None or after[0] is not None:
        jobs, after = matches.page(["error_rate", "id"], after, limit, Job.error_rate.is_not(None)), None
    if len(jobs) < limit:
        jobs += matches.page(["id"], after and after[1:], limit - len(jobs), Job.error_rate.is_(None))
    return jobs


class _Matches:
    def __init__(self, session: Session, caller: Caller, wanted: JobFilter, descending: bool) -> None:
        self._session = session
        self._caller = caller
        self._wanted = wanted
        self._descending = descending
        self._conditions = self._column_conditions()
        self._terms = list(dict.fromkeys(search_terms(wanted.tags, wanted.name)))
        if len(self._terms) > 1:
            self._terms.sort(key=self._frequency)

    def page(
        self, keys: list[str], after: tuple[Any, ...] | None, limit: int, *conditions: ColumnElement[bool]
    ) -> list[Job]:
        ranges = [
            self._range(audience, keys, after).where(*conditions).limit(limit).subquery()
            for audience in self._caller.audiences
        ]
        found = union_all(*(select(ids.c.id) for ids in ranges))
        order = self._ordered([getattr(Job, key) for key in keys])
        return list(self._session.scalars(select(Job).where(Job.id.in_(found)).order_by(*order).limit(limit)))

    def _range(self, audience: int, keys: list[str], after: tuple[Any, ...] | None) -> Select[Any]:
        query = select(Job.id).where(*self._conditions)
        columns = {"id": Job.id, "created_at": Job.created_at, "error_rate": Job.error_rate}
        terms = self._terms
        if terms and keys[0] == "created_at":
            query = query.join(JobTerm).where(JobTerm.term == terms[0], JobTerm.audience == audience)
            columns |= {"id": JobTerm.job_id, "created_at": JobTerm.created_at}
            terms = terms[1:]
        else:
            query = query.where(Job.audience == audience)
        for term in terms:
            other = aliased(JobTerm)
            query = query.where(exists().where(other.job_id == Job.id, other.term == term))
        if self._wanted.since:
            query = query.where(columns["created_at"] >= self._wanted.since)
        if self._wanted.until:
            query = query.where(columns["created_at"] < self._wanted.until)
        order = [columns[key] for key in keys]
        if after:
            query = query.where(tuple_(*order) < after if self._descending else tuple_(*order) > after)
        return query.order_by(*self._ordered(order))

    def _ordered(self, columns: list[Any]) -> list[Any]:
        return [column.desc() for column in columns] if self._descending else columns

    def _frequency(self, term: str) -> int:
        rows = select(JobTerm.job_id).where(
            JobTerm.term == term, JobTerm.audience.in_(self._caller.audiences)
        )
        count = select(func.count()).select_from(rows.limit(_ENOUGH_TO_CALL_COMMON).subquery())
        return self._session.scalar(count) or 0

    def _column_conditions(self) -> list[ColumnElement[bool]]:
        wanted = self._wanted
        equal = [(Job.system, wanted.system), (Job.status, wanted.status), (Job.signature, wanted.signature)]
        conditions = [column == value for column, value in equal if value is not None]
        if wanted.name and not search_terms([], wanted.name):
            conditions.append(Job.name.contains(wanted.name, autoescape=True))
        if wanted.team:
            conditions.append(
                Job.team_id == select(Team.id).where(Team.name == wanted.team).scalar_subquery()
            )
        if wanted.dataset:
            conditions += self._dataset_conditions(wanted.dataset)
        return conditions

    def _dataset_conditions(self, name: DatasetName) -> list[ColumnElement[bool]]:
        """Without a team, any team's dataset of that name. Only jobs that the caller sees can show."""
        datasets = select(Dataset.id).join(Dataset.team).where(Dataset.name == name.name)
        ids = self._session.scalars(datasets.where(Team.name == name.team) if name.team else datasets).all()
        conditions: list[ColumnElement[bool]] = [Job.dataset_id.in_(ids)]
        if name.version is not None:
            versions = select(DatasetVersion.id).where(
                DatasetVersion.dataset_id.in_(ids), DatasetVersion.number == name.version
            )
            conditions.append(Job.dataset_version_id.in_(versions))
        return conditions

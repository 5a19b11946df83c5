"""Pages of the jobs that a caller may see.

What a team sees is two ranges of an index: its private jobs, and everyone's shared ones. Each range
is read in order and only as far as the page needs, so the size of the history hardly matters. Where no
one index serves a query, its rarest filter goes first: SQLite's planner cannot tell which that is.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, or_, select, tuple_, union_all
from sqlalchemy.orm import Session, aliased

from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.catalog.jobs import name_has, search_terms
from werdict_store.catalog.labels import list_systems, list_tags
from werdict_store.models import Dataset, DatasetVersion, Job, JobTerm, Status, Team, Visibility

Order = Literal["-created_at", "created_at", "error_rate", "-error_rate"]
# The last job of the page before: its value in the order, and its id.
Position = tuple[datetime | float | None, str]

# A filter that so many jobs pass soon fills a page, whichever index is read.
_COMMON = 1_000
_BY_ID = re.compile(r"job +([\da-f]{4,20})|([\da-f]{8,20})")
_BEFORE_ALL, _AFTER_ALL = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class JobFilter:
    team: str | None = None
    system: str | None = None
    checkpoint: str | None = None
    dataset: DatasetName | None = None
    status: Status | None = None
    visibility: Visibility | None = None
    signature: str | None = None
    tags: list[str] = field(default_factory=list)
    name: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    derived: bool = False
    fingerprint: str | None = None
    any_case: bool = False


class _Filter(NamedTuple):
    # Of `Job`, or of an alias of it.
    condition: Callable[[Any], ColumnElement[bool]]
    term: str | None = None
    # Whether an index has its jobs in order of error rate. One has them in order of time.
    ordered_by_rate: bool = False
    # Whether it reads only `created_at`, which the index of terms has too.
    on_time: bool = False


class _Source(NamedTuple):
    """Matching ids, their table, and the columns to order them by where those are another table's."""

    query: Select[str]
    job: Any
    columns: dict[str, Any]


def list_jobs(
    session: Session, caller: Caller, wanted: JobFilter, order: Order, after: Position | None, limit: int
) -> list[Job]:
    """Return a page of the jobs that pass a filter. In order of error rate, those without one come last."""
    own, everyone = caller.audiences
    audiences = [everyone] if wanted.visibility != "team" else []
    if wanted.visibility != "organization" and wanted.team in (None, caller.team):
        audiences.append(own)
    if not audiences:
        return []
    filters, found = _filters(session, caller, wanted), set()
    for by_title in _titled(session, caller, wanted.name):
        matches = _Matches(session, audiences, by_title + filters, order, wanted.derived)
        found.update(_page(matches, wanted, after, limit))
    key = order.lstrip("-")
    jobs = sorted(found, key=lambda job: (getattr(job, key) or 0, job.id), reverse=order.startswith("-"))
    return sorted(jobs, key=lambda job: getattr(job, key) is None)[:limit]


def _page(matches: "_Matches", wanted: JobFilter, after: Position | None, limit: int) -> list[Job]:
    if matches.by_time:
        return matches.page(["created_at", "id"], after, limit)
    jobs = []
    if (after is None or after[0] is not None) and wanted.status in (None, "succeeded"):
        jobs, after = matches.page(["error_rate", "id"], after, limit, rated=True), None
    if len(jobs) < limit:
        jobs += matches.page(["id"], after and after[1:], limit - len(jobs), rated=False)
    return jobs


class _Matches:
    def __init__(
        self, session: Session, audiences: list[int], filters: list[_Filter], order: Order, derived: bool
    ) -> None:
        self._derived = derived
        self._session = session
        self._audiences = audiences
        self._filters = filters
        self._descending = order.startswith("-")
        self.by_time = order.endswith("created_at")
        self._rare: _Filter | None = None
        if len(filters) > 1 or not all(map(self._has_index, filters)):
            counts = [select(func.count()).select_from(self._some(each).subquery()) for each in filters]
            sizes = list(session.execute(select(*(count.scalar_subquery() for count in counts))).one())
            if min(sizes) < _COMMON:
                self._rare = filters[sizes.index(min(sizes))]

    def page(
        self, keys: list[str], after: tuple[Any, ...] | None, limit: int, rated: bool | None = None
    ) -> list[Job]:
        pages = []
        for query, job, columns in self._among(self._rare) if self._rare else self._ranges():
            if not self._derived:
                query = query.where(job.derived_from.is_(None))
            if rated is not None:
                query = query.where(job.error_rate.is_not(None) if rated else job.error_rate.is_(None))
            order = [columns.get(key, getattr(job, key)) for key in keys]
            if after:
                query = query.where(tuple_(*order) < after if self._descending else tuple_(*order) > after)
            pages.append(query.order_by(*self._ordered(order)).limit(limit).subquery())
        found = select(Job).where(Job.id.in_(union_all(*(select(page.c.id) for page in pages))))
        order = self._ordered([getattr(Job, key) for key in keys])
        return list(self._session.scalars(found.order_by(*order).limit(limit)))

    def _has_index(self, each: _Filter) -> bool:
        return self.by_time or each.ordered_by_rate

    def _some(self, each: _Filter) -> Select[str]:
        """Select the visible jobs that pass one filter, up to the number at which it counts as common."""
        if each.term:
            visible = JobTerm.audience.in_(self._audiences)
            return select(JobTerm.job_id).where(JobTerm.term == each.term, visible).limit(_COMMON)
        return select(Job.id).where(Job.audience.in_(self._audiences), each.condition(Job)).limit(_COMMON)

    def _among(self, rare: _Filter) -> list[_Source]:
        # The limit keeps the planner from merging this into the query around it.
        job = aliased(Job, select(Job).where(Job.id.in_(self._some(rare))).limit(_COMMON).subquery())
        others = [each.condition(job) for each in self._filters if each is not rare]
        return [_Source(select(job.id).where(*others), job, {})]

    def _ranges(self) -> list[_Source]:
        term = next((each.term for each in self._filters if each.term and self.by_time), None)
        query = select(Job.id)
        for each in self._filters:
            if not term or each.term != term:
                condition = each.condition(JobTerm if term and each.on_time else Job)
                # `IS true` hides it from the planner, lest that choose an index in the wrong order.
                query = query.where(condition if self._has_index(each) else condition.is_(True))
        if not term:
            return [_Source(query.where(Job.audience == audience), Job, {}) for audience in self._audiences]
        query = query.join(JobTerm).where(JobTerm.term == term)
        columns = {"id": JobTerm.job_id, "created_at": JobTerm.created_at}
        return [_Source(query.where(JobTerm.audience == each), Job, columns) for each in self._audiences]

    def _ordered(self, columns: list[Any]) -> list[Any]:
        return [column.desc() for column in columns] if self._descending else columns


def _titled(session: Session, caller: Caller, text: str | None) -> Iterator[list[_Filter]]:
    """Yield the filters for each way to have a title: a name, or else a system, or else the id's start."""
    terms = dict.fromkeys(search_terms([], text))
    if text and not terms:
        yield [_Filter(lambda job: job.name.contains(text, autoescape=True))]
        return
    yield list(map(_having, terms))
    if not text:
        return
    if systems := [system for system in list_systems(session, caller) if name_has(system, text)]:
        yield [_Filter(lambda job: job.system.in_(systems) & job.name.is_(None), ordered_by_rate=True)]
    if found := _BY_ID.fullmatch(text.strip().lower()):
        start = found[1] or found[2]
        yield [_Filter(lambda job: job.id.between(start.ljust(20, "0"), start.ljust(20, "f")))]


def _spellings(given: str, known: Iterable[str]) -> list[str]:
    """Return the known names that differ from one at most in case, or else that one."""
    return [name for name in known if name.casefold() == given.casefold()] or [given]


def _tagged(spellings: list[str]) -> _Filter:
    each = list(map(_having, search_terms(spellings, None)))
    return _Filter(lambda job: or_(*(one.condition(job) for one in each))) if each[1:] else each[0]


def _filters(session: Session, caller: Caller, wanted: JobFilter) -> list[_Filter]:
    tags = list_tags(session, caller) if wanted.any_case and wanted.tags else []
    filters = [_tagged(_spellings(tag, tags)) for tag in wanted.tags]
    if wanted.system:
        systems = _spellings(wanted.system, list_systems(session, caller) if wanted.any_case else ())
        filters.append(_Filter(lambda job: job.system.in_(systems), ordered_by_rate=True))
    if wanted.fingerprint:
        filters.append(_Filter(lambda job: job.fingerprint == wanted.fingerprint))
    if wanted.checkpoint:
        filters.append(_Filter(lambda job: job.checkpoint == wanted.checkpoint))
    if wanted.status:
        filters.append(_Filter(lambda job: job.status == wanted.status))
    if wanted.team:
        team_id = select(Team.id).where(Team.name == wanted.team).scalar_subquery()
        filters.append(_Filter(lambda job: job.team_id == team_id, ordered_by_rate=True))
    if wanted.dataset:
        filters.append(_on_dataset(session, wanted.dataset, wanted.any_case))
    if wanted.signature is not None:
        filters.append(_Filter(lambda job: job.signature == wanted.signature))
    if wanted.since or wanted.until:
        since, until = wanted.since or _BEFORE_ALL, wanted.until or _AFTER_ALL
        filters.append(
            _Filter(lambda job: (job.created_at >= since) & (job.created_at < until), on_time=True)
        )
    return filters


def _having(term: str) -> _Filter:
    terms = aliased(JobTerm)

    def condition(job: Any) -> ColumnElement[bool]:
        # Not EXISTS, for which PostgreSQL would first hash every job with the term.
        return (
            select(terms.term)
            .where(terms.job_id == job.id, terms.term == term)
            .scalar_subquery()
            .is_not(None)
        )

    return _Filter(condition, term)


def _on_dataset(session: Session, name: DatasetName, any_case: bool) -> _Filter:
    """Filter by dataset. A name without a team means any team's dataset of that name."""

    def spelt(column: Any, given: str) -> Any:
        return column.in_(_spellings(given, session.scalars(select(column).distinct()) if any_case else ()))

    datasets = select(Dataset.id).join(Dataset.team).where(spelt(Dataset.name, name.name))
    ids = session.scalars(datasets.where(spelt(Team.name, name.team)) if name.team else datasets).all()
    versions = select(DatasetVersion.id).where(
        DatasetVersion.dataset_id.in_(ids), DatasetVersion.number == name.version
    )

    def condition(job: Any) -> ColumnElement[bool]:
        at_version = [] if name.version is None else [job.dataset_version_id.in_(versions)]
        return and_(job.dataset_id.in_(ids), *at_version)

    return _Filter(condition, ordered_by_rate=True)

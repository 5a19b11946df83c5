"""Datasets and their versions."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from werdict.errors import InputError
from werdict.model.options import Options
from werdict.model.stored_options import load_options, newer_options
from werdict_store.catalog import audit
from werdict_store.catalog.access import EVERYONE, Caller
from werdict_store.catalog.derived import delete_derived
from werdict_store.catalog.jobs import USUAL_COMPRESSION
from werdict_store.errors import NewerDataError
from werdict_store.models import Dataset, DatasetBlock, DatasetVersion, Job, JobTerm, Review, Team

_NAME = re.compile(r"(?:([^/@]+)/)?([^/@]+)(?:@(?:v?([0-9]{1,9})|latest))?")


class DatasetName(NamedTuple):
    team: str | None
    name: str
    version: int | None = None

    @classmethod
    def parse(cls, text: str) -> "DatasetName":
        if not (match := _NAME.fullmatch(text)):
            remedy = "Write [TEAM/]NAME[@VERSION], such as calls or asr/calls@2."
            raise InputError("invalid_field", f"{text!r} does not name a dataset.", remedy, field="dataset")
        return cls(match[1], match[2], int(match[3]) if match[3] else None)

    @classmethod
    def of(cls, version: DatasetVersion) -> "DatasetName":
        return cls(version.dataset.team.name, version.dataset.name, version.number)

    def __str__(self) -> str:
        team = f"{self.team}/" if self.team else ""
        return f"{team}{self.name}" + ("" if self.version is None else f"@{self.version}")


def find_dataset(
    session: Session, caller: Caller, name: DatasetName, lock: Literal["keep", "change"] | None = None
) -> Dataset | None:
    """Find a dataset, by default of the caller's team. Lock a dataset before any of its jobs."""
    owner = select(Team.id).where(Team.name == (name.team or caller.team)).scalar_subquery()
    query = select(Dataset).where(Dataset.team_id == owner, Dataset.name == name.name, caller.sees_dataset())
    if lock:
        query = query.with_for_update(of=Dataset, read=lock == "keep")
    return session.scalar(query.execution_options(populate_existing=True))


def find_version(session: Session, dataset: Dataset, number: int | None) -> DatasetVersion | None:
    """Find a version by its number, or the latest if none is given."""
    query = select(DatasetVersion).where(DatasetVersion.dataset_id == dataset.id)
    if number is not None:
        query = query.where(DatasetVersion.number == number)
    return session.scalar(query.order_by(DatasetVersion.number.desc()).limit(1))


def holds(session: Session, version: DatasetVersion, blocks: list[bytes]) -> bool:
    """Whether a version's stored blocks are exactly these."""
    stored = select(DatasetBlock.data).where(DatasetBlock.version_id == version.id)
    return session.scalars(stored.order_by(DatasetBlock.position)).all() == blocks


def unpacked_size(session: Session, version: DatasetVersion) -> int:
    """Return roughly how many bytes of text loading a version takes."""
    stored = select(func.sum(func.length(DatasetBlock.data))).where(DatasetBlock.version_id == version.id)
    return USUAL_COMPRESSION * (session.scalar(stored) or 0)


def list_versions(session: Session, datasets: Sequence[Dataset]) -> dict[int, list[DatasetVersion]]:
    """Return each dataset's versions by its id, newest first."""
    versions: dict[int, list[DatasetVersion]] = {dataset.id: [] for dataset in datasets}
    query = select(DatasetVersion).where(DatasetVersion.dataset_id.in_(versions))
    for version in session.scalars(query.order_by(DatasetVersion.number.desc())):
        versions[version.dataset_id].append(version)
    return versions


def list_datasets(
    session: Session, caller: Caller, team: str | None, name: str | None, before: int | None, limit: int
) -> Sequence[Dataset]:
    """Return the datasets that the caller may read and that have a version, newest first."""
    query = select(Dataset).where(
        caller.sees_dataset(), exists().where(DatasetVersion.dataset_id == Dataset.id)
    )
    if team:
        query = query.where(Dataset.team.has(name=team))
    if name:
        query = query.where(Dataset.name == name)
    if before is not None:
        query = query.where(Dataset.id < before)
    return session.scalars(query.order_by(Dataset.id.desc()).limit(limit)).all()


def lock_or_create(session: Session, caller: Caller, name: str) -> Dataset:
    # With no row to lock yet, two first uploads take turns on their team's.
    team = session.get_one(Team, caller.team_id, with_for_update={"key_share": True})
    if not (dataset := find_dataset(session, caller, DatasetName(None, name), lock="change")):
        dataset = Dataset(team=team, name=name)
        session.add(dataset)
        session.flush()
    return dataset


def unshare_jobs(session: Session, caller: Caller, dataset: Dataset) -> None:
    """Make every team's jobs on a dataset private, since each holds the dataset's text.

    Other teams keep the jobs that they asked for, but none stays that was derived for them or from theirs.
    """
    original = aliased(Job)
    theirs = select(original.id).where(original.dataset_id == dataset.id, original.team_id != dataset.team_id)
    delete_derived(
        session, Job.dataset_id == dataset.id, (Job.team_id != dataset.team_id) | Job.derived_from.in_(theirs)
    )
    shared = (Job.audience == EVERYONE) & (Job.dataset_id == dataset.id)
    hidden = session.execute(
        update(Job).where(shared).values(visibility="team").returning(Job.id, Job.team_id, Job.derived_from)
    )
    for job_id, team_id, derived_from in hidden.all():
        session.execute(update(JobTerm).where(JobTerm.job_id == job_id).values(audience=team_id))
        if not derived_from:
            audit.record(session, caller, team_id, "job.unshared", job_id, cause="dataset.unshared")


def load_rules(session: Session, dataset_id: int) -> Options | None:
    row = session.execute(
        select(Dataset.options, Dataset.long_options).where(Dataset.id == dataset_id)
    ).first()
    if not row or row.options is None:
        return None
    values = row.options | row.long_options
    if newer := newer_options(values):
        raise NewerDataError(f"A later release set these options of the dataset: {', '.join(newer)}.")
    return load_options(values)


def _on(dataset: Dataset, version: DatasetVersion | None) -> ColumnElement[bool]:
    return Job.dataset_version_id == version.id if version else Job.dataset_id == dataset.id


def in_use(session: Session, dataset: Dataset, version: DatasetVersion | None) -> bool:
    """Return whether a job that someone asked for is on it. Other teams' count only while it is shared."""
    used = exists().where(_on(dataset, version), Job.derived_from.is_(None))
    if dataset.visibility == "team":
        used = used.where(Job.team_id == dataset.team_id)
    return bool(session.scalar(select(used)))


def delete_dataset(session: Session, dataset: Dataset, version: DatasetVersion | None) -> None:
    """Remove one version or all. The empty dataset stays, unseen, so that no number is used twice."""
    delete_derived(session, _on(dataset, version))
    name = str(DatasetName(dataset.team.name, dataset.name))
    withdrawn = {"dataset_id": None, "dataset_version_id": None, "withdrawn_dataset": name}
    session.execute(update(Job).where(_on(dataset, version)).values(withdrawn))
    chosen = DatasetVersion.id == version.id if version else DatasetVersion.dataset_id == dataset.id
    session.execute(delete(DatasetVersion).where(chosen))
    if not find_version(session, dataset, None):
        dataset.visibility, dataset.options, dataset.long_options = "team", None, None
        session.execute(delete(Review).where(Review.dataset_id == dataset.id))

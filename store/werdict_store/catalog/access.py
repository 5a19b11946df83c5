"""Who is calling, and what their team may see. Every query on jobs and datasets starts from here."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, or_

from werdict_store.models import Dataset, Job, KeyRole

EVERYONE = 0


@dataclass(frozen=True)
class Caller:
    key_id: str
    team_id: int
    team: str
    role: KeyRole
    operator: bool

    @property
    def audiences(self) -> tuple[int, int]:
        """The values of `Job.audience` that it may read."""
        return self.team_id, EVERYONE

    def sees_job(self, job: type[Job] = Job) -> ColumnElement[bool]:
        return job.audience.in_(self.audiences)

    def sees_dataset(self) -> ColumnElement[bool]:
        return or_(Dataset.team_id == self.team_id, Dataset.visibility == "organization")

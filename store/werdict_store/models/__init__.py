"""The tables."""

from werdict_store.models.access import ApiKey, AuditEvent, SignInLink, Team, WebSession
from werdict_store.models.base import UNFINISHED, Base, KeyRole, Status, Visibility, new_id, utc_now
from werdict_store.models.datasets import CorrectionNote, Dataset, DatasetBlock, DatasetVersion, Review
from werdict_store.models.jobs import (
    Block,
    Comparison,
    Counter,
    Job,
    JobTerm,
    PartKind,
    QueuedPart,
    Work,
)
from werdict_store.models.suites import Suite, SuiteMember

__all__ = [
    "UNFINISHED",
    "ApiKey",
    "AuditEvent",
    "Base",
    "Block",
    "Comparison",
    "CorrectionNote",
    "Counter",
    "Dataset",
    "DatasetBlock",
    "DatasetVersion",
    "Job",
    "JobTerm",
    "KeyRole",
    "PartKind",
    "QueuedPart",
    "Review",
    "SignInLink",
    "Status",
    "Suite",
    "SuiteMember",
    "Team",
    "Visibility",
    "WebSession",
    "Work",
    "new_id",
    "utc_now",
]

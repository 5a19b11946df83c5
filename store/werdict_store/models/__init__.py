"""The tables."""

from werdict_store.models.access import ApiKey, AuditEvent, SignInLink, Team, WebSession
from werdict_store.models.base import UNFINISHED, Base, Role, Status, Visibility, new_id, utc_now
from werdict_store.models.datasets import Dataset, DatasetBlock, DatasetVersion
from werdict_store.models.jobs import (
    JOB_IS_SHARED,
    Block,
    Comparison,
    Counter,
    Job,
    JobTag,
    PartKind,
    QueuedPart,
    Work,
)

__all__ = [
    "JOB_IS_SHARED",
    "UNFINISHED",
    "ApiKey",
    "AuditEvent",
    "Base",
    "Block",
    "Comparison",
    "Counter",
    "Dataset",
    "DatasetBlock",
    "DatasetVersion",
    "Job",
    "JobTag",
    "PartKind",
    "QueuedPart",
    "Role",
    "SignInLink",
    "Status",
    "Team",
    "Visibility",
    "WebSession",
    "Work",
    "new_id",
    "utc_now",
]

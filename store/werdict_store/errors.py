"""What the store raises."""


class StoreError(RuntimeError):
    """A fault that the operator can mend. The message says how."""


class DatabaseUnavailableError(StoreError):
    """The database is away or busy. The transaction can be tried again later."""


class DiskFullError(DatabaseUnavailableError):
    """There is no room to store more, until something is deleted."""


class NewerDataError(StoreError):
    """The data was written by a later release."""


class GoneError(LookupError):
    """A job or dataset was deleted while it was being read."""


class QueueFullError(RuntimeError):
    """The team has as much unfinished work as a setting allows."""

    def __init__(self, setting: str, limit: int) -> None:
        super().__init__(f"This team's unfinished work has reached {setting}, which is {limit:,}.")

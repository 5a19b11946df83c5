"""A client for a werdict server."""

from typing import TYPE_CHECKING, Any

from werdict_client.errors import (
    APIError,
    ClientError,
    ConnectionFailedError,
    InvalidInputError,
    JobFailedError,
    WaitTimeoutError,
)

if TYPE_CHECKING:
    from werdict_client.client import Client

__all__ = [
    "APIError",
    "Client",
    "ClientError",
    "ConnectionFailedError",
    "InvalidInputError",
    "JobFailedError",
    "WaitTimeoutError",
]


def __getattr__(name: str) -> Any:
    # On first use, so that commands that call no server do not load the HTTP library.
    if name != "Client":
        raise AttributeError(f"module 'werdict_client' has no attribute {name!r}")
    from werdict_client.client import Client

    return Client

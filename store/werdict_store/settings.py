"""The service's settings. Each is read from the environment: its name in capitals, after WERDICT_."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints
from pydantic_core import PydanticCustomError
from pydantic_settings import NoDecode
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from werdict.model.limit_settings import LimitSettings
from werdict_store.broker_url import split_broker_url
from werdict_store.data_folder import data_folder


def _check_database_url(url: str) -> str:
    if url.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
        from werdict_store.postgresql import connection_parameters

        with suppress(ValueError):
            connection_parameters(url)
            return url
    elif _is_url(url, "sqlite"):
        return url
    raise PydanticCustomError("url", "Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE")


def _check_broker_url(url: str) -> str:
    if not _is_url(url, "redis", "rediss"):
        raise PydanticCustomError("url", "Write it as redis://HOST:6379/0")
    split_broker_url(url)
    return url


def _is_url(url: str, *schemes: str) -> bool:
    try:
        return make_url(url).drivername in schemes
    except (ArgumentError, ValueError):
        return False


def _listed(value: object) -> object:
    return (
        [item.rstrip("/").lower() for item in value.replace(",", " ").split()]
        if isinstance(value, str)
        else value
    )


# It is written into a Content-Security-Policy.
_Origin = Annotated[str, StringConstraints(pattern=r"^https?://[a-z0-9.-]+(:[0-9]{1,5})?$")]


class Settings(LimitSettings):
    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=data_folder, description="Holds the SQLite database and the first admin key."
    )
    database_url: Annotated[str, AfterValidator(_check_database_url)] | None = Field(
        default=None,
        repr=False,
        description="A `postgresql://` URL. Unset means SQLite in the data folder.",
    )
    broker_url: Annotated[str, AfterValidator(_check_broker_url)] | None = Field(
        default=None,
        repr=False,
        description="A `redis://` URL. Unset means that `werdict serve` scores in its own child processes.",
    )
    workers: int = Field(
        default_factory=lambda: min(os.cpu_count() or 1, 4),
        ge=1,
        description="Parts of one team that an embedded server, or one `werdict worker`, scores at once.",
    )

    lease_seconds: float = Field(
        default=30, ge=1, description="How long a silent worker keeps its part before another may take it."
    )
    max_attempts: int = Field(
        default=5, ge=1, description="How often a part is started before its job fails."
    )
    drain_seconds: float = Field(
        default=20, ge=0, description="How long a stopping server waits for running requests and parts."
    )
    retention_days: float | None = Field(
        default=None, gt=0, le=36_500, description="Delete jobs this long after they end. Unset keeps them."
    )

    max_queued_jobs: int = Field(
        default=10_000, ge=1, description="Unfinished jobs and comparisons of one team."
    )
    max_queued_utterances: int = Field(
        default=20_000_000, ge=1, description="Unscored utterances of one team, above which it must wait."
    )

    max_requests_per_minute: int = Field(
        default=60_000, ge=1, description="Requests of one team to one API process."
    )
    max_upload_bytes_in_memory: int = Field(
        default=256 * 1024 * 1024,
        ge=1,
        description="Bytes of uploads that one API process reads at once. A team may use half.",
    )
    max_waiters: int = Field(
        default=72, ge=0, description="Requests of one team that one API process holds open for `?wait=`."
    )

    trusted_proxy: str | None = Field(
        default=None, description="The address of a proxy whose `X-Forwarded-*` headers are believed, or `*`."
    )
    api_processes: int = Field(
        default=1, ge=1, description="API processes of one `werdict serve` in a cluster."
    )
    audio_origins: Annotated[tuple[_Origin, ...], NoDecode, BeforeValidator(_listed)] = Field(
        default=(),
        description="Comma-separated origins from which the web app may play an utterance's `audio`.",
    )
    threads: int = Field(
        default=4, ge=1, description="Ordinary requests of one team that one API process works on at once."
    )
    stall_seconds: float = Field(
        default=30, gt=0, description="How long an upload or a download may stand still before it is dropped."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="The least severe events that are logged."
    )

"""What all tables share."""

import secrets
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, Double, Integer, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

KeyRole = Literal["reader", "writer", "admin"]
Visibility = Literal["team", "organization"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")

# SQLite numbers rows by itself only in a column declared INTEGER, which holds 64 bits there.
_Integer = BigInteger().with_variant(Integer(), "sqlite")
_Json = JSON(none_as_null=True)


def new_id() -> str:
    return secrets.token_hex(10)


def utc_now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite would drop an offset without applying it."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        int: _Integer,
        float: Double,
        str: Text,
        datetime: UtcTime,
        dict[str, Any]: _Json,
        list[str]: _Json,
        list[int]: _Json,
        KeyRole: Text,
        Visibility: Text,
        Status: Text,
    }

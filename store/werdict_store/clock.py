"""The database's clock, the only one that all machines agree on."""

from typing import Any

from sqlalchemy import Double
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import FunctionElement


class _EpochSeconds(FunctionElement[float]):
    type = Double()
    inherit_cache = True


@compiles(_EpochSeconds, "sqlite")
def _on_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(_EpochSeconds, "postgresql")
def _on_postgresql(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


NOW = _EpochSeconds()

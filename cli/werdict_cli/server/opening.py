"""Reads the settings and opens the database for a command, and turns faults into its messages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import click
from pydantic import ValidationError

from werdict.errors import InputError
from werdict_migrations.upgrade import migrate
from werdict_store.database import Database
from werdict_store.errors import StoreError
from werdict_store.settings import Settings


def service_settings(**overrides: Any) -> Settings:
    """Read the settings from the environment. An override that is None is left out."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as invalid:
        # Not pydantic's own text, which quotes the value: a URL may hold a password.
        faults = (f"WERDICT_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in invalid.errors())
        raise click.ClickException("\n".join(faults)) from None


@contextmanager
def opened(settings: Settings, *, upgrade: bool = True) -> Iterator[Database]:
    try:
        with closing(Database(settings)) as database:
            if upgrade:
                migrate(database)
            yield database
    except (StoreError, InputError, OSError) as fault:
        raise click.ClickException(str(fault)) from None

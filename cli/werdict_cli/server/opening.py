"""Opens the database for a command, and turns its faults into the command's messages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import click

from werdict.errors import InputError
from werdict_cli.environment import read_settings
from werdict_migrations.upgrade import migrate
from werdict_store.database import Database
from werdict_store.errors import StoreError
from werdict_store.settings import Settings


def service_settings(**overrides: Any) -> Settings:
    return read_settings(Settings, **overrides)


@contextmanager
def opened(settings: Settings, *, upgrade: bool = True) -> Iterator[Database]:
    try:
        with closing(Database(settings)) as database:
            if upgrade:
                migrate(database)
            yield database
    except (StoreError, InputError, OSError) as fault:
        raise click.ClickException(str(fault)) from None

"""Alembic's entry point. `upgrade.migrate` hands it a connection; `alembic revision` lets it open one."""

from contextlib import nullcontext

from alembic import context

from werdict_store.database import Database
from werdict_store.models import Base
from werdict_store.settings import Settings

given = context.config.attributes.get("connection")
with nullcontext(given) if given else Database(Settings()).engine.connect() as connection:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()

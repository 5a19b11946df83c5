"""The first key, and what `werdict serve` prints."""

import shlex
from contextlib import suppress

import click
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from werdict_cli.server.local import write_local
from werdict_client.logins import KEY_FILE, read_local
from werdict_store.catalog import keys, sessions, teams
from werdict_store.catalog.access import Caller
from werdict_store.database import Database
from werdict_store.errors import DiskFullError
from werdict_store.models import ApiKey
from werdict_store.settings import Settings

_FIRST_TEAM = "default"
_EXAMPLE = '{"reference": "the cat sat on the mat", "hypothesis": "the cat sat on a mat"}'


def local_admin(settings: Settings, database: Database) -> Caller | None:
    """Return the holder of the key file. That key is made only once, so that revoking it holds."""
    # Of several replicas that start at once, one makes the team.
    with suppress(IntegrityError), database.write() as session:
        if not session.scalar(select(ApiKey.id).where(ApiKey.operator).limit(1)):
            team = teams.ensure_team(session, _FIRST_TEAM)
            _, first = keys.create_key(session, team, "admin", "first key", operator=True)
            # Before the commit, so that no crash leaves a key that nobody has.
            write_local(KEY_FILE, settings.data_dir, first)
    with database.read() as session:
        return keys.authenticate(session, read_local(KEY_FILE, settings.data_dir) or "")


def welcome(settings: Settings, database: Database, address: str) -> None:
    """Print how to reach the server. The key is never printed, since this output often ends up in logs."""
    key_file = settings.data_dir / KEY_FILE
    lines = [f"werdict is listening on {address}", f"API reference: {address}/docs"]
    if admin := local_admin(settings, database):
        with suppress(DiskFullError):
            with database.write() as session:
                link = f"{address}/sign-in/{sessions.create_link(session, admin.key_id)}"
            lines.append(f"Sign in, once and within {sessions.LINK_MINUTES} minutes: {link}")
        key = f"$(cat {shlex.quote(str(key_file))})"
        lines.append(f"Admin key: {key_file}")
    else:
        key = "$WERDICT_API_KEY"
        lines.append("For a key, run: export WERDICT_API_KEY=$(werdict admin create-key --team NAME)")
    if not settings.broker_url:
        lines.append("After an install, the first job waits some seconds while the aligner is compiled.")
    curl = (
        f"curl -s '{address}/v1/jobs?wait=60' -H \"Authorization: Bearer {key}\" "
        f"-H 'Content-Type: application/json' -d '{_EXAMPLE}'"
    )
    click.echo("\n".join([*lines, "", "Score a pair:", f"  {curl}", ""]))

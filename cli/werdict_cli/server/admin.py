"""`werdict admin`: works on the database itself, so it needs no key and no running server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from werdict_store.models import KeyRole


@contextmanager
def _transaction() -> Iterator["Session"]:
    from werdict_cli.server.opening import opened, service_settings

    with opened(service_settings()) as database, database.write() as session:
        yield session


@click.group()
def admin() -> None:
    """Manage keys, teams and backups, on the server."""


@admin.command("create-key")
@click.option("--team", required=True, help="Made if it is new.")
@click.option("--role", type=click.Choice(["reader", "writer", "admin"]), help="[default: writer]")
@click.option("--name", help="What the key is for.")
@click.option("--operator", is_flag=True, help="An admin key that also manages every team.")
def create_key(team: str, role: "KeyRole | None", name: str | None, operator: bool) -> None:
    """Print a new key. It cannot be shown again."""
    from werdict_store.catalog import keys, teams

    with _transaction() as session:
        owner = teams.ensure_team(session, team)
        _, secret = keys.create_key(session, owner, role, name, operator)
    click.echo(secret)


@admin.command("list-keys")
@click.option("--team", help="Only this team's.")
def list_keys(team: str | None) -> None:
    """List keys: id, team, role, state, first characters and name."""
    from werdict_store.catalog import keys, teams

    with _transaction() as session:
        owner = teams.find_team(session, team) if team else None
        if team and not owner:
            raise click.ClickException(f"There is no team {team!r}. See `werdict admin list-teams`.")
        found = keys.list_keys(session, owner.id if owner else None)
    for key in found:
        role = "operator" if key.operator else key.role
        state = "revoked" if key.revoked_at else "active"
        # Quoted, because a name that came through the API could hold a terminal's control codes.
        click.echo(
            "\t".join([key.id, key.team.name, role, state, key.prefix, repr(key.name) if key.name else ""])
        )


@admin.command("revoke-key")
@click.argument("key_id")
def revoke_key(key_id: str) -> None:
    """Stop a key from working, at once."""
    from werdict_store.catalog import keys

    with _transaction() as session:
        if not keys.revoke_key(session, key_id):
            raise click.ClickException(
                "No key has that id. See the first column of `werdict admin list-keys`."
            )
    click.echo(f"Revoked {key_id}.")


@admin.command("create-team")
@click.argument("name")
def create_team(name: str) -> None:
    """Make a team, unless it exists."""
    from werdict_store.catalog import teams

    with _transaction() as session:
        teams.ensure_team(session, name)


@admin.command("list-teams")
def list_teams() -> None:
    """List the teams' names."""
    from werdict_store.catalog import teams

    with _transaction() as session:
        names = [team.name for team in teams.list_teams(session)]
    for name in names:
        click.echo(name)


@admin.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the whole database to a new FILE, even while it is in use."""
    from werdict_cli.server.opening import opened, service_settings
    from werdict_migrations.backup import back_up

    with opened(service_settings(), upgrade=False) as database:
        click.echo(f"Jobs saved to {file}: {back_up(database, file):,}")


@admin.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from werdict_cli.server.opening import opened, service_settings
    from werdict_migrations.backup import restore

    with opened(service_settings()) as database:
        click.echo(f"Jobs restored from {file}: {restore(database, file):,}")

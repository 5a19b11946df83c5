"""Logging in, keys and the audit record."""

import sys
from typing import Any, get_args

import click

from werdict_cli.command import command, json_option, limit_option
from werdict_cli.remote.connection import connect, listing_group, url_option
from werdict_cli.terminal import err, out, print_json, print_table
from werdict_cli.views.figures import local_time
from werdict_client.arguments import Role
from werdict_client.logins import clean_url, locate, logins_file, read_logins, save_login

_team_option = click.option("--team", help="Another team than your own, for an operator.")


@command("https://werdict.example.com", "https://werdict.example.com < key.txt")
@click.argument("url", required=False)
@json_option
def login(url: str | None, as_json: bool) -> None:
    """Check and save a server's address and key.

    The key is asked for, or read from standard input, so that it stays out of the shell's history. With none
    given, the key that is already known for that server is used.
    """
    from werdict_client import Client

    address, known = locate(url)
    if sys.stdin.isatty():
        prompt = f"API key for {address}{' (Enter keeps the known one)' if known else ''}"
        typed = click.prompt(
            prompt, default="" if known else None, show_default=False, hide_input=True, err=True
        )
    else:
        typed = sys.stdin.readline()
    key = typed.strip() or known
    with Client(address, key) as client:
        identity = client.me()
    save_login(address, key)
    if as_json:
        print_json({"url": address, **identity})
    else:
        out(f"Logged in to {address}: team {identity['team']}, role {identity['role']}.")
    err(f"The key is saved in {logins_file()}.")


@command("", "https://werdict.example.com")
@click.argument("url", required=False)
def logout(url: str | None) -> None:
    """Forget a saved key, by default the latest."""
    logins = read_logins()
    address = clean_url(url) if url else next(reversed(logins), None)
    if address is None or address not in logins:
        raise click.ClickException(f"No key is saved{f' for {address}' if address else ''}.")
    save_login(address, None)
    err(f"Forgot the key for {address}. It works until it is revoked.")


@command("", name="list")
@_team_option
@json_option
@url_option
def list_keys(team: str | None, as_json: bool) -> None:
    """List a team's keys, without their secrets."""
    found = list(connect().keys(team=team))
    if as_json:
        print_json(found)
        return
    print_table(
        ["Id", "Starts with", "Role", "State", "Name"],
        [
            [
                key["id"],
                key["prefix"],
                "operator" if key["operator"] else key["role"],
                "revoked" if key["revoked_at"] else "active",
                key["name"] or "",
            ]
            for key in found
        ],
    )


@command("--name ci", "--role reader --name dashboard")
@click.option("--role", type=click.Choice(get_args(Role)), default="writer", show_default=True)
@click.option("--name", help="Whose key it is, or what it is for.")
@_team_option
@json_option
@url_option
def create(as_json: bool, **fields: Any) -> None:
    """Print a new key. It cannot be shown again."""
    key = connect().create_key(**fields)
    if as_json:
        print_json(key)
    else:
        out(key["key"])


@command("KEY_ID")
@click.argument("key_id")
@url_option
def revoke(key_id: str) -> None:
    """Stop a key from working, at once."""
    connect().revoke_key(key_id)
    err(f"Revoked {key_id}.")


keys = listing_group(
    "keys",
    "List, make and revoke API keys, as an admin.\n\nWith no command, it lists them.",
    list_keys,
    create,
    revoke,
)


@command("", "--action job.deleted")
@click.option("--action", help="Such as job.deleted.")
@click.option("--subject", metavar="ID", help="A job, dataset or key.")
@limit_option(20)
@json_option
@url_option
def audit(limit: int | None, as_json: bool, **filters: Any) -> None:
    """List who did what, as an admin."""
    events = list(connect().audit(limit=limit, **filters))
    if as_json:
        print_json(events)
        return
    rows = []
    for event in events:
        actor = event["actor"]
        who = (actor["key_name"] or actor["key_id"] or actor["team"]) if actor else "the server"
        rows.append([local_time(event["created_at"]), event["action"], event["subject"], who])
    print_table(["Time", "Action", "Subject", "By"], rows)

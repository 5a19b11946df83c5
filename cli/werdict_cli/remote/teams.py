"""`werdict teams`."""

import click

from werdict_cli.command import command, json_option
from werdict_cli.remote.connection import connect, listing_group, url_option
from werdict_cli.terminal import err, print_json, print_table
from werdict_cli.views.figures import local_time


@command("", name="list")
@json_option
@url_option
def list_teams(as_json: bool) -> None:
    """List your team or, for an operator, all."""
    found = list(connect().teams())
    if as_json:
        print_json(found)
    else:
        print_table(["Team", "Made"], [[team["name"], local_time(team["created_at"])] for team in found])


@command("support")
@click.argument("name")
@json_option
@url_option
def create(name: str, as_json: bool) -> None:
    """Make a team, which has no key yet."""
    team = connect().create_team(name)
    if as_json:
        print_json(team)
    else:
        err(f"Made the team {team['name']}. Give it a key with `werdict keys create --team`.")


teams = listing_group(
    "teams", "List and make teams, as an operator.\n\nWith no command, it lists them.", list_teams, create
)

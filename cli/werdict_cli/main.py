"""The `werdict` command. A subcommand's module is imported only when it is needed."""

from importlib import import_module

import click

_COMMANDS = {
    "serve": "werdict_cli.server.commands",
    "worker": "werdict_cli.server.commands",
    "migrate": "werdict_cli.server.commands",
    "admin": "werdict_cli.server.admin",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(_COMMANDS[cmd_name]), cmd_name)
        return command


@click.group(cls=LazyGroup)
@click.version_option(package_name="werdict")
def main() -> None:
    """Score speech recognition against reference transcripts."""

"""`werdict completion`."""

import click
from click.shell_completion import get_completion_class

from werdict_cli.command import command


@command(
    "bash > ~/.local/share/bash-completion/completions/werdict",
    "zsh > ~/.zfunc/_werdict",
    "fish > ~/.config/fish/completions/werdict.fish",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell's script for tab completion."""
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    click.echo(completer(root, {}, "werdict", "_WERDICT_COMPLETE").source())

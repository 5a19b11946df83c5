"""What the commands that call a server share: finding the server and its key."""

from typing import TYPE_CHECKING

import click

from werdict_cli.command import json_option

if TYPE_CHECKING:
    from werdict_client import Client

_URL = "werdict.url"


def _keep_url(context: click.Context, _: click.Parameter, url: str | None) -> None:
    if url == "":
        raise click.BadParameter("It is empty. Is a variable unset?")
    if url:
        context.meta[_URL] = url


url_option = click.option(
    "--url",
    metavar="URL",
    callback=_keep_url,
    expose_value=False,
    help="The server, in place of WERDICT_URL.",
)
timeout_option = click.option(
    "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up waiting after this long."
)


def connect() -> "Client":
    from werdict_client import Client

    context = click.get_current_context()
    return context.with_resource(Client(context.meta.get(_URL)))


def listing_group(name: str, help: str, *commands: click.Command) -> click.Group:
    """Return a group of commands that runs its first one, the listing, when no command is named."""

    @click.group(name, help=help, invoke_without_command=True, subcommand_metavar="[COMMAND]")
    @json_option
    @url_option
    @click.pass_context
    def group(context: click.Context, as_json: bool) -> None:
        if not context.invoked_subcommand:
            context.invoke(commands[0], as_json=as_json)

    for each in commands:
        group.add_command(each)
    return group

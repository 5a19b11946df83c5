"""Finding the server and its key."""

from typing import TYPE_CHECKING

import click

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

"""Finding the server and its key."""

from typing import TYPE_CHECKING

import click

from werdict_cli.server.local import ADDRESS_FILE, KEY_FILE, read_local
from werdict_client.logins import find_key, find_url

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


def locate(url: str | None) -> tuple[str, str | None]:
    """The server that is named, else the last one logged in to, else the one that runs here."""
    local = read_local(ADDRESS_FILE)
    if not (address := find_url(url) or local):
        raise click.ClickException(
            "No server is known. Start `werdict serve`, set WERDICT_URL, or run `werdict login URL`."
        )
    if key := find_key(address):
        return address, key
    if local and local in (address, address.replace("://localhost:", "://127.0.0.1:")):
        # Its own address, because `localhost` may also lead to another program, on IPv6.
        return local, read_local(KEY_FILE)
    return address, None


def connect() -> "Client":
    from werdict_client import Client

    context = click.get_current_context()
    return context.with_resource(Client(*locate(context.meta.get(_URL))))

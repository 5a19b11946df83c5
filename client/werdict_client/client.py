"""The client itself, and its calls on keys and teams."""

from collections.abc import Iterator
from typing import Self, cast

from werdict_client.arguments import Role
from werdict_client.bodies import json_body
from werdict_client.datasets import DatasetCalls
from werdict_client.errors import InvalidInputError
from werdict_client.logins import clean_url, locate
from werdict_client.shapes import Event, Identity, Key, NewKey, Team
from werdict_client.suites import SuiteCalls
from werdict_client.transport import Transport, path_of


class Client(SuiteCalls, DatasetCalls):
    """A connection to a werdict server.

    `url` and `api_key` default to WERDICT_URL and WERDICT_API_KEY, then to those of `werdict login`, and then
    to this user's running `werdict serve`. `timeout` is the longest silence, in seconds, that one try of a
    request puts up with.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 120, retries: int = 4
    ) -> None:
        address, known = (clean_url(url), None) if url and api_key else locate(url)
        if not (key := (api_key or known or "").strip()):
            raise InvalidInputError(
                f"No key is known for {address}. Set WERDICT_URL and WERDICT_API_KEY, "
                f"or run `werdict login {address}`."
            )
        if not (key.isascii() and key.isprintable()):
            raise InvalidInputError("The API key holds characters that no key has. Copy it again.")
        self.url = address
        self._transport = Transport(address, key, timeout, retries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def close(self) -> None:
        self._transport.close()

    def me(self) -> Identity:
        return cast(Identity, self._transport.call("GET", path_of("me")))

    def keys(self, *, team: str | None = None) -> Iterator[Key]:
        return self._transport.items(path_of("keys"), {"team": team})

    def create_key(
        self,
        role: Role = "writer",
        *,
        name: str | None = None,
        team: str | None = None,
        operator: bool = False,
    ) -> NewKey:
        """Make a key. The call is never retried, since a lost reply would leave a key that nobody holds."""
        body = json_body({"role": role, "name": name, "team": team, "operator": operator})
        return cast(NewKey, self._transport.call("POST", path_of("keys"), retries=0, **body))

    def revoke_key(self, key_id: str) -> None:
        self._transport.call("DELETE", path_of("keys", key_id))

    def teams(self) -> Iterator[Team]:
        return self._transport.items(path_of("teams"), {})

    def create_team(self, name: str) -> Team:
        return cast(Team, self._transport.call("POST", path_of("teams"), **json_body({"name": name})))

    def audit(
        self, *, action: str | None = None, subject: str | None = None, limit: int | None = None
    ) -> Iterator[Event]:
        return self._transport.items(path_of("audit"), {"action": action, "subject": subject}, limit)

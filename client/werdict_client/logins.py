"""Which server to call, and the key that belongs to it."""

import json
import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from werdict_client.errors import InvalidInputError


def clean_url(url: str) -> str:
    """One spelling for each server, by which its key is filed."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    # The value is not quoted, because it may be a misplaced key or hold a password.
    if not valid or "@" in parts.netloc or parts.query or parts.fragment:
        raise InvalidInputError("The server's address must look like https://HOST or http://HOST:PORT.")
    path = parts.path.rstrip("/").removesuffix("/v1")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def logins_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "werdict" / "logins.json"


def read_logins() -> dict[str, str]:
    """Keys by address, the latest login last."""
    file = logins_file()
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError):
        raise InvalidInputError(f"{file} is damaged. Delete it, and log in again.") from None


def save_login(url: str, key: str | None) -> None:
    """Make this the default server or, with no key, forget it."""
    logins = {address: saved for address, saved in read_logins().items() if address != url}
    file = logins_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is its owner's alone from the start.
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        json.dump(logins | ({url: key} if key else {}), draft, indent=2)
    Path(draft.name).replace(file)


def find_url(url: str | None = None) -> str | None:
    found = url or os.environ.get("WERDICT_URL") or next(reversed(read_logins()), None)
    return clean_url(found) if found else None


def find_key(url: str) -> str | None:
    """A key goes only to the server that it was saved for, or set beside."""
    home, key = os.environ.get("WERDICT_URL"), os.environ.get("WERDICT_API_KEY")
    return key if key and (not home or clean_url(home) == url) else read_logins().get(url)

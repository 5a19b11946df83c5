"""Which server to call, and the key that belongs to it."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from werdict_client.errors import InvalidInputError

# The files in its data folder through which `werdict serve` tells this user's other programs where it is.
KEY_FILE = "admin.key"
ADDRESS_FILE = "server.url"


def clean_url(url: str) -> str:
    """Return the one spelling of a server's address under which its key is saved."""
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
    """Return the saved keys by address, the latest login last."""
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


def locate(url: str | None) -> tuple[str, str | None]:
    """Return the server that is named, else the last one logged in to, else the local one; and its key."""
    named = url or os.environ.get("WERDICT_URL") or next(reversed(read_logins()), None)
    if not (address := clean_url(named) if named else read_local(ADDRESS_FILE)):
        raise InvalidInputError(
            "No server is known. Start `werdict serve`, set WERDICT_URL, or run `werdict login URL`."
        )
    if (key := _find_key(address)) or not (local := read_local(ADDRESS_FILE)):
        return address, key
    if local in (address, address.replace("://localhost:", "://127.0.0.1:")):
        # Its own address, because `localhost` may also lead to another program, on IPv6.
        return local, read_local(KEY_FILE)
    return address, None


def _find_key(url: str) -> str | None:
    """Return a key only for the server that it was saved for, or set beside."""
    home, key = os.environ.get("WERDICT_URL"), os.environ.get("WERDICT_API_KEY")
    return key if key and (not home or clean_url(home) == url) else read_logins().get(url)


def local_folder() -> Path:
    """Return the server's data folder. The client may not import the store, so a test holds the two equal."""
    default = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "werdict"
    return Path(os.environ.get("WERDICT_DATA_DIR") or default).expanduser()


def read_local(name: str, folder: Path | None = None) -> str | None:
    """Return the first admin key, or the address of the server that is running."""
    file = (folder or local_folder()) / name
    if not os.path.isfile(file):
        return None
    with file.open() as opened:
        # A killed server leaves its address behind, and the key must not go to the port's next owner.
        if name == ADDRESS_FILE and take_lock(opened, shared=True):
            return None
        return opened.read().strip()


def take_lock(file: IO[str], *, shared: bool) -> bool:
    """A reader fails if a server holds the lock; a server waits for readers. Windows has no such lock."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB if shared else fcntl.LOCK_EX)
    except BlockingIOError:
        return False
    return True

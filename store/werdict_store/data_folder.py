"""Where werdict keeps its files. Light to import, so that every command can ask."""

import os
from pathlib import Path


def data_folder() -> Path:
    """Return the data folder. It is the same from any working directory, so no history seems lost."""
    if chosen := os.environ.get("WERDICT_DATA_DIR"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "werdict"

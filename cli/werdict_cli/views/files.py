"""Writing an export."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from werdict_cli.terminal import out

report_option = click.option(
    "--export", type=click.Choice(["html", "csv"]), help="Print a report or a table."
)
table_option = click.option(
    "--table", metavar="NAME", help="Print one table as CSV, such as slices or keywords."
)


def write_export(chunks: Iterable[bytes], path: Path | None) -> None:
    """Write a file whole or not at all, or with no path write to standard output."""
    if path is None and sys.stdout.isatty():
        for line in b"".join(chunks).splitlines():
            out(line.decode().removeprefix("\ufeff"))
    elif path is None:
        sys.stdout.buffer.writelines(chunks)
    elif path.exists() and not path.is_file():
        # A device or a pipe cannot be replaced.
        with path.open("wb") as stream:
            stream.writelines(chunks)
    else:
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            with draft.open("xb") as stream:
                stream.writelines(chunks)
            draft.replace(target)
        except FileNotFoundError as fault:
            raise FileNotFoundError(fault.errno, fault.strerror, str(path.parent)) from None
        finally:
            draft.unlink(missing_ok=True)

"""Reading several systems against one reference. Manifests that each hold both sides are systems too."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from werdict.errors import InputError
from werdict.formats.archives import Unpacker, Upload, is_zip
from werdict.formats.detection import open_file
from werdict.formats.read import read_corpus
from werdict.formats.registry import FORMATS
from werdict.formats.settings import DEFAULT_SETTINGS, ReadSettings
from werdict.formats.sides import SideReader
from werdict.formats.tables.cells import Table
from werdict.formats.tables.columns import Columns
from werdict.model.corpus import Corpus
from werdict.model.environment import environment_limits
from werdict.model.limits import Limits
from werdict.model.provenance import Provenance


def read_systems(
    files: Sequence[tuple[str, Upload]],
    *,
    settings: ReadSettings = DEFAULT_SETTINGS,
    limits: Limits | None = None,
    **more: Any,
) -> list[tuple[str, tuple[Corpus, Provenance]]]:
    """Read named files, and return each system's name and input. `more` is passed to `read_corpus`.

    The files are a reference and its hypotheses, or else tables that each hold both sides.
    """
    limits = limits or environment_limits()
    read = partial(read_corpus, settings=settings, limits=limits, **more)
    (name, first), *systems = files
    if not systems:
        if not (tables := systems_in([first], settings, limits)):
            return [(name, read(pairs=[first]))]
        first, systems = tables[0], [(table.name, table) for table in tables]
    # The same file twice is a table given for each of its two sides.
    elif any(other != name for other, _ in systems) and all(
        _holds_both_sides(file, settings, limits) for _, file in files
    ):
        systems = [*files]
    inputs = []
    for name, hypothesis in systems:
        try:
            inputs.append((name, read(reference=[first], hypothesis=[hypothesis])))
        except InputError as fault:
            if len(systems) > 1 and fault.field == "hypothesis" and not fault.file:
                fault.file = name
            raise
    return inputs


def _holds_both_sides(upload: Upload, settings: ReadSettings, limits: Limits) -> bool:
    """Return whether a file, or an archive's first file, is a table of references and hypotheses."""
    try:
        file = open_file(next(Unpacker(limits).unpack(upload)), "hypothesis", settings, limits)
        table = file.read() if file.format and FORMATS[file.format].is_table else None
    except InputError:
        # Reading it for its real role gives the right advice.
        return False
    return isinstance(table, Table) and bool(table.size) and Columns(table, file.source).holds_both_sides()


def systems_in(
    pairs: Sequence[Upload], settings: ReadSettings = DEFAULT_SETTINGS, limits: Limits | None = None
) -> list[Upload]:
    """Return the unpacked tables if they are several systems, and none if they are one table or its shards.

    Score each as the hypothesis against the first as the reference, so that all are checked against one.
    """
    limits = limits or environment_limits()
    if len(pairs) == 1 and not is_zip(pairs[0].data):
        return []
    tables = Unpacker(limits).files(pairs)
    return tables if len(tables) > 1 and SideReader(tables, "pairs", settings, limits).are_systems() else []

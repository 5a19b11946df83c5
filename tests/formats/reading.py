"""Shorthand for reading files that a test writes in place."""

import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest

from werdict.errors import InputError
from werdict.formats import ReadSettings, Upload, read_corpus, read_reference
from werdict.model.limits import DEFAULT_LIMITS
from werdict.model.options import DEFAULT_OPTIONS


def uploads(files):
    """From a mapping of names to text or bytes, or from the text of one plain file."""
    if isinstance(files, str | bytes):
        files = {"file.txt": files}
    return [Upload(name, data.encode() if isinstance(data, str) else data) for name, data in files.items()]


def from_disk(*paths):
    return {path.name: path.read_bytes() for path in paths}


def read(
    reference=(),
    hypothesis=(),
    *,
    pairs=(),
    speakers=(),
    labels=(),
    options=DEFAULT_OPTIONS,
    limits=DEFAULT_LIMITS,
    **settings,
):
    roles = {
        "reference": reference,
        "hypothesis": hypothesis,
        "pairs": pairs,
        "speakers": speakers,
        "labels": labels,
    }
    given = {
        role: uploads(files) if isinstance(files, str | bytes | dict) else files
        for role, files in roles.items()
    }
    return read_corpus(**given, settings=ReadSettings(**settings), options=options, limits=limits)


def side(files, **settings):
    return read_reference(uploads(files), settings=ReadSettings(**settings))[0]


def rows(corpus):
    return list(
        zip(corpus.reference.ids_or_positions(), corpus.reference.texts, corpus.hypothesis.texts, strict=True)
    )


def read_rows(*sides, **settings):
    return rows(read(*sides, **settings)[0])


def refusal(*sides, **settings):
    with pytest.raises(InputError) as refused:
        read(*sides, **settings)
    return refused.value


def stored(transcripts):
    """As storage returns it: with positions written out as ids."""
    return replace(transcripts, ids=transcripts.ids_or_positions())


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()

"""The table of formats, and what must stay equal to it."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest

from tests.formats.reading import refusal, side
from werdict.formats import FORMATS, ReadSettings
from werdict.formats.pairing.ids import MEDIA_ENDINGS
from werdict_client import files


def test_each_row_can_be_stated_and_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
    for name, row in FORMATS.items():
        assert ReadSettings(format=name).format == name
        assert f"`{name}`" in page
        assert set(row.within) <= FORMATS.keys()
    endings = [ending for row in FORMATS.values() for ending in row.endings]
    assert len(set(endings)) == len(endings)


def test_a_stated_vendor_is_read_as_that_vendor():
    response = {"h.json": '{"monologues": [{"elements": [{"value": "hi"}]}]}'}
    assert side(response, format="rev").texts == ["hi"]
    assert refusal("hi", response, hypothesis_format="aws").code == "malformed_file"


def test_the_client_knows_the_engines_endings():
    assert set(files.MEDIA_ENDINGS.split("|")) == set(MEDIA_ENDINGS.split("|"))
    for row in FORMATS.values():
        assert all(files.looks_like_a_path(f"my results{ending}") for ending in row.endings)


def test_importing_leaves_the_csv_modules_limit_alone():
    check = (
        "import csv; n = csv.field_size_limit(); import werdict.formats; assert csv.field_size_limit() == n"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_long_cell_is_read_without_touching_the_limit_that_other_threads_see(monkeypatch):
    cell = "a, b\n" * csv.field_size_limit() + "c"
    monkeypatch.delattr(csv, "field_size_limit")
    assert side({"t.csv": f'id,text\nu1,"{cell}"\n'}).texts == [cell]
    with pytest.raises(csv.Error):
        next(csv.reader([f'"{cell}"']))

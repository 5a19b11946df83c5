import json
import logging
import re
from dataclasses import asdict

import pytest

from tests.prerequisites import ROOT
from werdict.model.limits import DEFAULT_LIMITS
from werdict_store.logs import JsonFormatter
from werdict_store.settings import Settings


def test_the_manual_has_every_setting_with_its_default():
    rows = dict(re.findall(r"^\| `WERDICT_(\w+)` \| (.*?) \|", (ROOT / "docs/settings.md").read_text(), re.M))
    assert rows.keys() - {"URL", "API_KEY"} == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if not field.default_factory:
            assert rows[name.upper()].replace(",", "") == (
                "unset" if field.default in (None, ()) else str(field.default)
            )


@pytest.mark.parametrize("limit", asdict(DEFAULT_LIMITS))
def test_each_limit_of_the_engine_is_a_setting(monkeypatch, limit):
    monkeypatch.setenv(f"WERDICT_{limit.upper()}", "7")
    assert asdict(Settings().limits) == asdict(DEFAULT_LIMITS) | {limit: 7}


def test_a_logged_exception_does_not_quote_its_input(caplog):
    transcript = "my card number is"
    try:
        int(transcript)
    except ValueError:
        logging.getLogger("werdict_store").exception("part_crashed", extra={"job_id": "j1"})
    line = JsonFormatter().format(caplog.records[0])
    assert transcript not in line
    assert (
        json.loads(line).items()
        >= {"event": "part_crashed", "job_id": "j1", "exception": "ValueError"}.items()
    )

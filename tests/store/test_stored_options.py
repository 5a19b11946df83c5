"""Options that an earlier or a later release has stored."""

import pytest
from sqlalchemy import select, update

from tests.store.jobs import add_job, get
from tests.store.test_queue import errors_of, repair
from werdict.model.options import Options
from werdict.model.stored_options import load_options, newer_options
from werdict_store.blocks.container import FORMAT_VERSION, pack, unpack
from werdict_store.models import Block, QueuedPart
from werdict_store.stored_jobs import load_result, load_setup

STANDARD = Options(normalizer="standard").model_dump(mode="json")


def rewrite(backend, job_id, change, name="setup"):
    """Change a block, and return what it held."""
    with backend.database.write() as session:
        chosen = (Block.job_id == job_id) & (Block.name == name)
        block = session.scalar(select(Block.data).where(chosen))
        session.execute(update(Block).where(chosen).values(data=change(block)))
    return block


def with_options(**options):
    return lambda block: pack(unpack(block) | {"options": STANDARD | options})


def test_options_come_back_as_they_were_stored():
    options = Options(keywords={"a": 2}, concepts={"b": ["c"]}, vocabulary=["d"], extra_metrics=["cer"])
    assert dict(load_options(options.model_dump(mode="json"))) == dict(options)


def test_a_changed_default_does_not_change_what_was_stored(monkeypatch):
    stored = {name: value for name, value in STANDARD.items() if name != "drop_tags"}
    monkeypatch.setattr(Options.model_fields["normalizer"], "default", "lower")
    monkeypatch.setattr(Options.model_fields["drop_tags"], "default", True)
    options = load_options(stored)
    assert (options.normalizer, options.drop_tags) == ("standard", False)


def test_every_option_is_stored_even_at_its_default(backend):
    job = get(backend, add_job(backend))
    assert (
        job.options == unpack(rewrite(backend, job.id, bytes))["options"] == Options().model_dump(mode="json")
    )


def test_a_job_that_breaks_a_tightened_rule_is_scored_and_read(backend):
    job_id, long_phrase = add_job(backend), "x" * 300
    rewrite(backend, job_id, with_options(keywords=[long_phrase], delete_hyphens=True, a_later_switch=False))
    backend.dispatcher.run_pending()
    assert errors_of(backend, job_id) == 1
    assert load_result(backend.database, get(backend, job_id)).options.keywords == (long_phrase,)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("setup", with_options(a_later_switch=True)),
        ("setup", with_options(normalizer="a-later-one")),
        ("setup", with_options(extra_metrics=["a-later-one"])),
        ("setup", lambda block: bytes([FORMAT_VERSION + 1]) + block[1:]),
        ("reference", lambda block: pack(unpack(block) | {"a_later_column": [1]})),
    ],
)
def test_newer_work_waits_for_a_newer_worker_and_holds_nothing_up(backend, name, change):
    newer = add_job(backend)
    original = rewrite(backend, newer, change, name)
    for _ in range(backend.settings.max_attempts + 2):
        repair(backend)
        backend.dispatcher.run_pending()
    with backend.database.read() as session:
        assert session.execute(select(QueuedPart.state, QueuedPart.attempt)).all() == [("deferred", 0)]
    other = add_job(backend)
    backend.dispatcher.run_pending()
    assert (errors_of(backend, other), get(backend, newer).status) == (1, "queued")

    rewrite(backend, newer, lambda _: original, name)
    repair(backend)
    backend.dispatcher.run_pending()
    assert errors_of(backend, newer) == 1


def test_a_later_release_s_options_load_and_are_named(backend):
    job_id = add_job(backend)
    rewrite(backend, job_id, with_options(collar_of_later=5, unit="syllable"))
    assert sorted(load_setup(backend.database, job_id).newer) == ["collar_of_later", "unit"]
    assert newer_options(STANDARD) == []

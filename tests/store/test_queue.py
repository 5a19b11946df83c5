"""The claim protocol, one step at a time, on both databases."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import delete, text, update

from tests.harness.backends import running_backend
from tests.harness.processes import wait_until
from tests.harness.workloads import utterances
from tests.store.jobs import add_job, corpus_of, count, get
from werdict.errors import VerificationError
from werdict.model.corpus import Corpus, Transcripts
from werdict_store import fairness, transitions
from werdict_store.errors import DatabaseUnavailableError, QueueFullError
from werdict_store.models import Block, Comparison, Job, QueuedPart
from werdict_store.queue_stats import queue_stats
from werdict_store.reconciler import reconcile
from werdict_store.submission import store_comparison
from werdict_worker import runner

RECORDS, ERRORS = utterances(60)
CORPUS = corpus_of(RECORDS)

pytestmark = pytest.mark.usefixtures("small_parts")


def repair(backend):
    """Let every deadline pass, and reconcile."""
    with backend.database.write() as session:
        session.execute(update(QueuedPart).where(QueuedPart.deadline.is_not(None)).values(deadline=0))
    reconcile(backend.database, backend.dispatcher, backend.settings)


def claim_next(backend):
    with backend.submitting() as session:
        return transitions.claim(session, backend.dispatcher.queue.get_nowait(), 30)


def errors_of(backend, job_id):
    job = get(backend, job_id)
    assert job.status == "succeeded", job.error
    assert job.scored_utterances == job.utterances
    return job.result["metrics"]["errors"]


def once(monkeypatch, name, interruption):
    """Run `interruption` just before the runner's next call of the function `name`."""
    function = getattr(runner, name)

    def interrupted(*arguments, **keywords):
        monkeypatch.setattr(runner, name, function)
        interruption()
        return function(*arguments, **keywords)

    monkeypatch.setattr(runner, name, interrupted)


def raising(error):
    def interruption(*_, **__):
        raise error

    return interruption


def test_many_workers_given_every_message_score_each_part_once(backend):
    job_id = add_job(backend, CORPUS)
    with ThreadPoolExecutor(4) as pool:
        while not backend.dispatcher.queue.empty():
            list(pool.map(backend.dispatcher.runner.run, [backend.dispatcher.queue.get()] * 4))
    assert errors_of(backend, job_id) == ERRORS


def test_only_a_lost_message_is_sent_again(backend):
    job_id = add_job(backend)
    repair(backend)
    assert backend.dispatcher.queue.qsize() == 1
    backend.dispatcher.queue.get()
    repair(backend)
    backend.dispatcher.run_next()
    assert errors_of(backend, job_id) == 1
    assert queue_stats(backend.database).retries == 0


def test_a_live_lease_is_left_alone(backend):
    add_job(backend)
    claim_next(backend)
    reconcile(backend.database, backend.dispatcher, backend.settings)
    assert backend.dispatcher.pending() == set()


@pytest.mark.parametrize("records", [1, 60])
def test_a_worker_whose_part_has_been_claimed_again_commits_nothing(backend, monkeypatch, records):
    given, errors = utterances(records)
    job_id = add_job(backend, corpus_of(given))

    def overtake():
        repair(backend)
        while claim_next(backend).position:
            repair(backend)

    once(monkeypatch, "score_part", overtake)
    backend.dispatcher.run_next()
    assert (get(backend, job_id).status, get(backend, job_id).scored_utterances) == ("running", 0)
    repair(backend)
    backend.dispatcher.run_pending()
    assert errors_of(backend, job_id) == errors


def test_a_crash_between_the_last_part_and_the_report_is_mended(backend, monkeypatch):
    job_id = add_job(backend, CORPUS)
    once(monkeypatch, "load_result", raising(RuntimeError()))
    backend.dispatcher.run_pending()
    assert (get(backend, job_id).status, get(backend, job_id).progress) == ("running", 1)
    repair(backend)
    backend.dispatcher.run_pending()
    assert errors_of(backend, job_id) == ERRORS
    assert queue_stats(backend.database).retries == 1


def test_a_part_that_cannot_allocate_its_memory_fails_at_once_and_says_so(backend, monkeypatch):
    job_id = add_job(backend)
    once(monkeypatch, "score_part", raising(MemoryError()))
    backend.dispatcher.run_next()
    assert get(backend, job_id).error["code"] == "out_of_memory"


def test_a_commit_whose_acknowledgement_is_lost_counts_once(backend, monkeypatch):
    job_id = add_job(backend, CORPUS)
    commit = runner.Runner._commit
    monkeypatch.setattr(
        runner.Runner, "_commit", lambda *arguments: [commit(*arguments), commit(*arguments)][1]
    )
    backend.dispatcher.run_pending()
    repair(backend)
    backend.dispatcher.run_pending()
    assert errors_of(backend, job_id) == ERRORS


def test_a_commit_outlasts_an_outage(backend, monkeypatch):
    job_id = add_job(backend)
    once(monkeypatch, "insert_blocks", raising(DatabaseUnavailableError()))
    backend.dispatcher.run_next()
    assert errors_of(backend, job_id) == 1


def test_attempts_are_capped(backend):
    job_id = add_job(backend)
    for attempt in (1, 2, 3):
        assert claim_next(backend).attempt == attempt
        repair(backend)
    job = get(backend, job_id)
    assert (job.status, job.error["code"], job.result) == ("failed", "attempts_exhausted", None)
    assert count(backend, QueuedPart) == 0


def test_a_disagreement_fails_the_whole_job_at_once(backend, monkeypatch):
    job_id = add_job(backend, CORPUS)
    backend.dispatcher.run_next()
    once(monkeypatch, "score_part", raising(VerificationError("They differ.")))
    backend.dispatcher.run_pending()
    job = get(backend, job_id)
    assert (job.status, job.error["code"], job.result) == ("failed", "verification_failed", None)


def test_parts_scored_under_different_rules_are_never_added_up(backend, monkeypatch):
    job_id = add_job(backend, CORPUS)
    backend.dispatcher.run_next()
    monkeypatch.setattr("werdict.results.signature.ALIGNMENT_VERSION", 99)
    backend.dispatcher.run_pending()
    assert get(backend, job_id).error["code"] == "mixed_versions"


@pytest.mark.parametrize("moment", ["score_part", "load_result"])
@pytest.mark.parametrize("deleting", [False, True])
def test_cancelling_or_deleting_wins_over_a_worker_in_mid_part(backend, monkeypatch, moment, deleting):
    job_id = add_job(backend, CORPUS)

    def interrupt():
        with backend.submitting() as session:
            assert session.execute(delete(Job)) if deleting else transitions.cancel(session, job_id)

    once(monkeypatch, moment, interrupt)
    backend.dispatcher.run_pending()
    job = get(backend, job_id)
    assert count(backend, QueuedPart) == 0
    assert count(backend, Block) == 0 if deleting else (job.status, job.result) == ("cancelled", None)


def test_a_job_that_has_ended_cannot_be_cancelled(backend):
    job_id = add_job(backend)
    backend.dispatcher.run_pending()
    with backend.submitting() as session:
        assert not transitions.cancel(session, job_id)
    assert errors_of(backend, job_id) == 1


@pytest.mark.parametrize("team", ["large", "other"])
def test_a_small_job_waits_for_one_part_of_a_large_one(backend, team):
    large = add_job(backend, CORPUS, team="large")
    backend.dispatcher.run_next()
    small = add_job(backend, team=team)
    backend.dispatcher.run_next()
    backend.dispatcher.run_next()
    assert (get(backend, small).status, get(backend, large).status) == ("succeeded", "running")


def test_a_flood_of_small_jobs_does_not_block_another_team(backend):
    for _ in range(30):
        add_job(backend, team="flood")
    other = add_job(backend, team="other")
    assert other in [claim_next(backend).job_id for _ in range(9)]


def test_one_team_can_keep_many_workers_busy(backend):
    add_job(backend, CORPUS)
    assert [claim_next(backend).position for _ in range(5)] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("limit", ["max_queued_jobs", "max_queued_utterances"])
def test_a_team_with_a_full_queue_must_wait(backend, limit):
    backend = replace(backend, settings=backend.settings.model_copy(update={limit: 2}))
    add_job(backend)
    add_job(backend)
    with pytest.raises(QueueFullError, match=limit.upper()):
        add_job(backend)
    add_job(backend, team="other")
    backend.dispatcher.run_next()
    add_job(backend)


def test_a_comparison_is_claimed_and_retried_like_a_part(backend):
    baseline = add_job(backend, CORPUS)
    candidate = add_job(backend, replace(CORPUS, hypothesis=CORPUS.reference))
    backend.dispatcher.run_pending()
    comparison = Comparison(
        team_id=get(backend, baseline).team_id, baseline_id=baseline, candidate_id=candidate
    )
    with backend.submitting() as session:
        session.execute(update(Job).filter_by(id=candidate).values(user_metadata={"cost_per_hour": 1.5}))
        store_comparison(session, backend.settings, comparison)
    claim_next(backend)
    assert get(backend, comparison.id, Comparison).status == "running"
    repair(backend)
    backend.dispatcher.run_pending()
    result = get(backend, comparison.id, Comparison).result
    assert (result["verdict"], result["difference"]) == ("better", -get(backend, baseline).error_rate)
    assert (result["baseline"]["cost_per_hour"], result["candidate"]["cost_per_hour"]) == (None, 1.5)


@pytest.mark.parametrize("announced", [True, False])
def test_a_waiter_is_woken_by_the_announcement_or_else_by_the_poll(backend, announced):
    job_id = add_job(backend)
    if not announced:
        backend.dispatcher.announce = lambda _: None
    waiting = threading.Thread(target=backend.waiter.wait, args=(job_id, 600), daemon=True)
    waiting.start()
    backend.waiter.poll()
    waiting.join(0.05)
    assert waiting.is_alive()
    backend.dispatcher.run_pending()
    wait_until(lambda: (announced or backend.waiter.poll(), not waiting.is_alive())[1], "the waiter wakes")


def test_the_figures_follow_the_queue(backend):
    add_job(backend)
    backend.dispatcher.run_pending()
    add_job(backend, CORPUS)
    claim_next(backend)
    figures = queue_stats(backend.database)
    assert figures.parts == {"waiting": count(backend, QueuedPart) - 2, "published": 1, "running": 1}
    assert figures.jobs == {"queued": 0, "running": 1}
    assert figures.recently_ended == {"succeeded": 1, "failed": 0, "cancelled": 0}
    assert figures.oldest_job_seconds > 0 and figures.recent_seconds[0.5] > 0


def test_keywords_that_would_exhaust_a_worker_fail_their_job_at_once(backend):
    text = Transcripts(["no " * 5_000])
    job_id = add_job(backend, Corpus(text, text), keywords=["no " * length for length in range(1, 60)])
    backend.dispatcher.run_next()
    assert get(backend, job_id).error["code"] == "keyword_overlap"


def test_a_backlog_is_read_only_a_few_times_by_a_plan_made_for_an_empty_queue(postgres, tmp_path):
    with running_backend(tmp_path, postgres.new_database(), scoring=False, repairing=False) as backend:
        pair = Corpus(Transcripts(["a"]), Transcripts(["b"]))
        add_job(backend, pair)
        backend.dispatcher.run_pending()
        with backend.database.write() as session:
            session.execute(text("ANALYZE"))
        for _ in range(60):
            team_id = get(backend, add_job(backend, pair)).team_id
        read = text(
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'parts'"
        )
        with backend.database.write() as session:
            session.execute(update(QueuedPart).values(state="waiting"))
            before = session.scalar(read)
            fairness.release(session, team_id)
            assert len(session.info["released"]) == fairness.ROOM
            assert session.scalar(read) - before < 30 * 60

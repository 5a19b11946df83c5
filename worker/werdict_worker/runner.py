"""Claims one part, does its work and commits it. A scoring process calls this for each part."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy.orm import Session

from werdict.errors import InputError, VerificationError
from werdict.results.result import Result
from werdict.scoring.pipeline import score_part
from werdict_store import transitions
from werdict_store.blocks.scores import encode_scores
from werdict_store.blocks.setup import SETUP_BLOCK, decode_setup
from werdict_store.blocks.transcripts import decode_part
from werdict_store.database import Database
from werdict_store.dispatch import Publisher, dispatching
from werdict_store.errors import DatabaseUnavailableError, GoneError, NewerDataError
from werdict_store.models import Job
from werdict_store.periodic import run_every
from werdict_store.settings import Settings
from werdict_store.stored_jobs import load_result, load_setup, read_input
from werdict_store.submission import insert_blocks
from werdict_store.summaries import blocks_beyond_summary, summary_of
from werdict_store.transitions import Claim, Failure, LostClaimError, MixedVersionsError
from werdict_worker.compare import NotReadyError, compare_jobs

log = logging.getLogger(__name__)

_Value = TypeVar("_Value")
_RETRY_SECONDS = 0.5
_DEFERRED_SECONDS = 2
_NOT_READY_SECONDS = 0.1
_UNVERIFIED = "No number is reported. This is a fault in werdict: please report it, with the utterance."
_MIXED_VERSIONS = Failure(
    code="mixed_versions",
    detail="Workers of two releases, whose rules differ, scored parts of this job.",
    remedy="Rescore the job once every worker has been upgraded.",
)

# The parts of a job tend to follow each other, and its options may hold a whole vocabulary.
_decode_setup = lru_cache(1)(decode_setup)


class Runner:
    def __init__(self, settings: Settings, database: Database, publisher: Publisher) -> None:
        self._settings = settings
        self._database = database
        self._publisher = publisher

    def run(self, part_id: int, on_claim: Callable[[Claim], None] = lambda _: None) -> None:
        """Claim a part, do its work and commit it. What this leaves undone, the reconciler queues again."""
        lease = self._settings.lease_seconds
        try:
            # A claim that a power cut undoes is only a lost message.
            with dispatching(self._database, self._publisher, durable=False) as session:
                held = transitions.claim(session, part_id, lease)
                if held is None:
                    return
                blocks = read_input(session, held.work_id, held.position) if held.kind == "score" else {}
        except DatabaseUnavailableError as outage:
            log.warning("database_unavailable", extra={"part_id": part_id, "reason": str(outage)})
            return
        on_claim(held)
        started = time.perf_counter()
        try:
            with run_every("heartbeat", lambda: self._renew(held, lease), lease / 4):
                outcome = self._finish(held, blocks)
        except (LostClaimError, GoneError):
            outcome = "discarded"
        except NotReadyError:
            self._defer(held, _NOT_READY_SECONDS)
            return
        except NewerDataError as reason:
            log.warning("part_deferred", extra=held.log_fields() | {"reason": str(reason)})
            self._defer(held, _DEFERRED_SECONDS)
            return
        except Exception:
            log.exception("part_crashed", extra=held.log_fields())
            with suppress(DatabaseUnavailableError):
                self._renew(held, 0)
            return
        seconds = round(time.perf_counter() - started, 4)
        log.info("part_ended", extra=held.log_fields() | {"outcome": outcome, "seconds": seconds})

    def _defer(self, held: Claim, seconds: float) -> None:
        """Give a part back. Call it once the heartbeat has stopped, which could renew the next lease."""
        with suppress(LostClaimError):
            self._commit(held, lambda session: transitions.defer(session, held, seconds))

    def _renew(self, held: Claim, seconds: float) -> None:
        with self._database.write(durable=False) as session:
            transitions.renew(session, held, seconds)

    def _finish(self, held: Claim, blocks: dict[str, bytes]) -> str:
        try:
            if held.kind == "compare":
                result = compare_jobs(self._database, held.work_id)
                self._commit(held, lambda session: transitions.succeed(session, held, result=result))
            elif held.kind == "report" or self._score(held, blocks):
                self._report(held)
            return "done"
        except InputError as fault:
            failure = Failure(code=fault.code, detail=fault.detail, remedy=fault.remedy)
        except VerificationError as fault:
            failure = Failure(code="verification_failed", detail=str(fault), remedy=_UNVERIFIED)
        except MixedVersionsError:
            failure = _MIXED_VERSIONS
        except MemoryError:
            failure = transitions.out_of_memory(held)
        self._commit(held, lambda session: transitions.fail(session, held, failure))
        return failure["code"]

    def _score(self, held: Claim, blocks: dict[str, bytes]) -> bool:
        """Score a part. Return True if it was the last of several, so that the job's report is now due."""
        setup = _decode_setup(blocks[SETUP_BLOCK])
        corpus = replace(decode_part(blocks), by_speaker=setup.by_speaker)
        part = score_part(corpus, setup.options_to_score(), limits=self._settings.limits)
        scores = {held.position: encode_scores(part)}
        result = Result(setup.options, [part], setup.provenance)
        # A job of one part is reported from memory, which saves it a transaction.
        succeed = _success(held, result) if len(setup.part_sizes) == 1 else None

        def store(session: Session) -> bool:
            if succeed:
                succeed(session)
            report_is_due = not succeed and transitions.finish_part(session, held, result.signature)
            insert_blocks(session, held.work_id, scores)
            return report_is_due

        return self._commit(held, store)

    def _report(self, held: Claim) -> None:
        with self._database.read() as session:
            job = session.get(Job, held.work_id)
        if job is None:
            raise GoneError(held.work_id)
        load_setup(self._database, job.id).options_to_score()
        self._commit(held, _success(held, load_result(self._database, job)))

    def _commit(self, held: Claim, change: Callable[[Session], _Value]) -> _Value:
        """Commit a change, outlasting an outage. The fence refuses the repeat of an unacknowledged commit."""
        while True:
            try:
                with dispatching(self._database, self._publisher) as session:
                    return change(session)
            except DatabaseUnavailableError as outage:
                log.warning("database_unavailable", extra=held.log_fields() | {"reason": str(outage)})
                time.sleep(_RETRY_SECONDS)


def _success(held: Claim, result: Result) -> Callable[[Session], None]:
    """Work out a job's report, and return the change that stores it."""
    report = dict(result.to_dict())
    blocks = blocks_beyond_summary(report)
    columns: dict[str, Any] = {
        "result": summary_of(report),
        "signature": result.signature,
        "error_rate": result.metrics.error_rate,
        "scored_utterances": len(result.counts),
    }

    def store(session: Session) -> None:
        transitions.succeed(session, held, **columns)
        if blocks:
            insert_blocks(session, held.work_id, blocks)

    return store

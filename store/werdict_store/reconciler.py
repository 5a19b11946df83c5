"""Repairs the queue after any fault. Every step is conditional, so all API processes can run it at once."""

import logging
from contextlib import suppress

from sqlalchemy import select, update

from werdict_store import transitions
from werdict_store.clock import NOW
from werdict_store.database import Database
from werdict_store.dispatch import Dispatcher, dispatching, publish_on_commit
from werdict_store.fairness import DELIVERY_SECONDS, release, unlocked_parts
from werdict_store.models import Counter, QueuedPart
from werdict_store.settings import Settings
from werdict_store.transitions import CLAIM_COLUMNS, Claim, LostClaimError, attempts_exhausted

log = logging.getLogger(__name__)


def reconcile(database: Database, dispatcher: Dispatcher, settings: Settings) -> None:
    with database.read() as session:
        overdue = select(QueuedPart.state, *CLAIM_COLUMNS).where(QueuedPart.deadline < NOW)
        parts = [(state, Claim(*columns)) for state, *columns in session.execute(overdue)]
    for held in (held for state, held in parts if state == "running"):
        if held.attempt < settings.max_attempts:
            _requeue(database, dispatcher, held)
        else:
            _give_up(database, dispatcher, held)
    published = {part.id for state, part in parts if state == "published"}
    if published and (pending := dispatcher.pending()) is not None and (lost := published - pending):
        _republish(database, dispatcher, lost)
    if any(state == "deferred" for state, _ in parts):
        _offer_deferred(database)
    _release_stranded(database, dispatcher)


def _requeue(database: Database, dispatcher: Dispatcher, held: Claim) -> None:
    expired = unlocked_parts(
        QueuedPart.id == held.id,
        QueuedPart.attempt == held.attempt,
        QueuedPart.state == "running",
        QueuedPart.deadline < NOW,
    )
    with dispatching(database, dispatcher) as session:
        requeue = update(QueuedPart).where(expired).values(state="waiting", deadline=None)
        if session.connection().execute(requeue).rowcount:
            session.execute(update(Counter).where(Counter.name == "retries").values(value=Counter.value + 1))
            log.warning("part_requeued", extra=held.log_fields())


def _offer_deferred(database: Database) -> None:
    due = unlocked_parts(QueuedPart.state == "deferred", QueuedPart.deadline < NOW)
    with database.write() as session:
        offer = update(QueuedPart).where(due).values(state="waiting", deadline=None)
        session.connection().execute(offer)


def _give_up(database: Database, dispatcher: Dispatcher, held: Claim) -> None:
    failure = attempts_exhausted(held, "its worker crashed or fell silent")
    with suppress(LostClaimError):
        with dispatching(database, dispatcher) as session:
            transitions.fail(session, held, failure)
        log.error("attempts_exhausted", extra=held.log_fields())


def _republish(database: Database, dispatcher: Dispatcher, part_ids: set[int]) -> None:
    lost = unlocked_parts(
        QueuedPart.id.in_(part_ids), QueuedPart.state == "published", QueuedPart.deadline < NOW
    )
    renew = update(QueuedPart).where(lost).values(deadline=NOW + DELIVERY_SECONDS)
    with dispatching(database, dispatcher) as session:
        if again := sorted(session.connection().scalars(renew.returning(QueuedPart.id))):
            publish_on_commit(session, again)
            log.warning("parts_republished", extra={"part_ids": again})


def _release_stranded(database: Database, dispatcher: Dispatcher) -> None:
    """Release the parts of teams that have none on offer. Claims release parts, and they make none."""
    waiting, published = (
        select(QueuedPart.team_id).where(QueuedPart.state == state) for state in ("waiting", "published")
    )
    with database.read() as session:
        teams = session.scalars(waiting.except_(published)).all()
    for team_id in teams:
        with dispatching(database, dispatcher) as session:
            release(session, team_id)

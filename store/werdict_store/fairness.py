"""Which parts may enter the queue.

A team has room there for one full part or a few tiny ones, and each claim makes room for the next.
So one team keeps any number of workers busy, yet a newcomer finds little ahead of it.
"""

import time
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select, update
from sqlalchemy.orm import Session

from werdict.model.corpus import Corpus
from werdict_store.clock import NOW
from werdict_store.dispatch import publish_on_commit
from werdict_store.models import QueuedPart

ROOM = 8
# Long enough for a message to leave, and for a worker that has taken it to claim the part.
DELIVERY_SECONDS = 3

_CHARACTERS_A_PLACE = 5_000
_SECONDS_BETWEEN_TURNS = 10


def _among(chosen: Select[int]) -> ColumnElement[bool]:
    """Return the condition that a part's id is among these, which are selected only once.

    PostgreSQL usually plans for an empty queue, and would otherwise run the subquery again for each row.
    """
    ids = chosen.cte(nesting=True).prefix_with("MATERIALIZED", dialect="postgresql")
    return QueuedPart.id.in_(select(ids.c.id))


def unlocked_parts(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Return the condition for changing some parts, less those that someone else is changing or deleting."""
    return _among(select(QueuedPart.id).where(*conditions).with_for_update(skip_locked=True))


# "published" sorts before "waiting".
_ORDER = QueuedPart.state, QueuedPart.turn
_NEXT_IN_LINE = (
    select(QueuedPart.id, QueuedPart.weight, *_ORDER)
    .where(
        QueuedPart.team_id == bindparam("team"),
        or_(QueuedPart.state == "published", QueuedPart.state == "waiting"),
    )
    .order_by(*_ORDER)
    .limit(ROOM)
    .subquery()
)
_PLACES = select(
    _NEXT_IN_LINE.c.id,
    (
        func.sum(_NEXT_IN_LINE.c.weight).over(
            order_by=[_NEXT_IN_LINE.c.state, _NEXT_IN_LINE.c.turn, _NEXT_IN_LINE.c.id]
        )
        - _NEXT_IN_LINE.c.weight
    ).label("ahead"),
).subquery()
_FITS = _among(select(_PLACES.c.id).where(_PLACES.c.ahead < ROOM))
_PUBLISH = (
    update(QueuedPart)
    .where(unlocked_parts(_FITS, QueuedPart.state == "waiting"))
    .values(state="published", deadline=NOW + DELIVERY_SECONDS)
    .returning(QueuedPart.turn, QueuedPart.id)
)


class Offer(NamedTuple):
    team_id: int
    large: bool


def find_offer(session: Session, part_id: int) -> Offer | None:
    """Return whose part a message names, or None if the message is stale."""
    query = select(QueuedPart.team_id, QueuedPart.weight).filter_by(id=part_id, state="published")
    row = session.connection().execute(query).first()
    return Offer(row.team_id, row.weight >= ROOM) if row else None


def weight(corpus: Corpus) -> int:
    """Return how much room in the queue a job of one part takes."""
    characters = int(corpus.reference.lengths.sum() + corpus.hypothesis.lengths.sum())
    return min(ROOM, 1 + characters // _CHARACTERS_A_PLACE)


def turn(position: int) -> float:
    """Return a part's place in line. A new job goes ahead of a large one's later parts, but not for ever."""
    return time.time() + position * _SECONDS_BETWEEN_TURNS


def release(session: Session, team_id: int) -> None:
    """Publish as many of the team's waiting parts as there is room for."""
    published = session.connection().execute(_PUBLISH, {"team": team_id})
    publish_on_commit(session, [part_id for _, part_id in sorted(published)])

"""A request that is sent again under the same key makes no second job."""

import hashlib
from collections.abc import Callable, Iterable
from io import SEEK_END, BytesIO
from typing import IO, NamedTuple

from sqlalchemy.exc import IntegrityError

from werdict_service.context import Context
from werdict_service.problems import Problem
from werdict_store.catalog import jobs
from werdict_store.catalog.access import Caller
from werdict_store.models import Comparison, Job

MAX_KEY_LENGTH = 255
_BLOCK = 1 << 18

# One of the values that tell a request from others.
Piece = bytes | IO[bytes]


class IdempotencyKey(NamedTuple):
    """The key and the request's hash, by which a repeat is known."""

    idempotency_key: str | None = None
    request_hash: str | None = None


def once(
    context: Context,
    caller: Caller,
    kind: type[Job] | type[Comparison],
    key: str | None,
    request: Callable[[], Iterable[Piece]],
    create: Callable[[IdempotencyKey], str],
) -> str:
    """Return the id that `create` gives, or gave when the team last sent this request under this key."""
    if not key:
        return create(IdempotencyKey())
    if len(key) > MAX_KEY_LENGTH or not key.isprintable():
        detail = f"The key must be at most {MAX_KEY_LENGTH} printable characters."
        raise Problem(422, "invalid_field", detail, "Use a UUID.", field="Idempotency-Key")
    digest = hashlib.sha256()
    for piece in request():
        stream = BytesIO(piece) if isinstance(piece, bytes) else piece
        digest.update(stream.seek(0, SEEK_END).to_bytes(8))
        stream.seek(0)
        while block := stream.read(_BLOCK):
            digest.update(block)

    def earlier() -> str | None:
        with context.database.read() as session:
            found = jobs.find_repeated(session, caller, kind, key)
        if found and found[1] != digest.hexdigest():
            detail = "Your team has used this idempotency key for a different request."
            remedy = "Use a new key for each new request."
            raise Problem(422, "idempotency_key_reused", detail, remedy, field="Idempotency-Key")
        return found[0] if found else None

    try:
        return earlier() or create(IdempotencyKey(key, digest.hexdigest()))
    except IntegrityError:
        # The twin of this request committed first.
        if work_id := earlier():
            return work_id
        raise

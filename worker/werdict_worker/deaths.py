"""What becomes of a part whose process has died."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from werdict_store import transitions
from werdict_store.database import Database
from werdict_store.dispatch import Publisher, dispatching
from werdict_store.errors import DatabaseUnavailableError
from werdict_store.settings import Settings
from werdict_store.transitions import Claim, Failure, LostClaimError, attempts_exhausted, out_of_memory
from werdict_worker.scoring_process import ScoringProcess

log = logging.getLogger(__name__)

VMSTAT = Path("/proc/vmstat")

_KILLED = -9
# The first time, it may have been its neighbours that took the memory.
_ATTEMPTS_WITHOUT_MEMORY = 2


def oom_kills() -> int:
    """Return how many processes Linux has ended for lack of memory, or 0 on another system."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", VMSTAT.read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def settle(settings: Settings, database: Database, publisher: Publisher, dead: ScoringProcess) -> None:
    """End the lease of the part that it held, or fail the work with the cause if no attempt is left."""
    if not dead.task or not (held := dead.task.claim):
        return
    if dead.killed_for == "withdrawn":
        log.info("part_ended", extra=held.log_fields() | {"outcome": "discarded"})
        return
    failure = _failure(settings, dead, held, oom_kills() > dead.task.oom_kills_before)
    # Without the database, the lease simply runs out.
    with suppress(DatabaseUnavailableError, LostClaimError):
        with dispatching(database, publisher) as session:
            if failure:
                transitions.fail(session, held, failure)
            else:
                transitions.renew(session, held, 0)
        if failure:
            log.error(failure["code"], extra=held.log_fields())


def _failure(settings: Settings, dead: ScoringProcess, held: Claim, memory_ran_out: bool) -> Failure | None:
    killed = dead.exit_code == _KILLED and not dead.killed_for
    if killed and memory_ran_out and held.attempt >= min(_ATTEMPTS_WITHOUT_MEMORY, settings.max_attempts):
        return out_of_memory(held)
    if held.attempt < settings.max_attempts or dead.killed_for == "stopping":
        return None
    if dead.killed_for == "overran":
        cause = f"it ran past WERDICT_PART_SECONDS, which is {settings.part_seconds:g}"
    elif killed:
        cause = "its process was killed, most likely for lack of memory"
    else:
        cause = f"its process crashed with status {dead.exit_code}"
    return attempts_exhausted(held, cause)

"""What a suite's leaderboard and gate share: its entrants, each a system's checkpoint, and their jobs."""

import time
from collections.abc import Collection, Iterable

from werdict.model.checkpoints import checkpoint_order
from werdict.model.formatting import counted
from werdict_service.context import Context
from werdict_service.operations.results import BYTES_AN_UTTERANCE
from werdict_service.operations.runs import Scores, latest_of_each, score_runs
from werdict_service.operations.suites import OpenSuite
from werdict_store.catalog import suites
from werdict_store.catalog.access import Caller
from werdict_store.catalog.runs import Run
from werdict_store.catalog.suites import Entrant


def list_entrants(context: Context, caller: Caller, suite: OpenSuite) -> dict[Entrant, str]:
    """Return the entrants that have a run on any of the suite's datasets, with their teams' names."""
    with context.database.read() as session:
        return suites.list_entrants(session, caller, [one.dataset_id for one in suite.versions.values()])


def first_of_each_system(entrants: Iterable[Entrant]) -> list[Entrant]:
    first: dict[tuple[int, str], Entrant] = {}
    for entrant in entrants:
        first.setdefault((entrant.team_id, entrant.system), entrant)
    return list(first.values())


def highest_checkpoints(entrants: Iterable[Entrant]) -> list[Entrant]:
    return first_of_each_system(
        sorted(entrants, key=lambda one: checkpoint_order(one.checkpoint), reverse=True)
    )


def score_entrants(
    context: Context,
    caller: Caller,
    suite: OpenSuite,
    entrants: Collection[Entrant],
    deadline: float,
    latest_only: bool = False,
) -> dict[str, Scores]:
    """Return their jobs by dataset. What is lacking is started on every dataset before any waiting."""
    wanted = set(entrants)
    each = latest_of_each(lambda run: (run.team_id, run.system, run.checkpoint))

    def choose(every: list[Run]) -> list[list[Run]]:
        rows = each([run for run in every if (run.team_id, run.system, run.checkpoint) in wanted])
        return [list(row[:1] if latest_only else row) for row in rows]

    def score(name: str, wait: float) -> Scores:
        return score_runs(context, caller, suite.versions[name], choose, wait=wait)

    scores = {name: score(name, 0) for name in suite.versions}
    for name, found in scores.items():
        if found.pending and (left := deadline - time.monotonic()) > 0:
            scores[name] = score(name, left)
    return scores


def suite_bytes(suite: OpenSuite) -> int:
    """Return roughly how much memory one system's results on the suite take."""
    return sum(version.utterances for version in suite.versions.values()) * BYTES_AN_UTTERANCE


def unavailable_notice(suite: OpenSuite) -> str:
    return f"The suite has {counted(suite.unavailable, 'dataset')} that you cannot read: private, or deleted."

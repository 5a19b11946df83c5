"""How much longer a page of the history takes with 100,000 jobs stored than with 1,000.

    python -m benchmarks.history [--postgresql]

Both stores are made of copies of one scored job, under varied labels, and are asked in turn. Each
filter matches at least a page of jobs in both, or the same few, so that the replies are the same size.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import insert, select, text

from tests.harness.backends import running_backend
from tests.harness.servers import Postgres
from tests.service.callers import Service
from werdict_store.catalog.jobs import index_job
from werdict_store.models import DatasetVersion, Job, Team

SIZES = (1_000, 100_000)
PAGE = 20
REPEATS = 15
FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)
QUERIES = [
    "",
    "team=b",
    "system=model-1",
    "system=rare",
    "dataset=a/calls",
    "dataset=a/calls@1",
    "tag=tag-1",
    "tag=rare",
    "tag=tag-1&tag=rare",
    "status=failed",
    "status=cancelled",
    "name=night",
    "name=nightly rare",
    "since=2025-03-01&until=2025-09-01",
    "sort=created_at",
    "sort=error_rate",
    "sort=-error_rate&system=model-1",
    "sort=error_rate&dataset=a/calls",
    "sort=error_rate&tag=tag-1",
    "sort=error_rate&tag=rare",
    "sort=error_rate&name=rare",
    "sort=error_rate&team=b",
    "sort=error_rate&status=cancelled",
    "sort=error_rate&since=2025-03-01&until=2025-09-01",
    "team=a&system=model-1&status=succeeded",
    "system=rare&status=succeeded",
    "system=rare&tag=tag-1",
    "system=model-1&tag=rare",
    "tag=tag-1&until=2025-03-01",
    "system=model-1&dataset=a/calls&tag=tag-1",
]


def fill(service, size):
    """Returns a caller of team `a`. The oldest five jobs are the rare ones."""
    caller = service.caller("a", "writer")
    for name in "bcd":
        service.caller(name, "writer")
    caller.add_dataset(visibility="organization")
    model = caller.score_on("calls")
    chance = random.Random(1)
    with service.backend.database.write() as session:
        teams = session.scalars(select(Team.id).order_by(Team.id)).all()
        version = session.scalars(select(DatasetVersion)).one()
        copied = {name: model[name] for name in ("options", "result", "utterances")}
        copied |= {name: model["result"][name] for name in ("signature", "fingerprint")}
        rows = []
        for number in range(size):
            rare, on_dataset = number < 5, chance.random() < 0.5
            status = "cancelled" if number == 5 else "failed" if chance.random() < 0.1 else "succeeded"
            labels = {
                "id": f"{chance.getrandbits(80):020x}",
                "team_id": teams[0] if number <= 5 else chance.choice(teams),
                "visibility": chance.choice(["team", "organization"]),
                "created_at": FIRST_DAY + timedelta(days=365) * number / size,
                "name": f"nightly {'rare' if rare else number}",
                "system": "rare" if number in (0, 1) else f"model-{number % 3}",
                "tags": ["rare", "tag-1"] if rare else [f"tag-{chance.randrange(2)}"],
                "status": status,
                "error_rate": chance.random() if status == "succeeded" else None,
                "dataset_id": version.dataset_id if on_dataset else None,
                "dataset_version_id": version.id if on_dataset else None,
            }
            rows.append(copied | labels)
        session.connection().execute(insert(Job), rows)
        for row in rows:
            index_job(session, Job(**row))
        if not service.backend.database.sqlite_file:
            # PostgreSQL would do this by itself within a minute.
            session.execute(text("ANALYZE"))
    return caller


def milliseconds(caller, query):
    client, headers = caller.service.app.test_client(), {"Authorization": f"Bearer {caller.key}"}
    began = time.perf_counter()
    reply = client.get(f"/v1/jobs?limit={PAGE}&{query}", headers=headers)
    elapsed = time.perf_counter() - began
    assert reply.json["items"], query
    return 1000 * elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="in place of SQLite")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres()) if arguments.postgresql else None
        callers = []
        for size in SIZES:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            backend = running_backend(folder, postgres and postgres.new_database(), repairing=False)
            callers.append(fill(Service(stack.enter_context(backend)), size))
        print(f"| Query | {SIZES[0]:,} jobs, ms | {SIZES[1]:,} jobs, ms | Ratio |\n|---|---|---|---|")
        for query in QUERIES:
            rounds = [[milliseconds(caller, query) for caller in callers] for _ in range(REPEATS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"| `{query or 'no filter'}` | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()

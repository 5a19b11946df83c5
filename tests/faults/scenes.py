"""Jobs that a fault can be aimed at."""

import secrets
import socket
from contextlib import closing
from functools import cache

import psutil

from tests.harness.deployments import deployed, ended, submit
from tests.harness.processes import wait_until
from tests.harness.workloads import utterances
from werdict_store.database import Database
from werdict_store.settings import Settings

PAIR = {"reference": "the cat sat on the mat", "hypothesis": "the cat sat on a mat"}


def sabotaged(folder, *servers, **settings):
    return deployed(folder, *servers, module="tests.faults.sabotaged", **{"lease_seconds": 2, **settings})


@cache
def several_parts():
    return utterances(32_000)


class HeldJob:
    """A job whose last part stays in a worker's hands until it is let go."""

    def __init__(self, deployment, client, large=False):
        self.client = client
        self.gate = deployment.folder / secrets.token_hex(4)
        records, self.errors = several_parts() if large else ([], 0)
        order = f"HOLD {self.gate}"
        self.utterances = len(records) + 1
        records = [*records, {"id": "z", "reference": f"missed {order}", "hypothesis": order}]
        self.errors += 1
        self.id = submit(client, utterances=records, options={"normalizer": "standard"})["id"]
        self.holder = psutil.Process(int(wait_until(self.holders, "a worker takes it")[0].suffix[1:]))

    def holders(self):
        return list(self.gate.parent.glob(f"{self.gate.name}.*"))

    def let_go(self):
        self.gate.touch()

    def finish(self):
        """Let it go, and check that it ends with the right numbers."""
        self.let_go()
        return assert_right(self.client, self.id, self.errors, self.utterances)


def assert_right(client, job_id, errors=1, utterances=1):
    job = ended(client, job_id)
    assert job["status"] == "succeeded", job
    result = job["result"]
    assert (result["metrics"]["errors"], result["coverage"]["utterances"]) == (errors, utterances)
    assert result["verified"] and job["progress"] == 1
    return job


def assert_working(client):
    assert_right(client, submit(client, **PAIR)["id"])


def half_sent(deployment, body):
    """A connection on which only the first half of a job has been sent."""
    connection = socket.create_connection(("127.0.0.1", int(deployment.url.rpartition(":")[2])))
    head = (
        f"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {deployment.admin_key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
    )
    connection.sendall(head.encode())
    assert b" 100 " in connection.recv(1024)
    connection.sendall(body[: len(body) // 2])
    return connection


def query(deployment, statement):
    """One value from the deployment's database."""
    settings = Settings(data_dir=deployment.data_dir, database_url=deployment.env.get("WERDICT_DATABASE_URL"))
    with closing(Database(settings)) as database, database.read() as session:
        return session.connection().exec_driver_sql(statement).scalar()

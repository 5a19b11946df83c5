"""werdict as people run it: its own commands, in processes of their own."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import httpx2

from tests.harness.processes import DEADLINE, Process, free_port, wait_until
from tests.prerequisites import ROOT

ENDED = ("succeeded", "failed", "cancelled")


class Deployment:
    """An API and, if there is a broker, its workers. Settings are given by name, as in `Settings`."""

    def __init__(self, folder, module="werdict_cli", **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data_dir = settings.pop("data_dir", folder / "data")
        self.program = [sys.executable, "-m", module]
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("WERDICT_")}
        for name, value in {"data_dir": self.data_dir, **settings}.items():
            if value is not None:
                self.env[f"WERDICT_{name.upper()}"] = str(value)
        self.embedded = "WERDICT_BROKER_URL" not in self.env
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._cleanup = ExitStack()
        self.api = self.process("api", "serve", "--port", port)
        self.workers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def process(self, name, *words):
        process = Process([*self.program, *words], self.folder / f"{name}.log", env=self.env, cwd=ROOT)
        self._cleanup.callback(process.kill)
        return process

    def add_worker(self, concurrency=None):
        words = ["--concurrency", concurrency] if concurrency else []
        self.workers.append(self.process(f"worker-{len(self.workers)}", "worker", *words))
        return self.workers[-1]

    def start(self):
        """Start whatever is not running, and wait until it is ready to score."""
        stopped = [process.start() for process in (self.api, *self.workers) if not process.running]
        for process in stopped:
            if process is self.api:
                process.wait_for_output('"serving"')
            if process is not self.api or self.embedded:
                children = int(self.env.get("WERDICT_WORKERS", 1)) if self.embedded else 1
                process.wait_for_output('"worker_ready"', children)
        return self

    def run(self, *words, check=True):
        """Run a command to its end."""
        command = [*self.program, *map(str, words)]
        done = subprocess.run(
            command, env=self.env, cwd=ROOT, capture_output=True, text=True, timeout=DEADLINE
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    @property
    def admin_key(self):
        return (self.data_dir / "admin.key").read_text().strip()

    def create_key(self, team, role="writer"):
        return self.run("admin", "create-key", "--team", team, "--role", role).stdout.strip()

    def new_team(self, name):
        """The client of a new team's admin, with its `key`."""
        operator = self.client()
        operator.post("/v1/teams", json={"name": name}).raise_for_status()
        key = operator.post("/v1/keys", json={"team": name, "role": "admin"}).json()["key"]
        client = self.client(key)
        client.key = key
        return client

    def client(self, key=None):
        """An HTTP client with a key, by default the first admin's."""
        headers = {"Authorization": f"Bearer {key or self.admin_key}"}
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=DEADLINE, trust_env=False)
        return self._cleanup.enter_context(client)


@contextmanager
def deployed(folder, postgres=None, redis=None, workers=2, **settings):
    """A running deployment: embedded, or a cluster if both servers are given."""
    urls = {"database_url": postgres and postgres.new_database(), "broker_url": redis and redis.url}
    with Deployment(folder, workers=workers, **urls, **settings) as deployment:
        if redis:
            deployment.add_worker()
        yield deployment.start()


def submit(client, wait=None, **body):
    reply = client.post("/v1/jobs", json=body, params={"wait": wait} if wait else None)
    assert reply.status_code in (200, 202), reply.text
    return reply.json()


def ended(client, job_id, kind="jobs"):
    """The job once it has ended, however long the service is away meanwhile."""

    def poll():
        reply = client.get(f"/v1/{kind}/{job_id}", params={"wait": 5})
        assert reply.status_code in (200, 202, 503), reply.text
        return reply.status_code != 503 and reply.json()["status"] in ENDED and reply.json()

    return wait_until(poll, f"{job_id} ends")

"""What the service's benchmarks share."""

import json
import re
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import psutil

from tests.harness.deployments import deployed
from tests.harness.processes import DEADLINE
from tests.harness.servers import Postgres, Redis

SETUPS = ("embedded", "cluster")
PAIR = json.dumps({"reference": "the cat sat on the mat", "hypothesis": "the cat sat on a mat"}).encode()


@contextmanager
def fresh(setup, **settings):
    """A new deployment, with the servers under it as `.servers`."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = [stack.enter_context(server()) for server in (Postgres, Redis) if setup == "cluster"]
        deployment = stack.enter_context(deployed(folder, *servers, **settings))
        deployment.servers = servers
        yield deployment


class Connection:
    """The standard library's client, which takes little of the CPU that it shares with the service."""

    def __init__(self, deployment, key=None):
        self._http = HTTPConnection(deployment.url.removeprefix("http://"), timeout=DEADLINE)
        self._authorization = f"Bearer {key or deployment.admin_key}"

    def call(self, path, body=None, content_type="application/json"):
        """The status, the decoded reply and the seconds that it took."""
        headers = {"Authorization": self._authorization, "Content-Type": content_type}
        started = time.perf_counter()
        self._http.request("POST" if body else "GET", path, body, headers)
        reply = self._http.getresponse()
        text = reply.read()
        return reply.status, json.loads(text), time.perf_counter() - started


def cpu_seconds(deployment):
    """The processor time used so far, by the kind of process."""
    api, *children = deployment.api.family()
    kinds = {
        "API": [api],
        "workers": children + [each for worker in deployment.workers for each in worker.family()],
    }
    kinds |= {type(server).__name__: server.process.family() for server in deployment.servers}
    used = Counter()
    for kind, processes in kinds.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                # Its own time, and that of its children that have ended.
                used[kind] += sum(process.cpu_times()[:4])
    return used


def spent(before, after, each=1):
    return ", ".join(f"{kind} {(after[kind] - before[kind]) * 1000 / each:.1f} ms" for kind in after)


def percentiles(seconds):
    p50, p90, p99, most = np.percentile(seconds, [50, 90, 99, 100]) * 1000
    return f"p50 {p50:.1f} ms, p90 {p90:.1f} ms, p99 {p99:.1f} ms, most {most:.1f} ms"


class PeakMemory:
    """The most resident memory of the API within a `with` block, and its `growth`, in bytes. Linux only."""

    def __init__(self, deployment):
        self._folder = Path(f"/proc/{deployment.api.popen.pid}")

    def _read(self):
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", (self._folder / "status").read_text())[1])

    def __enter__(self):
        # Resets the peak.
        (self._folder / "clear_refs").write_text("5")
        self._before = self._read()
        return self

    def __exit__(self, *_):
        self.peak = self._read()
        self.growth = self.peak - self._before

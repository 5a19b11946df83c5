"""One team does its worst while another scores pairs: python -m benchmarks.neighbours

It passes if none of the second team's jobs is refused, and their 99th percentile is under a second.
"""

import argparse
import json
import multiprocessing
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import numpy as np

from tests.harness import hogs
from tests.harness.deployments import ended, submit
from tests.harness.measuring import PAIR, SETUPS, Connection, PeakMemory, fresh, percentiles
from tests.harness.workloads import as_files, utterances

WORKERS = 2


def neighbour(url, key, seconds):
    """Run in a process of its own, so that the other team's clients do not slow its clock."""
    connection, deadline = Connection(SimpleNamespace(url=url), key), time.monotonic() + seconds
    jobs, health, outcomes, largest = [], [], Counter(), 0
    while time.monotonic() < deadline:
        status, job, taken = connection.call("/v1/jobs?wait=60", PAIR)
        outcomes[job["status"] if status == 200 else status] += 1
        jobs.append(taken)
        health.append(connection.call("/healthz")[2])
        if len(jobs) % 20 == 1:
            status, listing, _ = connection.call("/v1/jobs?visibility=organization&limit=100")
            assert status == 200, listing
            largest = max(largest, len(json.dumps(listing)))
        time.sleep(0.02)
    return jobs, health, outcomes, largest


class Hog:
    """Each public method is one round of one thing that the team keeps doing."""

    def __init__(self, deployment, shared_jobs):
        self._deployment, self._client = deployment, deployment.new_team("a")
        client = self._client
        corpus = client.post("/v1/jobs", files=as_files(utterances(100_000)[0])).json()["id"]
        calls = submit(client, **hogs.long_calls(110))["id"]
        meetings = client.post("/v1/jobs", **hogs.meetings(1_000)).json()["id"]
        copies = [
            client.post(f"/v1/jobs/{meetings}/rescore", json={"visibility": "organization"}).json()["id"]
            for _ in range(shared_jobs - 1)
        ]
        assert {ended(client, job)["status"] for job in (corpus, calls, meetings, *copies)} == {"succeeded"}
        self._export = f"/v1/jobs/{corpus}/export?format=jsonl"
        self._page = f"/v1/jobs/{calls}/utterances?limit=110"
        self._pair, self._zips = json.dumps(hogs.slow_pair(490_000)), hogs.zips(4_000)
        self._word = json.dumps({"reference": "a", "hypothesis": "b" * 20_000_000})
        self._slow = [self._post(self._pair).json()["id"] for _ in range(WORKERS + 1)]

    def _post(self, body):
        return self._client.post("/v1/jobs", content=body, headers={"Content-Type": "application/json"})

    def hold(self, stack):
        """Open what then just stays open."""
        deployment, key = self._deployment, self._client.key
        for path in [self._export] * 96 + [f"/v1/jobs/{self._slow[-1]}?wait=60"] * 200:
            stack.enter_context(hogs.begin_request(deployment, "GET", path, key))
        for _ in range(500):
            stack.enter_context(hogs.connect(deployment))

    def replace_slow_pair(self):
        time.sleep(3)
        self._client.delete(f"/v1/jobs/{self._slow.pop(0)}")
        if (reply := self._post(self._pair)).is_success:
            self._slow.append(reply.json()["id"])
        return reply.status_code

    def upload_zips(self):
        return self._client.post("/v1/jobs", files=self._zips).status_code

    def ask_for_calls(self):
        with self._client.stream("GET", self._page) as reply:
            for _ in reply.iter_raw():
                pass
        return reply.status_code

    def send_word(self):
        time.sleep(1)
        return self._post(self._word).status_code

    def post_without_key(self):
        time.sleep(1)
        with hogs.begin_request(self._deployment, "POST", "/v1/jobs", length=500_000_000) as connection:
            with suppress(OSError):
                for _ in range(500):
                    connection.sendall(bytes(1_000_000))
            return hogs.reply_on(connection).status


def measure(setup, seconds, shared_jobs):
    with fresh(setup, workers=WORKERS) as deployment, ExitStack() as stack:
        other = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        key = deployment.new_team("b").key
        other.submit(neighbour, deployment.url, key, 0.1).result()
        hog, answers = Hog(deployment, shared_jobs), Counter()
        rounds = [hog.replace_slow_pair, hog.send_word, hog.post_without_key]
        rounds += [hog.upload_zips] * 10 + [hog.ask_for_calls] * 24

        def repeat(action):
            while not measured.done():
                answers[action.__name__, action()] += 1

        with PeakMemory(deployment) as memory:
            measured = other.submit(neighbour, deployment.url, key, seconds)
            pool = stack.enter_context(ThreadPoolExecutor(len(rounds)))
            hog.hold(stack)
            repeats = [pool.submit(repeat, action) for action in rounds]
            jobs, health, outcomes, largest = measured.result()
        for ended_early in (each for each in repeats if each.done()):
            ended_early.result()
        deployment.api.kill()
    print(f"{setup}: team B's {len(jobs)} jobs: {dict(outcomes)}")
    print(f"  job       {percentiles(jobs)}")
    print(f"  /healthz  {percentiles(health)}")
    print(f"  a list of the shared jobs: {largest / 1000:.0f} kB; the API's peak: {memory.peak / 1e6:.0f} MB")
    print(f"  team A's answers: {dict(answers)}")
    return set(outcomes) == {"succeeded"} and np.percentile(jobs, 99) < 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--shared-jobs", type=int, default=100, help="cpWER jobs of 1,000 recordings")
    given = parser.parse_args()
    setups = [setup for setup in SETUPS if given.setup in (None, setup)]
    passed = [measure(setup, given.seconds, given.shared_jobs) for setup in setups]
    raise SystemExit(0 if all(passed) else "Team B was refused or held up.")


if __name__ == "__main__":
    main()

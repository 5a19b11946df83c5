"""Jobs under random faults, of which none may be lost, stuck, doubled or wrong: python -m benchmarks.soak

The seed fixes the jobs and the order of the faults. Where each fault lands depends on timing.
"""

import argparse
import json
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psutil

from tests.faults.scenes import query
from tests.harness.deployments import ENDED
from tests.harness.measuring import SETUPS, fresh
from tests.harness.processes import wait_until
from tests.harness.workloads import utterances
from werdict_worker.broker import Broker

LEASE_SECONDS = 2
# One job in a hundred has several parts.
SIZES = [1] * 70 + [20] * 20 + [500] * 9 + [40_000]


class Faults:
    """Each public method breaks something, and returns once it has been put back."""

    def __init__(self, deployment, chance):
        self._deployment, self._chance = deployment, chance
        self._scorer = deployment.api if deployment.embedded else deployment.workers[0]
        self.kinds = [self.kill_child, self.pause_child, self.kill_api, self.terminate_api]
        if not deployment.embedded:
            self._postgres, self._redis = deployment.servers
            self.kinds += [self.kill_worker, self.terminate_worker, self.crash_postgres, self.double_messages]
            self.kinds += [self.flush_redis, self.crash_redis, self.freeze_redis]

    def _child(self):
        """The busiest scoring process, as that is likeliest to hold a part."""

        def children():
            with suppress(psutil.Error):
                found = [child for server in self._fork_servers() for child in server.children()]
                return sorted(found, key=lambda child: child.status() != psutil.STATUS_RUNNING)

        return wait_until(children, "there is a child")[0]

    def _fork_servers(self):
        return [
            child for child in self._scorer.family()[0].children() if "forkserver" in str(child.cmdline())
        ]

    def _outage(self, server):
        server.crash()
        time.sleep(self._chance.uniform(0, 2))
        server.start()

    def kill_child(self):
        with suppress(psutil.NoSuchProcess):
            self._child().kill()

    def pause_child(self):
        child = self._child()
        with suppress(psutil.NoSuchProcess):
            child.suspend()
            time.sleep(1.5 * LEASE_SECONDS)
            child.resume()

    def kill_api(self):
        self._deployment.api.kill()

    def terminate_api(self):
        assert self._deployment.api.stop() == 0

    def kill_worker(self):
        self._scorer.kill()

    def terminate_worker(self):
        assert self._scorer.stop() == 0

    def crash_postgres(self):
        self._outage(self._postgres)

    def crash_redis(self):
        self._outage(self._redis)

    def flush_redis(self):
        self._redis.client.flushall()

    def freeze_redis(self):
        self._redis.process.signal_all(signal.SIGSTOP)
        time.sleep(self._chance.uniform(1, 7))
        self._redis.process.signal_all(signal.SIGCONT)

    def double_messages(self):
        newest = query(self._deployment, "SELECT last_value FROM parts_id_seq")
        Broker(self._redis.url).publish(range(newest - 50, newest + 50))


def insist(client, method, path, **arguments):
    """What a careful client does: repeat the request until the service answers it."""

    def answer():
        with suppress(httpx2.TransportError):
            reply = client.request(method, path, **arguments)
            assert reply.is_success or reply.status_code == 503, reply.text
            return reply.is_success and reply.json()

    return wait_until(answer, f"{method} {path} is answered")


def soak(setup, jobs, faults, seed):
    """True if every job ended once, and right."""
    chance = random.Random(seed)
    plan = [(number, chance.choice(SIZES)) for number in range(jobs)]
    # Jobs are let in a batch for each fault, so that every fault meets work in flight.
    admitted, accepted = threading.Semaphore(0), threading.Semaphore(0)
    batch = -(-jobs // faults)

    def submit(number, size):
        records, errors = utterances(size, seed + number)
        body = json.dumps({"utterances": records, "options": {"normalizer": "standard"}})
        headers = {"Idempotency-Key": f"soak-{number}", "Content-Type": "application/json"}
        admitted.acquire()
        try:
            return insist(client, "POST", "/v1/jobs", content=body, headers=headers)["id"], size, errors
        finally:
            accepted.release()

    with fresh(setup, lease_seconds=LEASE_SECONDS) as deployment, ThreadPoolExecutor(8) as pool:
        client, breaker, started = deployment.client(), Faults(deployment, chance), time.perf_counter()
        submissions = [pool.submit(submit, *job) for job in plan]
        chosen = chance.choices(breaker.kinds, k=faults)
        try:
            for number, fault in enumerate(chosen):
                size = max(0, min(batch, jobs - number * batch))
                admitted.release(batch)
                before = chance.randint(0, size)
                for _ in range(before):
                    accepted.acquire()
                fault()
                deployment.start()
                for _ in range(size - before):
                    accepted.acquire()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            admitted.release(jobs)
            raise
        acknowledged = [submission.result() for submission in submissions]
        with suppress(AssertionError):
            wait_until(lambda: not query(deployment, "SELECT count(*) FROM parts"), "the queue is empty")
        outcomes = Counter(judge(client, *job) for job in acknowledged)
        outcomes["doubled"] = query(deployment, "SELECT count(*) FROM jobs") - (jobs - outcomes["lost"])
        seconds = time.perf_counter() - started
        retries = query(deployment, "SELECT value FROM counters WHERE name = 'retries'")
    print(f"{setup}: {jobs:,} jobs, {faults} faults, {retries} parts retried, {seconds:.0f} s")
    print(f"  faults: {dict(Counter(fault.__name__ for fault in chosen))}")
    kinds = ("right", "lost", "stuck", "doubled", "failed", "wrong")
    print("  " + ", ".join(f"{outcomes[kind]:,} {kind}" for kind in kinds))
    return outcomes["right"] == jobs and not outcomes["doubled"]


def judge(client, job_id, size, errors):
    reply = client.get(f"/v1/jobs/{job_id}")
    if reply.status_code == 404:
        return "lost"
    job = reply.raise_for_status().json()
    if job["status"] != "succeeded":
        return "failed" if job["status"] in ENDED else "stuck"
    result = job["result"]
    found = (result["verified"], result["coverage"]["utterances"], result["metrics"]["errors"])
    return "right" if found == (True, size, errors) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--jobs", type=int, default=2_000)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    setups = [setup for setup in SETUPS if given.setup in (None, setup)]
    passed = [soak(setup, given.jobs, given.faults, given.seed) for setup in setups]
    raise SystemExit(0 if all(passed) else "Some jobs did not end once and right.")


if __name__ == "__main__":
    main()

"""Many clients submit one-pair jobs and wait for them: python -m benchmarks.load"""

import argparse
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.harness.measuring import PAIR, SETUPS, Connection, cpu_seconds, fresh, percentiles, spent


def submit_until(deployment, deadline):
    connection, statuses, latencies = Connection(deployment), Counter(), []
    while time.perf_counter() < deadline:
        started = time.perf_counter()
        status, job, _ = connection.call("/v1/jobs?wait=60", PAIR)
        statuses[status] += 1
        while status < 300 and job["status"] in ("queued", "running"):
            status, job, _ = connection.call(f"/v1/jobs/{job['id']}?wait=60")
            statuses[status] += 1
        if status < 300:
            assert job["result"]["metrics"]["errors"] == 1, job
            latencies.append(time.perf_counter() - started)
    return statuses, latencies


def probe_until(deployment, deadline):
    connection, latencies = Connection(deployment), []
    while time.perf_counter() < deadline:
        status, _, seconds = connection.call("/healthz")
        assert status == 200
        latencies.append(seconds)
        time.sleep(0.05)
    return latencies


def measure(setup, clients, seconds):
    """True if no reply was a 5xx."""
    with fresh(setup) as deployment, ThreadPoolExecutor(clients + 1) as pool:
        submit_until(deployment, time.perf_counter() + 1)
        before, started = cpu_seconds(deployment), time.perf_counter()
        health = pool.submit(probe_until, deployment, started + seconds)
        outcomes = list(pool.map(submit_until, [deployment] * clients, [started + seconds] * clients))
        elapsed = time.perf_counter() - started
        statuses = sum((statuses for statuses, _ in outcomes), Counter())
        latencies = [latency for _, latencies in outcomes for latency in latencies]
        print(f"{setup}, {clients} clients: {len(latencies) / elapsed:.0f} jobs a second")
        print(f"  CPU a job {spent(before, cpu_seconds(deployment), len(latencies))}")
        print(f"  statuses  {dict(statuses)}")
        print(f"  job       {percentiles(latencies)}")
        print(f"  /healthz  {percentiles(health.result())}")
    return max(statuses) < 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=20)
    given = parser.parse_args()
    passed = [
        measure(setup, given.clients, given.seconds) for setup in SETUPS if given.setup in (None, setup)
    ]
    raise SystemExit(0 if all(passed) else "Some replies were server errors.")


if __name__ == "__main__":
    main()

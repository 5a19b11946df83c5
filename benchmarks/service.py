"""Speed, scaling, fairness and memory through the service: python -m benchmarks.service"""

import argparse
import json
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import jiwer

from tests.harness.measuring import PAIR, SETUPS, Connection, cpu_seconds, fresh, percentiles, spent
from tests.harness.workloads import as_files, utterances

VIEWS = [
    "",
    "/utterances",
    "/utterances?sort=errors",
    "/utterances?word=missing",
    "/errors",
    "/slices?by=length",
]


def multipart(files):
    request = httpx2.Request("POST", "/", files=files)
    return request.read(), request.headers["Content-Type"]


class Upload:
    """A multipart body, built before any clock starts."""

    def __init__(self, count):
        self.records, self.errors = utterances(count)
        self.body, self.content_type = multipart(as_files(self.records))

    def run(self, connection, meanwhile=None):
        """The job's id, the seconds until the 202, and the seconds from then until the result."""
        status, job, accepting = connection.call("/v1/jobs", self.body, self.content_type)
        assert status == 202, job
        accepted = time.perf_counter()
        while job["status"] in ("queued", "running"):
            if meanwhile:
                meanwhile()
            _, job, _ = connection.call(f"/v1/jobs/{job['id']}" + ("" if meanwhile else "?wait=60"))
        scoring = time.perf_counter() - accepted
        assert job["result"]["verified"] and job["result"]["metrics"]["errors"] == self.errors, job
        return job["id"], accepting, scoring


def timed(connection, path, body=None):
    status, reply, seconds = connection.call(path, body)
    assert status == 200, reply
    return seconds


def jiwer_seconds(upload):
    sides = [[record[side] for record in upload.records] for side in ("reference", "hypothesis")]
    started = time.perf_counter()
    output = jiwer.process_words(*sides)
    seconds = time.perf_counter() - started
    assert output.substitutions + output.deletions + output.insertions == upload.errors
    return seconds


def peak_megabytes(process):
    """The most resident memory that it has ever had. Linux only."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def one_pair(connection):
    health = statistics.median(timed(connection, "/healthz") for _ in range(300))
    job = statistics.median(timed(connection, "/v1/jobs?wait=60", PAIR) for _ in range(100))
    print(f"  one pair: {job * 1000:.1f} ms, {job / health:.1f} times /healthz ({health * 1000:.2f} ms)")


def rival(connection, upload):
    """A job on the same references, whose errors lie elsewhere."""
    files = as_files([row | {"hypothesis": row["reference"].replace("at", "ta")} for row in upload.records])
    return connection.call("/v1/jobs?wait=60", *multipart(files))[1]["id"]


def corpus(deployment, connection, upload, peer):
    before = cpu_seconds(deployment)
    job_id, accepting, scoring = sorted(
        (upload.run(connection) for _ in range(3)), key=lambda run: sum(run[1:])
    )[1]
    total = accepting + scoring
    print(
        f"  {len(upload.records):,} utterances: {total:.2f} s ({accepting:.2f} s to the 202), "
        f"{total / peer:.2f} of jiwer's {peer:.2f} s"
    )
    print(f"    CPU: {spent(before, cpu_seconds(deployment), 3)}")
    for view in VIEWS:
        seconds = statistics.median(timed(connection, f"/v1/jobs/{job_id}{view}") for _ in range(3))
        print(f"    GET job{view}: {seconds * 1000:.0f} ms, {seconds / total:.2f} of the job")
    pair = json.dumps({"baseline": job_id, "candidate": rival(connection, upload)}).encode()
    seconds = timed(connection, "/v1/comparisons?wait=60", pair)
    print(f"    first comparison: {seconds:.2f} s, {seconds / total / 2:.2f} of scoring both")
    return total


def large_corpus(deployment, connection, upload, smaller_total):
    _, accepting, scoring = upload.run(connection)
    total = accepting + scoring
    print(
        f"  {len(upload.records):,} utterances: {total:.2f} s ({accepting:.2f} s to the 202), "
        f"{total / smaller_total:.1f} times the time of a tenth"
    )
    api, *scorers = (
        member for process in (deployment.api, *deployment.workers) for member in process.family()
    )
    print(
        f"  peak memory: API {peak_megabytes(api):.0f} MB, worker {max(map(peak_megabytes, scorers)):.0f} MB"
    )
    other, waits = Connection(deployment, deployment.create_key("other")), []
    upload.run(connection, lambda: waits.append(timed(other, "/v1/jobs?wait=60", PAIR)))
    print(f"  another team's pair meanwhile: {percentiles(waits)}")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(upload.run, [Connection(deployment) for _ in range(3)]))
    print(f"  peak memory after three at once: API {peak_megabytes(api):.0f} MB")
    return scoring


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--utterances", type=int, default=100_000, help="the large job has ten times as many")
    parser.add_argument("--skip-large", action="store_true")
    given = parser.parse_args()
    upload = Upload(given.utterances)
    peer = jiwer_seconds(upload)
    large = None if given.skip_large else Upload(10 * given.utterances)
    for setup in (setup for setup in SETUPS if given.setup in (None, setup)):
        print(setup)
        with fresh(setup, workers=2) as deployment:
            connection = Connection(deployment)
            one_pair(connection)
            total = corpus(deployment, connection, upload, peer)
            two = large and large_corpus(deployment, connection, large, total)
        if large:
            with fresh(setup, workers=1) as deployment:
                *_, one = large.run(Connection(deployment))
            print(f"  from the 202: one worker {one:.2f} s, two {two:.2f} s, {one / two:.2f} times as fast")


if __name__ == "__main__":
    main()

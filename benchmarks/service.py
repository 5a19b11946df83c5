"""Speed, scaling, fairness and memory through the service: python -m benchmarks.service"""

import argparse
import json
import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx2
import jiwer

from benchmarks.files import as_csv, as_json_lines
from tests.harness.measuring import (
    PAIR,
    SETUPS,
    Connection,
    PeakMemory,
    cpu_seconds,
    fresh,
    percentiles,
    spent,
)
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


def id_text(records, copies, shuffled=False):
    sides = {side: copied(data, copies) for side, (_, data) in as_files(records).items()}
    if shuffled:
        for side, data in sides.items():
            lines = data.splitlines(keepends=True)
            random.Random(side).shuffle(lines)
            sides[side] = b"".join(lines)
    return multipart({side: (f"{side}.txt", data) for side, data in sides.items()})


def csv_table(records, copies):
    rows = as_csv(list(records[0]), [record.values() for record in records]).split(b"\n", 1)
    return multipart({"pairs": ("pairs.csv", b"%s\n%s" % (rows[0], copied(rows[1], copies)))})


def json_lines(records, copies):
    lines = as_json_lines(list(records[0]), [record.values() for record in records])
    return multipart({"pairs": ("pairs.jsonl", copied(lines, copies))})


def json_list(records, copies):
    return b"[%s]" % copied(json.dumps(records)[1:-1].encode(), copies, b",")


def copied(data, copies, separator=b""):
    """Copies get ids of their own. They save a worker nothing, since it scores each part afresh."""
    digits = len(str(copies - 1))
    return separator.join(data.replace(b"u0", b"u%0*d" % (digits, copy)) for copy in range(copies))


# Each gives a body and its type.
FORMS = {
    "id-text": id_text,
    "shuffled": partial(id_text, shuffled=True),
    "csv": csv_table,
    "jsonl": json_lines,
    "json": lambda *given: multipart({"pairs": ("pairs.json", json_list(*given))}),
    "body": lambda *given: (b'{"utterances": %s}' % json_list(*given), "application/json"),
}


class Upload:
    """A request's body, built before any clock starts."""

    def __init__(self, records, errors, copies=1, form="id-text"):
        self.records, self.size, self.errors = records, len(records) * copies, errors * copies
        self.body, self.content_type = FORMS[form](records, copies)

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
        f"  {upload.size:,} utterances: {total:.2f} s ({accepting:.2f} s to the 202); "
        f"jiwer takes {peer:.2f} s, {peer / total:.1f} times as long"
    )
    print(f"    CPU: {spent(before, cpu_seconds(deployment), 3)}")
    for view in VIEWS:
        seconds = statistics.median(timed(connection, f"/v1/jobs/{job_id}{view}") for _ in range(3))
        print(f"    GET job{view}: {seconds * 1000:.0f} ms, {seconds / total:.2f} of the job")
    pair = json.dumps({"baseline": job_id, "candidate": rival(connection, upload)}).encode()
    seconds = timed(connection, "/v1/comparisons?wait=60", pair)
    print(f"    first comparison: {seconds:.2f} s, {seconds / total / 2:.2f} of scoring both")


def large_corpus(deployment, connection, upload):
    with PeakMemory(deployment) as memory:
        _, accepting, scoring = upload.run(connection)
    _, *scorers = (member for process in (deployment.api, *deployment.workers) for member in process.family())
    print(f"  {upload.size:,} utterances: {accepting + scoring:.2f} s ({accepting:.2f} s to the 202)")
    print(
        f"  peak memory: API {memory.peak / 2**20:.0f} MB, worker {max(map(peak_megabytes, scorers)):.0f} MB"
    )


def beside_others(deployment, upload):
    other, waits = Connection(deployment, deployment.create_key("other")), []
    upload.run(Connection(deployment), lambda: waits.append(timed(other, "/v1/jobs?wait=60", PAIR)))
    print(f"  another team's pair meanwhile: {percentiles(waits)}")
    with PeakMemory(deployment) as memory, ThreadPoolExecutor(3) as pool:
        list(pool.map(upload.run, [Connection(deployment) for _ in range(3)]))
    print(f"  peak memory with three at once: API {memory.peak / 2**20:.0f} MB")


def small(setup, records, errors):
    upload = Upload(records, errors)
    peer = min(jiwer_seconds(upload) for _ in range(2))
    with fresh(setup, workers=2) as deployment:
        connection = Connection(deployment)
        one_pair(connection)
        corpus(deployment, connection, upload, peer)


def large(setup, records, errors):
    # 2,000,000 of these utterances are a little over the default limit on a request.
    with fresh(setup, workers=2, max_request_bytes=2**30) as deployment:
        for copies in (10, 20):
            large_corpus(deployment, Connection(deployment), Upload(records, errors, copies))


def forms(setup, records, errors):
    for form in FORMS:
        print(f"  {form}")
        with fresh(setup, workers=2) as deployment:
            large_corpus(deployment, Connection(deployment), Upload(records, errors, 10, form))


def sharing(setup, records, errors):
    upload = Upload(records, errors, copies=10)
    with fresh(setup, workers=2) as deployment:
        *_, two = upload.run(Connection(deployment))
        beside_others(deployment, upload)
    with fresh(setup, workers=1) as deployment:
        *_, one = upload.run(Connection(deployment))
    print(f"  from the 202: one worker {one:.2f} s, two {two:.2f} s, {one / two:.2f} times as fast")


def main():
    stages = {stage.__name__: stage for stage in (small, large, forms, sharing)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, help="default: both")
    parser.add_argument("--stage", choices=stages, help="default: all")
    parser.add_argument(
        "--utterances", type=int, default=100_000, help="large jobs have 10 and 20 times as many"
    )
    given = parser.parse_args()
    records, errors = utterances(given.utterances)
    for setup in [given.setup] if given.setup else SETUPS:
        print(setup)
        for stage in [given.stage] if given.stage else stages:
            stages[stage](setup, records, errors)


if __name__ == "__main__":
    main()

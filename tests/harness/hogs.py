"""What one team may do to a service that it shares. The tests and the benchmark choose the sizes."""

import io
import json
import random
import socket
import zipfile
from http.client import HTTPResponse

import httpx2

from tests.harness.processes import DEADLINE
from tests.harness.workloads import as_files, utterances


def _words(count, seed):
    return [f"w{number}x" for number in random.Random(seed).choices(range(5_000), k=count)]


def slow_pair(words):
    """Unrelated texts under sclite's costs, which take time in the square of their length."""
    reference, hypothesis = (" ".join(_words(words, seed)) for seed in (1, 2))
    options = {"alignment": "sclite", "normalizer": "standard"}
    return {"reference": reference, "hypothesis": hypothesis, "options": options}


def long_calls(count, words=10_000):
    records = []
    for number in range(count):
        reference = _words(words, number)
        hypothesis = ["oops" if place % 10 == 0 else word for place, word in enumerate(reference)]
        records.append(
            {"id": f"call{number}", "reference": " ".join(reference), "hypothesis": " ".join(hypothesis)}
        )
    return {"utterances": records, "options": {"normalizer": "standard"}}


def meetings(recordings, speakers=6):
    """The files of a cpWER job."""
    lines = "".join(
        f"meeting{recording} 1 speaker{speaker} {speaker} {speaker + 1} some words of {speaker}\n"
        for recording in range(recordings)
        for speaker in range(speakers)
    )
    files = {side: (f"{side}.stm", lines) for side in ("reference", "hypothesis")}
    fields = {"options": json.dumps({"extra_metrics": ["cpwer"]}), "visibility": "organization"}
    return {"files": files, "data": fields}


def zips(count):
    """The two sides of a job, each in a zip."""
    packed = {}
    for side, (name, text) in as_files(utterances(count)[0]).items():
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, text)
        packed[side] = (f"{side}.zip", file.getvalue())
    return packed


def connect(deployment):
    return socket.create_connection(("127.0.0.1", httpx2.URL(deployment.url).port), DEADLINE)


def begin_request(deployment, method, path, key=None, length=None):
    """Return a connection on which a request's headers, and nothing else, have been sent."""
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
    lines += [f"Authorization: Bearer {key}"] if key else []
    lines += [f"Content-Length: {length}"] if length else []
    connection = connect(deployment)
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def reply_on(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return reply

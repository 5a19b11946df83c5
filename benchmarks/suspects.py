"""Finding suspects beside scoring the systems, over HTTP: python -m benchmarks.suspects"""

import io
import tempfile
import time
import zipfile
from pathlib import Path

from tests.harness.deployments import deployed
from tests.prerequisites import DATA

SYSTEMS = {"short": ("rnnt", "rnnt_nnlm", "wfst100", "dbrnnt100"), "long": ("amazon", "google", "microsoft")}
ROUNDS = 3


def upload(data, corpus, name):
    if corpus == "short":
        return f"{name}.txt", (data / corpus / f"{name}.txt").read_bytes()
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for file in (data / corpus / name).iterdir():
            archive.write(file, file.name)
    return f"{name}.zip", content.getvalue()


def timed(call):
    started = time.perf_counter()
    reply = call().raise_for_status()
    return time.perf_counter() - started, reply.json()


def measure(api, data, corpus):
    dataset = api.post(
        "/v1/datasets", data={"name": corpus}, files={"reference": upload(data, corpus, "ref")}
    ).json()

    def score(system):
        fields, files = {"dataset": corpus, "system": system}, {"hypothesis": upload(data, corpus, system)}
        return timed(lambda: api.post("/v1/jobs?wait=60", data=fields, files=files))[0]

    scoring = min(sum(map(score, SYSTEMS[corpus])) for _ in range(ROUNDS))
    finding = [timed(lambda: api.get(f"/v1/datasets/{dataset['id']}/suspects")) for _ in range(ROUNDS)]
    seconds, page = min(seconds for seconds, _ in finding), finding[0][1]
    print(f"{corpus}: scoring {scoring:.3f} s, a page of the {page['total']:,} suspects {seconds:.3f} s")


def main():
    with tempfile.TemporaryDirectory() as folder, deployed(Path(folder)) as server:
        for corpus in SYSTEMS:
            measure(server.client(), DATA, corpus)


if __name__ == "__main__":
    main()

"""Real corpora over HTTP, in both set-ups."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.harness.deployments import ended, submit
from tests.harness.processes import wait_until
from tests.harness.workloads import as_files, utterances
from tests.prerequisites import program


def test_librispeech_uploaded_with_curl(deployment, data):
    key = deployment.create_key("librispeech")
    command = [program("curl"), "-sS", "--noproxy", "*", f"{deployment.url}/v1/jobs?wait=60"]
    fields = ["reference=@ref.txt", "hypothesis=@rnnt.txt", 'options={"normalizer": "none"}']
    command += ["-H", f"Authorization: Bearer {key}", *(word for field in fields for word in ("-F", field))]
    job = json.loads(subprocess.check_output(command, cwd=data / "short"))
    result = ended(deployment.client(key), job["id"])["result"]
    counts = [result["metrics"][name] for name in ("hits", "substitutions", "deletions", "insertions")]
    assert counts == [50_850, 1_501, 225, 195]
    assert result["verified"]


def test_jobs_of_several_parts_are_scored_and_compared(deployment):
    client = deployment.client()
    records, errors = utterances(40_000)
    perfect = [record | {"hypothesis": record["reference"]} for record in records]
    ids = [client.post("/v1/jobs", files=as_files(given)).json()["id"] for given in (records, perfect)]
    assert [ended(client, job_id)["result"]["metrics"]["errors"] for job_id in ids] == [errors, 0]
    comparison = client.post("/v1/comparisons", json={"baseline": ids[0], "candidate": ids[1]}).json()
    assert ended(client, comparison["id"], "comparisons")["result"]["verdict"] == "better"


def test_sixty_four_clients_each_get_their_own_result(deployment):
    client = deployment.client()

    def errors(words):
        job = submit(client, wait=60, reference="word " * words, hypothesis="")
        assert client.get("/healthz").status_code == 200
        return ended(client, job["id"])["result"]["metrics"]["errors"]

    with ThreadPoolExecutor(64) as pool:
        assert list(pool.map(errors, range(1, 129))) == list(range(1, 129))


def test_logs_are_json_and_name_the_job_but_no_key_or_transcript(deployment):
    client = deployment.client()
    job = submit(client, wait=60, reference="confidential merger", hypothesis="confidential murder")
    client.post("/v1/jobs", json={"reference": "confidential", "hypothesis": ["confidential"]})

    def events():
        output = "".join(process.output() for process in (deployment.api, *deployment.workers))
        assert "confidential" not in output and deployment.admin_key not in output
        lines = [json.loads(line) for line in output.splitlines(True) if line[0] == "{" and line[-1] == "\n"]
        return [line for line in lines if line.get("job_id") == job["id"]]

    wait_until(lambda: any(line["event"] == "part_ended" for line in events()), "the worker logs the job")
    wait_until(lambda: any("request_id" in line for line in events()), "the API logs the job")

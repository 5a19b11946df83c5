"""The four ways to use werdict. Each method prepares what it can, and returns the work to be timed."""

import json
import subprocess
import sys
import tempfile
from collections import deque
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import httpx2

import werdict
from tests.harness.deployments import ended
from tests.harness.processes import DEADLINE
from tests.web.browsers import csrf_token


def _form_files(files):
    return [(role, (name, data)) for role, named in files.items() for name, data in named.items()]


def _checked(reply):
    assert reply.status_code in (200, 201, 202, 303), f"{reply.url}: {reply.text[:2000]}"
    return reply


def _download(client, path):
    with client.stream("GET", path) as reply:
        assert reply.status_code == 200, f"{path}: {reply.read()[:2000]}"
        deque(reply.iter_raw(), 0)


def _saved(files, parent):
    """Write the files, and return their folder, the paths of the sides, and those of the other roles."""
    folder, places = Path(tempfile.mkdtemp(dir=parent)), {}
    for role, named in files.items():
        (folder / role).mkdir()
        for name, data in named.items():
            (folder / role / name).write_bytes(data)
        places[role] = folder / role if len(named) > 1 else folder / role / name
    sides = [places.pop(role) for role in ("pairs", "reference", "hypothesis") if role in places]
    return folder, sides, places


class Library:
    def __init__(self, deployment):
        self._folder = deployment.folder

    def _call(self, submission):
        _, sides, described = _saved(submission.files, self._folder)
        return partial(werdict.score_files, *sides, **described, **submission.settings, **submission.options)

    def result(self, submission):
        return self._call(submission)()

    def scoring(self, submission):
        call = self._call(submission)
        return lambda: call().to_dict()


class Command:
    """Each run is a whole process, with its start-up."""

    def __init__(self, deployment):
        self._folder = deployment.folder
        self._env = deployment.env | {"WERDICT_URL": deployment.url, "WERDICT_API_KEY": deployment.admin_key}

    def running(self, *words):
        command = [sys.executable, "-m", "werdict_cli", *map(str, words)]

        def run():
            done = subprocess.run(command, env=self._env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            assert done.returncode == 0, done.stderr

        return run

    def scoring(self, submission):
        folder, words, described = _saved(submission.files, self._folder)
        for name, value in (submission.options | submission.settings | described).items():
            words.append("--" + name.replace("_", "-"))
            if name == "extra_metrics":
                words.append(",".join(value))
            elif name == "glm" or isinstance(value, list | dict):
                (folder / name).write_text(value if name == "glm" else json.dumps(value))
                words.append(folder / name)
            elif value is not True:
                words.append(value)
        return self.running("score", *words)


class Http:
    def __init__(self, deployment):
        self.client = deployment.client()

    def finish(self, request, kind="jobs"):
        """The id of the job or comparison that the request starts, once it has succeeded."""
        work = _checked(self.client.send(request)).json()
        work = work if work["result"] else ended(self.client, work["id"], kind)
        assert work["status"] == "succeeded", work
        return work["id"]

    def scoring(self, submission, **fields):
        if submission.records:
            body = {"json": {"utterances": submission.records, "options": submission.options}}
        else:
            fields["options"] = json.dumps(submission.options)
            body = {"files": _form_files(submission.files), "data": fields | submission.settings}
        request = self.client.build_request("POST", "/v1/jobs?wait=60", **body)
        request.read()
        return partial(self.finish, request)

    def rescoring(self, job, **body):
        request = self.client.build_request("POST", f"/v1/jobs/{job}/rescore?wait=60", json=body)
        return partial(self.finish, request)

    def comparing(self, baseline, candidate):
        pair = {"baseline": baseline, "candidate": candidate}
        request = self.client.build_request("POST", "/v1/comparisons?wait=60", json=pair)
        return partial(self.finish, request, "comparisons")

    def storing(self, name, submission):
        files = _form_files(submission.files)
        return lambda: _checked(self.client.post("/v1/datasets", files=files, data={"name": name})).json()

    def getting(self, path):
        return partial(_download, self.client, path)

    def posting(self, path, **body):
        return lambda: _checked(self.client.post(path, json=body))


class Pages:
    """The server's share of a page. `benchmarks.pages` adds the browser's."""

    def __init__(self, deployment, http):
        self._http = http
        self._client = httpx2.Client(base_url=deployment.url, timeout=DEADLINE, trust_env=False)
        form = {"key": deployment.admin_key, "csrf_token": csrf_token(self._client.get("/sign-in"))}
        _checked(self._client.post("/sign-in", data=form))
        self._token = csrf_token(self._client.get("/team"))

    def scoring(self, submission):
        """From sending the form to the whole overview of the job."""
        options, files = dict(submission.options), dict(submission.files)
        if "glm" in options:
            files["glm"] = {"rules.glm": options.pop("glm").encode()}
        fields = {name: _control(name, value) for name, value in options.items()} | submission.settings
        request = self._client.build_request(
            "POST", "/", files=_form_files(files), data=fields | {"csrf_token": self._token}
        )
        request.read()

        def run():
            overview = _checked(self._client.send(request)).headers["Location"]
            job = ended(self._http.client, overview.removeprefix("/jobs/"))
            assert job["status"] == "succeeded", job
            _download(self._client, overview)

        return run

    def getting(self, path):
        return partial(_download, self._client, path)

    def posting(self, path, **fields):
        return lambda: _checked(self._client.post(path, data=fields | {"csrf_token": self._token}))


def _control(name, value):
    if isinstance(value, dict):
        phrases = {key: each if isinstance(each, str) else ", ".join(each) for key, each in value.items()}
        return "\n".join(f"{key} = {each}" for key, each in phrases.items())
    if isinstance(value, list) and name != "extra_metrics":
        return "\n".join(value)
    return "on" if value is True else value


def with_query(path, query):
    return f"{path}?{urlencode(query)}" if query else path

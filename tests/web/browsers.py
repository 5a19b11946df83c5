"""Two ways to use the pages: Chromium, and plain HTTP with cookies."""

import re
from contextlib import contextmanager
from html import unescape

from playwright.sync_api import expect, sync_playwright

from tests.harness.deployments import submit
from tests.harness.processes import DEADLINE
from tests.prerequisites import program

expect.set_options(timeout=DEADLINE * 1000)


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


class Member:
    """Someone with a tab on the pages, and a client of the API."""

    def __init__(self, page, url, team=None, api=None):
        self.page, self.url, self.team, self.api = page, url, team, api

    def sign_in(self, key):
        self.open("/sign-in")
        self.page.get_by_label("API key").fill(key)
        self.press("Sign in")
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()
        return self

    def open(self, path):
        return self.page.goto(self.url + path)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def score(self, **body):
        job = submit(self.api, 60, **body)
        assert job["status"] == "succeeded", job
        return job["id"]

    def compare(self, baseline, candidate):
        reply = self.api.post("/v1/comparisons?wait=60", json={"baseline": baseline, "candidate": candidate})
        assert reply.json()["status"] == "succeeded", reply.text
        return reply.json()["id"]


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


class Visitor:
    """A browser without scripts."""

    def __init__(self, service, key=None):
        self.client = service.app.test_client()
        self.token = csrf_token(self.get("/sign-in"))
        if key:
            assert self.post("/sign-in", key=key).status_code == 303
            self.token = csrf_token(self.get("/team"))

    def get(self, path, **query):
        return self.client.get(path, query_string=query or None, headers={"Accept": "text/html"})

    def post(self, path, **form):
        return self.client.post(path, data={"csrf_token": self.token} | form)

    def score(self, **form):
        """The id of the job that the form makes."""
        reply = self.post("/", **form)
        assert reply.status_code == 303, refusals(reply)
        return reply.location.removeprefix("/jobs/")


def refusals(reply):
    """Each refusal on a page, by the control that it stands beside."""
    found = re.findall(r'id="refusal-(\w+)"[^>]*>(.*?)</p>', reply.text, re.DOTALL)
    return {name: " ".join(unescape(re.sub(r"<[^>]+>", "", text)).split()) for name, text in found}


def csrf_token(reply):
    return re.search(r'name="csrf_token" value="([^"]+)"', reply.text)[1]

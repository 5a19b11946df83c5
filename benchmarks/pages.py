"""Page loads in Chromium, for a job of 100,000 utterances beside one of 100: python -m benchmarks.pages"""

import argparse
import statistics
from collections import defaultdict

from tests.harness.deployments import ended, submit
from tests.harness.measuring import SETUPS, fresh
from tests.harness.workloads import utterances
from tests.web.browsers import Member, chromium

SIZES = (100, 100_000)
PAGES = {
    "overview": "/jobs/{job}",
    "utterances": "/jobs/{job}/utterances",
    "worst first": "/jobs/{job}/utterances?sort=errors",
    "by word": "/jobs/{job}/utterances?word={word}",
    "one utterance": "/jobs/{job}/utterance?id={last}",
    "errors": "/jobs/{job}/errors",
    "slices": "/jobs/{job}/slices",
    "details": "/jobs/{job}/details",
    "comparison": "/comparisons/{comparison}",
}
# The server's share, and the whole: until the load event, or until the last alignment has been fetched.
TIMES = """() => {
  const [page] = performance.getEntriesByType("navigation");
  const fetched = performance.getEntriesByType("resource").map((entry) => entry.responseEnd);
  return [page.responseEnd - page.requestStart, Math.max(page.loadEventEnd, ...fetched)];
}"""


class Workload:
    def __init__(self, member, size):
        self.member = member
        records = [record | {"speaker": f"s{row % 40}"} for row, record in enumerate(utterances(size)[0])]
        self.names = {"last": records[-1]["id"], "word": records[0]["reference"].split()[0]}
        self.job = self._scored(records)
        self.rival = self._scored(
            [
                record | {"hypothesis": record["reference"]} if row % 2 else record
                for row, record in enumerate(records)
            ]
        )

    def _scored(self, records):
        return ended(self.member.api, submit(self.member.api, utterances=records)["id"])["id"]

    def _copy(self, job):
        return ended(self.member.api, self.member.api.post(f"/v1/jobs/{job}/rescore").json()["id"])["id"]

    def unseen(self, page):
        """The page's address for a new job, of which the server can remember nothing."""
        job = self._copy(self.job)
        comparison = self.member.compare(job, self._copy(self.rival)) if page == "comparison" else None
        return PAGES[page].format(job=job, comparison=comparison, **self.names)


def load(member, path):
    assert member.open(path).status == 200, path
    member.page.wait_for_load_state("networkidle")
    return member.page.evaluate(TIMES)


def measure(member, workloads, page, rounds):
    times = defaultdict(list)
    for _ in range(rounds):
        for size, workload in workloads.items():
            path = workload.unseen(page)
            for visit in ("first visit", "later visit"):
                server, whole = load(member, path)
                times[visit, size].append(whole)
                times[f"{visit}, server", size].append(server)
    for column in dict.fromkeys(column for column, _ in times):
        small, large = (statistics.median(times[column, size]) for size in SIZES)
        print(f"{page:14} {column:20} {small:6.0f} ms {large:6.0f} ms {large / small:5.1f}x", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", choices=SETUPS, default="embedded")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with fresh(arguments.setup) as deployment, chromium() as browser:
        member = Member(browser.new_page(), deployment.url, api=deployment.client()).sign_in(
            deployment.admin_key
        )
        workloads = {size: Workload(member, size) for size in SIZES}
        print(f"{'':35} {SIZES[0]:9,} {SIZES[1]:9,} ratio")
        for page in PAGES:
            # Compiles the page's templates, which is no cost of either job.
            load(member, workloads[SIZES[0]].unseen(page))
            measure(member, workloads, page, arguments.rounds)


if __name__ == "__main__":
    main()

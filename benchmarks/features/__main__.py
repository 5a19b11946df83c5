"""Times every feature through the library, the command, HTTP and the pages, beside plain scoring."""

import argparse

from benchmarks import corpora
from benchmarks.features.datasets import datasets, suites
from benchmarks.features.interfaces import Command, Http, Library, Pages
from benchmarks.features.scoring import (
    conversations,
    languages,
    metrics,
    normalizers,
    readers,
    recording,
    written,
)
from benchmarks.features.table import INTERFACES, Table
from benchmarks.features.targets import targets
from benchmarks.features.views import analysis, comparisons, exports
from tests.harness.measuring import SETUPS, fresh

SECTIONS = (
    *(targets, readers, normalizers, languages, metrics, written, conversations, recording),
    *(analysis, exports, comparisons, datasets, suites),
)


class Bench:
    def __init__(self, deployment, table, size):
        self.table = table
        self.sizes = {f"{count:,} utterances": count for count in (100, size, 10 * size)}
        self.library, self.command, self.http = Library(deployment), Command(deployment), Http(deployment)
        self.pages = Pages(deployment, self.http)


def main():
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(sections)}")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--rows", nargs="+", metavar="TEXT", help="only the rows with this in their names")
    parser.add_argument("--size", type=int, default=2000, help="the large input, also taken ten times over")
    parser.add_argument("--setup", choices=SETUPS, default="embedded")
    parser.add_argument("--cpu", action="store_true", help="all processes' CPU time, for a busy machine")
    given = parser.parse_args()
    if unknown := set(given.sections) - sections.keys():
        parser.error(f"no section is called {', '.join(unknown)}")
    print(f"Milliseconds {'of CPU time' if given.cpu else 'on the clock'}, on {corpora.SOURCE}")
    with fresh(given.setup, max_requests_per_minute=10**6) as deployment:
        bench = Bench(deployment, Table(deployment, given.through, given.cpu, given.rows), given.size)
        for name, section in sections.items():
            if name in given.sections or not given.sections:
                section(bench)


if __name__ == "__main__":
    main()

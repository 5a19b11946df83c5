"""The sections that look into scored jobs: analysis, exports and comparisons."""

import pickle
from collections import deque
from functools import cache, cached_property, partial
from itertools import count
from typing import get_args

from benchmarks.features.inputs import VENDORS, Submission, calls, submission, turns, with_metadata
from benchmarks.features.interfaces import with_query
from benchmarks.features.scoring import every_way
from werdict.analysis.query import UtteranceQuery
from werdict.exports import ExportFormat, export
from werdict.statistics import compare
from werdict.statistics.gate import gate
from werdict_service.web.reports import local_report

SYSTEMS = 6
_PAGE = 100
_dataset_numbers = count()
QUERIES = {
    "first page": {},
    "sort by errors": {"sort": "errors"},
    "sort by rate": {"sort": "error_rate"},
    "filter by word": {"word": "margin", "error": "any"},
    "filter by slice": {"by": "speaker", "value": "voice0x0"},
    "filter by kind": {"word_kind": "name"},
    "filter by flag": {"flag": "any"},
    "filter by id": {"id_contains": "99"},
}
SLICE_KEYS = ("speaker", "length", "label_0", "label_1")


class Scored:
    """One input, as several vendors heard it, and its jobs on the server."""

    def __init__(self, bench, records_of, format="jsonl"):
        self._bench, self.records = bench, cache(records_of)
        self._copy, self._seen = None, set()
        self.submission = cache(lambda vendor=VENDORS[0]: submission(self.records(vendor), format))

    def result(self, vendor=VENDORS[0]):
        return self._bench.library.result(self.submission(vendor))

    @cached_property
    def job(self):
        return self._bench.http.scoring(self.submission())()

    @cached_property
    def rival(self):
        return self._bench.http.scoring(self.submission(VENDORS[1]))()

    def unseen(self, path):
        """A job whose page at this path the server cannot remember, since pages are timed on first visits."""
        # The overview and the page of errors share what they remember.
        path = path or "/errors"
        if not self._copy or path in self._seen:
            self._copy, self._seen = self._bench.http.rescoring(self.job)(), set()
        self._seen.add(path)
        return self._copy

    def storing(self):
        references = submission(self.records(VENDORS[0])).files["reference"]
        return self._bench.http.storing(f"set{next(_dataset_numbers)}", Submission({"reference": references}))

    def scoring_on(self, dataset, system):
        heard = submission(self.records(VENDORS[system % len(VENDORS)])).files["hypothesis"]
        return self._bench.http.scoring(
            Submission({"hypothesis": heard}), dataset=dataset, system=str(system)
        )

    def new_dataset(self):
        stored = self.storing()()
        name = f"{stored['team']}/{stored['name']}"
        for system in range(SYSTEMS):
            self.scoring_on(name, system)()
        return name

    @cached_property
    def dataset(self):
        return self.new_dataset()


@cache
def scored_inputs(bench):
    def labelled(records):
        return Scored(bench, lambda vendor: with_metadata(records(vendor), 2))

    inputs = {label: labelled(partial(turns, size)) for label, size in bench.sizes.items()}
    return inputs | {"11 hour-long calls": labelled(calls)}


@cache
def _plain(bench):
    return lambda scored: every_way(bench, scored.submission())


def begin(bench, title):
    bench.table.begin(title, scored_inputs(bench), _plain(bench))


def _view(bench, look=None, words=None, route=None, page=None):
    """`look` takes a new result, `words` follow a job's id in a command, and the paths follow its address."""

    def ways(scored):
        offered = {
            "library": look and (lambda: partial(look, scored.result())),
            "command": words and (lambda: bench.command.running(words[0], scored.job, *words[1:])),
            "http": route is not None and (lambda: bench.http.getting(f"/v1/jobs/{scored.job}{route}")),
            "pages": page is not None and (lambda: bench.pages.getting(f"/jobs/{scored.unseen(page)}{page}")),
        }
        return {name: prepare for name, prepare in offered.items() if prepare}

    return ways


def _listing(bench, query):
    def look(result):
        return [result.utterances[row].to_dict() for row in result.select(UtteranceQuery(**query))[:_PAGE]]

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in query.items()]
    path = with_query("/utterances", query)
    return _view(bench, look, ["utterances", *flags], path, path)


def _slicing(bench, key):
    path = f"/slices?by={key}"
    return _view(bench, lambda result: result.slices(key, limit=_PAGE), ["show", "--by", key], path, path)


def _last_utterance(bench):
    def ways(scored):
        last = scored.records(VENDORS[0])[-1]["id"]
        view = _view(
            bench,
            lambda result: result.utterances[-1].to_dict(),
            ["utterances", "--id", last],
            f"/utterances/{last}",
            f"/utterance?id={last}",
        )
        return view(scored)

    return ways


def job_views(bench):
    return {
        "overview": _view(bench, lambda result: result.to_dict(), ["show"], "", ""),
        "errors": _view(bench, lambda result: result.error_analysis(), ["show", "-e"], "/errors", "/errors"),
        **{name: _listing(bench, query) for name, query in QUERIES.items()},
        "one utterance": _last_utterance(bench),
        **{f"slices by {key}": _slicing(bench, key) for key in SLICE_KEYS},
        "details": _view(bench, page="/details"),
    }


def analysis(bench):
    begin(bench, "Analysis")
    for name, ways in job_views(bench).items():
        bench.table.row(name, ways)


def exports(bench):
    begin(bench, "Exports")
    for format in get_args(ExportFormat):

        def look(result, format=format):
            deque(export(result, format).chunks, 0)

        path = f"/export?format={format}"
        bench.table.row(format, _view(bench, look, ["export", "--format", format], path, path))
    path = "/export?format=html"
    report = _view(
        bench,
        lambda result: local_report(["a"], [result], "error_rate"),
        ["export", "--format", "html"],
        path,
        path,
    )
    bench.table.row("html", report)
    bench.table.row("to_frame", _view(bench, lambda result: result.to_frame()))
    bench.table.row("to_frame by speaker", _view(bench, lambda result: result.to_frame(by="speaker")))
    bench.table.row("pickle", _view(bench, lambda result: pickle.loads(pickle.dumps(result))))


def comparisons(bench):
    def comparing(scored):
        return {
            "library": lambda: partial(compare, scored.result(), scored.result(VENDORS[1])),
            "command": lambda: bench.command.running("compare", scored.unseen("compare"), scored.rival),
            "http": lambda: bench.http.comparing(scored.unseen("compare"), scored.rival),
        }

    def finished(route, page):
        def ways(scored):
            def getting(way, path):
                return way.getting(
                    path.format(bench.http.comparing(scored.unseen("compare"), scored.rival)())
                )

            offered = {"pages": partial(getting, bench.pages, f"/comparisons/{{}}{page}")}
            return offered | {"http": partial(getting, bench.http, f"/v1/comparisons/{{}}{route}")}

        return ways

    def gating(by, scored):
        rule, path = {"by": by, "max_regression": "100%"}, f"/jobs/{scored.job}/gate"
        words = ["gate", scored.job, "--baseline", scored.rival, "--by", by, "--max-regression", "100%"]
        return {
            "library": lambda: partial(gate, scored.result(), scored.result(VENDORS[1]), **rule),
            "command": lambda: bench.command.running(*words),
            "http": lambda: bench.http.posting(f"/v1{path}?wait=60", baseline=scored.rival, **rule),
            "pages": lambda: bench.pages.posting(path, baseline=scored.rival, **rule),
        }

    begin(bench, "Comparisons")
    bench.table.row("compare", comparing)
    bench.table.row("a finished comparison", finished("", ""))
    bench.table.row("every change", finished("/utterances", "/changes"))
    bench.table.row("a comparison's html", finished(*["/export?format=html"] * 2))
    for key in ("speaker", "label_0"):
        bench.table.row(f"gate by {key}", partial(gating, key))
    bench.table.row("rescore", lambda scored: {"http": lambda: bench.http.rescoring(scored.job)})

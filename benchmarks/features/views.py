"""The sections that look into scored jobs: analysis, exports, comparisons and leaderboards."""

from collections import deque
from functools import cache, cached_property, partial
from itertools import count, cycle, islice
from typing import get_args

from benchmarks.features.inputs import VENDORS, Submission, calls, submission, turns, with_metadata
from benchmarks.features.interfaces import with_query
from benchmarks.features.scoring import every_way
from werdict.analysis.query import UtteranceQuery
from werdict.exports import ExportFormat, export
from werdict.statistics import compare
from werdict.statistics.ranking import rank

LARGE = 100_000
_SYSTEMS = 6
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

    @cached_property
    def dataset(self):
        stored = self.storing()()
        name = f"{stored['team']}/{stored['name']}"
        for system in range(_SYSTEMS):
            self.scoring_on(name, system)()
        return name


@cache
def scored_inputs(bench):
    return {
        "100 utterances": Scored(bench, lambda vendor: with_metadata(turns(100, vendor), 2)),
        f"{LARGE:,} utterances": Scored(bench, lambda vendor: with_metadata(turns(LARGE, vendor), 2)),
        "11 hour-long calls": Scored(bench, lambda vendor: with_metadata(calls(vendor), 2)),
    }


@cache
def _plain(bench):
    return lambda scored: every_way(bench, scored.submission())


def _begin(bench, title):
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
    _begin(bench, "Analysis")
    for name, ways in job_views(bench).items():
        bench.table.row(name, ways)


def exports(bench):
    _begin(bench, "Exports")
    for format in get_args(ExportFormat):

        def look(result, format=format):
            deque(export(result, format).chunks, 0)

        path = f"/export?format={format}"
        bench.table.row(format, _view(bench, look, ["export", "--format", format], path, path))


def comparisons(bench):
    def comparing(scored):
        return {
            "library": lambda: partial(compare, scored.result(), scored.result(VENDORS[1])),
            "command": lambda: bench.command.running("compare", scored.unseen("compare"), scored.rival),
            "http": lambda: bench.http.comparing(scored.unseen("compare"), scored.rival),
        }

    def comparison_page(scored):
        def prepare():
            comparison = bench.http.comparing(scored.unseen("compare"), scored.rival)()
            return bench.pages.getting(f"/comparisons/{comparison}")

        return {"pages": prepare}

    _begin(bench, "Comparisons")
    bench.table.row("compare", comparing)
    bench.table.row("a finished comparison", comparison_page)
    bench.table.row("gate", _view(bench, words=["gate", "--max-error-rate", "90%"]))
    bench.table.row("rescore", lambda scored: {"http": lambda: bench.http.rescoring(scored.job)})


def datasets(bench):
    def ranking(scored):
        return partial(rank, [scored.result(vendor) for vendor in islice(cycle(VENDORS), _SYSTEMS)])

    def board(scored, name):
        return {
            "command": lambda: bench.command.running(name, scored.dataset),
            "http": lambda: bench.http.getting(f"/v1/datasets/{scored.dataset}/{name}"),
        }

    def leaderboard(scored):
        return board(scored, "leaderboard") | {
            "library": partial(ranking, scored),
            "pages": lambda: bench.pages.getting(f"/datasets/{scored.dataset}"),
        }

    _begin(bench, "Datasets")
    bench.table.row("store references", lambda scored: {"http": scored.storing})
    bench.table.row("score on them", lambda scored: {"http": lambda: scored.scoring_on(scored.dataset, 0)})
    bench.table.row(f"leaderboard of {_SYSTEMS}", leaderboard)
    bench.table.row("trend", partial(board, name="trend"))
    for name, path in {"form": "/", "history": "/history", "datasets": "/datasets", "team": "/team"}.items():
        bench.table.row(f"page: {name}", lambda _, path=path: {"pages": partial(bench.pages.getting, path)})

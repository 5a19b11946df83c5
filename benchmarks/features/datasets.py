"""The sections on stored references: leaderboards, suspects, corrections and suites."""

from functools import cache, partial
from itertools import count, cycle, islice

from benchmarks.features.inputs import VENDORS
from benchmarks.features.views import SYSTEMS, begin
from werdict.statistics.ranking import rank

_numbers = count()


def _reading(bench, words, route, page=None):
    """Return the ways to read a dataset's view. The paths follow its address."""

    def ways(name):
        offered = {
            "command": lambda: bench.command.running(*words, name),
            "http": lambda: bench.http.getting(f"/v1/datasets/{name}{route}"),
        }
        return (
            offered
            if page is None
            else offered | {"pages": lambda: bench.pages.getting(f"/datasets/{name}{page}")}
        )

    return ways


def datasets(bench):
    def leaderboard(scored):
        def ranking():
            return partial(rank, [scored.result(vendor) for vendor in islice(cycle(VENDORS), SYSTEMS)])

        return _reading(bench, ["leaderboard"], "/leaderboard", "")(scored.dataset) | {"library": ranking}

    def deciding(scored):
        path, first = f"/datasets/{scored.dataset}", scored.records(VENDORS[0])[0]["id"]
        return {
            "http": lambda: bench.http.posting(f"/v1{path}/reviews", id=first, place=str(next(_numbers))),
            "pages": lambda: bench.pages.posting(
                f"{path}/review", id=first, place=next(_numbers), dismiss="true"
            ),
        }

    def correcting(scored):
        ending = f" and {next(_numbers)}"
        mended = [
            {"id": one["id"], "reference": one["reference"] + ending}
            for one in scored.records(VENDORS[0])[::100]
        ]
        return bench.http.posting(f"/v1/datasets/{scored.dataset}/corrections", utterances=mended)

    def once_corrected(view):
        def prepare(scored, way):
            correcting(scored)()
            return way()

        return lambda scored: {
            name: partial(prepare, scored, way) for name, way in view(scored.dataset).items()
        }

    suspects = _reading(bench, ["datasets", "suspects"], "/suspects", "/review")
    begin(bench, "Datasets")
    row = bench.table.row
    row("store references", lambda scored: {"http": scored.storing})
    row("score on them", lambda scored: {"http": lambda: scored.scoring_on(scored.dataset, 0)})
    row(f"leaderboard of {SYSTEMS}", leaderboard)
    row("trend", lambda scored: _reading(bench, ["trend"], "/trend")(scored.dataset))
    report = _reading(
        bench, ["leaderboard", "--export=html"], "/leaderboard/export?format=html", "/export?format=html"
    )
    row("a leaderboard's html", lambda scored: report(scored.dataset))
    row(f"suspects of {SYSTEMS}", lambda scored: suspects(scored.dataset))
    row("decide on a suspect", deciding)
    row("correct 1%", lambda scored: {"http": partial(correcting, scored)})
    row("changes", once_corrected(_reading(bench, ["datasets", "changes"], "/changes", "/changes")))
    row(f"{SYSTEMS} derived jobs", once_corrected(_reading(bench, ["leaderboard"], "/leaderboard?wait=60")))
    for name, path in {"form": "/", "history": "/history", "datasets": "/datasets", "team": "/team"}.items():
        row(f"page: {name}", lambda _, path=path: {"pages": partial(bench.pages.getting, path)})


def suites(bench):
    @cache
    def suite(scored):
        names = [scored.new_dataset() for _ in range(2)]
        return bench.http.posting("/v1/suites", name=f"suite{next(_numbers)}", datasets=names)().json()["id"]

    def ranking(scored):
        name = suite(scored)
        return {
            "command": lambda: bench.command.running("suites", "leaderboard", name),
            "http": lambda: bench.http.getting(f"/v1/suites/{name}/leaderboard"),
            "pages": lambda: bench.pages.getting(f"/suites/{name}"),
        }

    def gating(scored):
        # Both systems have one vendor's output, so the gate passes.
        name, sides = suite(scored), {"candidate": "0", "baseline": str(len(VENDORS))}
        body = {side: {"system": system} for side, system in sides.items()}
        words = ["suites", "gate", name, "--system", sides["candidate"], "--baseline", sides["baseline"]]
        return {
            "command": lambda: bench.command.running(*words, "--by", "length"),
            "http": lambda: bench.http.posting(f"/v1/suites/{name}/gate?wait=60", **body, by="length"),
            "pages": lambda: bench.pages.posting(f"/suites/{name}/gate", **sides, by="length"),
        }

    begin(bench, "A suite of two")
    bench.table.row("suite's leaderboard", ranking)
    bench.table.row("suite's gate by length", gating)

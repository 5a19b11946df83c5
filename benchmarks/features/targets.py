"""The three targets for analysis and comparisons, on a job of 100,000 utterances."""

import statistics
from functools import partial

from benchmarks.features.inputs import turns, with_metadata
from benchmarks.features.views import Scored, job_views
from benchmarks.timing import cpu_time
from werdict.scoring.pipeline import score_part
from werdict_store.blocks.container import pack

LARGE = 100_000
# These need labels, which the plainest job lacks.
_BY_LABEL = ("filter by slice", "slices by speaker", "slices by label")


def _report(what, share, most):
    print(f"  {what:58}{share:6.2f}  {'within' if share <= most else 'OVER'} {most}", flush=True)


def _analysis_time(result):
    """What a worker spends on it: each part has a lexicon of its own, and its analysis is stored."""
    parts = [score_part(part.corpus, result.options) for part in result.parts]
    for part in parts:
        _ = part.totals
    return cpu_time(lambda: [pack({"tally": part.analysis}) for part in parts])


def _measure(bench, kind, scored, views):
    table, scoring = bench.table, bench.http.scoring(scored.submission())
    comparing = bench.http.comparing(scored.job, scored.rival)
    job = statistics.median(table.once(scoring) for _ in range(3))
    print(f"\nTargets, for {LARGE:,} utterances {kind}: the job takes {job:.2f} s over HTTP")
    _report("a comparison, over scoring both", table.once(comparing) / job / 2, 1)

    analysis = min(_analysis_time(scored.result()) for _ in range(2))
    whole = min(table.once(scoring, on_cpu=True) for _ in range(2))
    _report("the analysis, over the rest of the job, in CPU time", analysis / (whole - analysis), 0.3)

    offered = {
        f"{name}, {interface}": prepare
        for name, ways in views.items()
        for interface, prepare in ways(scored).items()
        if interface in ("http", "pages")
    }
    rounds = [{name: table.once(prepare()) for name, prepare in offered.items()} for _ in range(2)]
    shares = {name: min(times[name] for times in rounds) / job for name in offered}
    slowest = sorted(shares, key=shares.get, reverse=True)
    for name in slowest[: max(3, sum(share > 0.2 for share in shares.values()))]:
        _report(f"{name}, over the job", shares[name], 0.2)


def targets(bench):
    """This section runs first, so its first comparison is also a worker's first."""
    if not bench.table.wants("targets"):
        return
    views = job_views(bench)
    unlabelled = {name: ways for name, ways in views.items() if not name.startswith(_BY_LABEL)}
    _measure(bench, "as `id text`", Scored(bench, partial(turns, LARGE), "kaldi"), unlabelled)
    _measure(
        bench,
        "with speakers and metadata",
        Scored(bench, lambda vendor: with_metadata(turns(LARGE, vendor), 2)),
        views,
    )

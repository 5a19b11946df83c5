"""Reports: the pages' parts in one HTML file, which loads nothing and needs no server or account."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any, cast

from jinja2 import BaseLoader, ChoiceLoader, Environment, FunctionLoader
from markupsafe import Markup

from werdict.analysis.query import UtteranceQuery
from werdict.exports.files import Export, text_file
from werdict.exports.records import every_slicing
from werdict.model.formatting import board_warnings
from werdict.model.metric_specs import require_output
from werdict.model.schemas.result import UtteranceDict
from werdict.results.result import Result, metric_estimate
from werdict_service.web import charts
from werdict_service.web.alignment import EXCERPT_COLUMNS, Layout
from werdict_service.web.rendering import STATIC, templates

# A job as the API shows it. One that was scored with no server has only some of the fields.
Shown = Mapping[str, Any]

_STYLES = ("theme", "layout", "components", "tables", "charts", "alignment", "report")
_ENTRIES, _ALIGNMENTS, _SLICE_KEYS, _SLICES = 10, 10, 6, 20
# Enough of two long utterances to hold their first errors.
_COMPARED_STEPS = 400
_NO_SOUND = "{% macro chooser() %}{% endmacro %}{% macro source(item) %}{% endmacro %}"
# Users' text is escaped by now, so these can only be the templates' own links.
_LINK = re.compile(r'<a\b([^>]*?) href="[^"]*"')


def local_job(result: Result, name: str) -> Shown:
    """Return a result that no server holds, in the shape of a job."""
    options = {key: value for key, value in vars(result.options).items() if isinstance(value, str | bool)}
    labels: Shown = {
        "id": "",
        "name": None,
        "system": name,
        "checkpoint": None,
        "dataset": None,
        "metadata": {},
    }
    return {**labels, "options": options, "utterances": result.size, "result": result.to_dict()}


def local_report(
    names: Sequence[str], results: Sequence[Result], metric: str, judgement: Shown | None = None
) -> Export:
    """Return the report of one result, or of a baseline and a candidate, that no server holds."""
    return report_of(list(map(local_job, results, names)), results, metric, judgement)


def report_of(
    jobs: Sequence[Shown], results: Sequence[Result], metric: str, judgement: Shown | None
) -> Export:
    """Return the report of one job, or of a baseline and a candidate."""
    if len(results) == 1:
        return job_report(jobs[0], results[0], metric, judgement)
    from werdict.statistics.comparison import compare

    return comparison_report(compare(*results, metric=metric), jobs, results, judgement)


def local_ranking_report(rows: Sequence[Shown], best: Result, metric: str) -> Export:
    """Return the report of a ranking that no server holds."""
    unknown = dict.fromkeys(("job", "team", "name", "checkpoint", "derived_from", "cost_per_hour"))
    items = [{**unknown, **row} for row in rows]
    board = {"items": items, "metric": metric, "signature": best.signature, "pending": [], "unranked": []}
    return leaderboard_report("Ranking", board, (local_job(best, rows[0]["system"]), best))


def job_report(
    job: Shown, result: Result, metric: str = "error_rate", judgement: Shown | None = None
) -> Export:
    """Return a job's report, with slices by `metric`, and a gate's judgement at the top if one is given."""
    chosen = metric_estimate(result, metric)
    slices = every_slicing(result, metric, _SLICES) if require_output(metric).has_slices else iter(())
    worst = result.select(UtteranceQuery.model_validate({"sort": "errors", "error": "any"}))[:_ALIGNMENTS]
    # In the order of storage, so that each part is loaded once.
    excerpts = {row: _worst_stretch(result, row) for row in sorted(worst.tolist())}
    return _report(
        "job",
        job["id"] or "werdict",
        job=job,
        judgement=judgement,
        chosen=chosen,
        histogram=charts.histogram(result.counts),
        analysis=result.error_analysis(_ENTRIES),
        slices=list(islice((found for found in slices if found["total"] > 1), _SLICE_KEYS)),
        layouts=[Layout([excerpts[row]], job["options"]) for row in worst.tolist()],
    )


def comparison_report(
    comparison: Shown, pair: Sequence[Shown], results: Sequence[Result], judgement: Shown | None = None
) -> Export:
    """Return the report of a comparison's `result`. Each pair holds the baseline's and the candidate's."""

    def aligned(entry: Shown) -> list[Layout]:
        rows = entry["baseline_row"], entry["candidate_row"]
        sides = zip(results, rows, strict=True)
        return Layout.of(
            [one.utterances[row].to_dict(0, _COMPARED_STEPS) for one, row in sides], pair[0]["options"]
        )

    changes = {
        title: [(entry, aligned(entry)) for entry in comparison["utterances"][key][: _ALIGNMENTS // 2]]
        for title, key in (("Most worsened", "most_worsened"), ("Most improved", "most_improved"))
    }
    return _report(
        "comparison", "comparison", result=comparison, pair=pair, changes=changes, judgement=judgement
    )


def leaderboard_report(title: str, board: Shown, best: tuple[Shown, Result] | None = None) -> Export:
    """Return a ranking's report. `best` is the leading job, whose errors are shown."""
    warnings = board_warnings(board["items"])
    errors = best and {"job": best[0], "analysis": best[1].error_analysis(_ENTRIES)}
    return _report("leaderboard", "leaderboard", title=title, board=board, warnings=warnings, errors=errors)


def suite_report(board: Shown) -> Export:
    return _report("suite", "leaderboard", board=board)


def judgement_report(judgement: Shown) -> Export:
    """Return a gate's judgement alone: a suite's, or one on jobs that have no figures to show."""
    return _report("judgement", "gate", judgement=judgement)


def _worst_stretch(result: Result, row: int) -> UtteranceDict:
    """Return a short utterance whole, and of a long one the stretch with the most errors."""
    utterance = result.utterances[row]
    steps = utterance.metrics.hits + utterance.metrics.errors
    cells = utterance.error_strip(-(-steps // EXCERPT_COLUMNS))
    worst = max(cells, key=lambda cell: cell["substitutions"] + cell["deletions"] + cell["insertions"])
    return utterance.to_dict(worst["start"], worst["length"])


def _report(kind: str, name: str, **values: Any) -> Export:
    page = _templates().get_template(f"report/{kind}.html").render(values, made=datetime.now(UTC))
    unlinked = _LINK.sub(r"<span\1", page).replace("</a>", "</span>")
    return text_file("text/html; charset=utf-8", f"{name}.html", [unlinked])


@cache
def _templates() -> Environment:
    styles = Markup("".join((STATIC / "styles" / f"{name}.css").read_text("utf-8") for name in _STYLES))
    pages = templates()
    # A report plays no sound, and must not pass on the addresses of any.
    silent = FunctionLoader(lambda name: _NO_SOUND if name == "parts/sound.html" else None)
    unlinked = pages.overlay(loader=ChoiceLoader([silent, cast(BaseLoader, pages.loader)]))
    unlinked.globals = {
        **unlinked.globals,
        "url_for": lambda *_, **__: "",
        "can_open": lambda _: False,
        "styles": styles,
    }
    return unlinked

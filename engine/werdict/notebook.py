"""A result as HTML, for notebooks. Styles are inline and translucent, to suit any theme."""

from html import escape
from typing import TYPE_CHECKING

from werdict.alignments import Step
from werdict.analysis.query import UtteranceQuery
from werdict.display import printable
from werdict.metrics import Metrics
from werdict.statistics.wording import percent

if TYPE_CHECKING:
    from werdict.result import Result
    from werdict.utterances import Utterance

# A notebook stores its output, so a large result shows only this much.
_MOST_UTTERANCES = 10
_MOST_STEPS = 500
_SHADES = {"substitution": "#e69f0055", "deletion": "#d5303044", "insertion": "#2f8fe055"}


def result_html(result: "Result") -> str:
    total = len(result.utterances)
    rows = list(range(total))
    notes = result.warnings
    if total > _MOST_UTTERANCES:
        rows = result.select(UtteranceQuery.model_validate({"sort": "errors"}))[:_MOST_UTTERANCES].tolist()
        notes = [*notes, f"Showing the {_MOST_UTTERANCES} of {total:,} utterances that have the most errors."]
    blocks = [f"<p>{_figures(result.metrics)}</p>", *(f"<p><i>{_text(note)}</i></p>" for note in notes)]
    if total == 1:
        blocks.append(_alignment(result.utterances[0]))
    else:
        blocks += [utterance_html(result.utterances[row]) for row in rows]
    return _without_mathematics("".join(blocks))


def utterance_html(utterance: "Utterance") -> str:
    heading = f"<p><code>{_text(utterance.id)}</code> {_figures(utterance.metrics)}</p>"
    return _without_mathematics(heading + _alignment(utterance))


def _without_mathematics(html: str) -> str:
    # Jupyter would typeset whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _figures(metrics: Metrics) -> str:
    rate = "undefined" if metrics.error_rate is None else percent(metrics.error_rate)
    kinds = " ".join(
        f'<span style="background:{shade};padding:0 .3em">{op}s {getattr(metrics, f"{op}s"):,}</span>'
        for op, shade in _SHADES.items()
    )
    name = "WER" if metrics.unit == "word" else "CER"
    return f"<b>{name} {rate}</b> {kinds} reference {metrics.unit}s {metrics.reference_length:,}"


def _alignment(utterance: "Utterance") -> str:
    steps = utterance.steps(limit=_MOST_STEPS, raw=False)
    left = utterance.metrics.hits + utterance.metrics.errors - len(steps)
    rest = f"<i>and {left:,} more</i>" if left else ""
    columns = "".join(map(_column, steps))
    return f'<div dir="auto" style="display:flex;flex-wrap:wrap;gap:.5em .1em">{columns}{rest}</div>'


def _column(step: Step) -> str:
    """The reference above the hypothesis."""
    said, heard = (
        "–" if word is None else _text(word).replace(" ", "␣") for word in (step.reference, step.hypothesis)
    )
    shade = _SHADES.get(step.op, "none")
    style = f"background:{shade};padding:0 .2em;text-align:center"
    return f'<span title="{step.op}" style="{style}">{said}<br>{heard}</span>'

"""A result as HTML, for notebooks. Styles are inline and translucent, to suit any theme."""

from html import escape

from werdict.model.alignments import Step
from werdict.model.counts import Metrics
from werdict.model.formatting import percent, printable, rate_name

# A notebook stores its output, so a large result shows only this much.
MOST_UTTERANCES = 10
MOST_STEPS = 500
_SHADES = {"substitution": "#e69f0055", "deletion": "#d5303044", "insertion": "#2f8fe055"}


def result_html(metrics: Metrics, unit: str, notes: list[str], utterances: list[str]) -> str:
    blocks = [f"<p>{_figures(metrics, unit)}</p>", *(f"<p><i>{_text(note)}</i></p>" for note in notes)]
    return _without_mathematics("".join([*blocks, *utterances]))


def utterance_html(name: str, metrics: Metrics, unit: str, alignment: str) -> str:
    return _without_mathematics(f"<p><code>{_text(name)}</code> {_figures(metrics, unit)}</p>{alignment}")


def _without_mathematics(html: str) -> str:
    # Jupyter would typeset whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _text(text: str) -> str:
    return escape(printable(text))


def _figures(metrics: Metrics, unit: str) -> str:
    rate = "undefined" if metrics.error_rate is None else percent(metrics.error_rate)
    kinds = " ".join(
        f'<span style="background:{shade};padding:0 .3em">{op}s {getattr(metrics, f"{op}s"):,}</span>'
        for op, shade in _SHADES.items()
    )
    return f"<b>{rate_name(unit)} {rate}</b> {kinds} reference {unit}s {metrics.reference_length:,}"


def alignment_html(metrics: Metrics, steps: list[Step]) -> str:
    """Draw the first steps of an alignment, and say how many more there are."""
    left = metrics.hits + metrics.errors - len(steps)
    rest = f"<i>and {left:,} more</i>" if left else ""
    columns = "".join(map(_column, steps))
    return f'<div dir="auto" style="display:flex;flex-wrap:wrap;gap:.5em .1em">{columns}{rest}</div>'


def _column(step: Step) -> str:
    """Draw one step, with the reference above the hypothesis."""
    ref, hyp = (
        "–" if word is None else _text(word).replace(" ", "␣") for word in (step.reference, step.hypothesis)
    )
    if step.style:
        written = _text(step.raw_hypothesis or "…")
        hyp = f'<span style="text-decoration:underline dotted" title="{step.style}">{written}</span>'
    shade = _SHADES.get(step.op, "none")
    style = f"background:{shade};padding:0 .2em;text-align:center"
    return f'<span title="{step.op}" style="{style}">{ref}<br>{hyp}</span>'

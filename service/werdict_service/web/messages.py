"""Messages that were written for the API, in the words of the pages."""

import re

from markupsafe import Markup, escape

from werdict.formats import FORMATS, ReadSettings
from werdict.model.options import Options

# The labels of the controls that a message may name.
LABELS = {
    **{
        name: name.replace("_", " ").capitalize().replace("ascii", "ASCII")
        for name in (*ReadSettings.model_fields, *Options.model_fields)
    },
    "reference": "Reference",
    "hypothesis": "Hypothesis",
    "pairs": "Table with both sides",
    "speakers": "Speakers",
    "labels": "Table of labels",
    "entities": "Entities",
    "glm": "GLM rules",
    "word": "Word or phrase",
    "replaced_by": "Written as",
    "value": "Slice",
    "baseline": "Baseline",
    "metric": "Metric",
    "by": "In each slice by",
    "max_error_rate": "Highest error rate",
    "max_value": "Highest error rate",
    "min_value": "Lowest value",
    "max_insertions": "Most insertions",
    "max_regression": "Highest rise",
    "max_relative_regression": "Highest relative rise",
    "not_significantly_worse": "Not significantly worse",
}
# In place of remedies that only a program can follow.
_REMEDIES = {
    "job_not_finished": "Try again when it has ended.",
    "database_unavailable": "Try again shortly.",
    "disk_full": "Try again shortly.",
}
# A user's text, which is quoted; a name in backticks; or a bare name with an underscore.
_PIECE = re.compile(r"""((?<!\w)(?:'[^']*'|"[^"]*")(?!\w))|`([^`]+)`|(?<![\w./-])([a-z]+(?:_[a-z]+)+)\b""")


def in_page_words(message: str) -> Markup:
    """Return a message with each control and format named as the page names it."""
    pieces, end = [], 0
    for found in _PIECE.finditer(message):
        name = found[2] or found[3]
        if name in LABELS:
            shown = Markup("<b>{}</b>").format(LABELS[name])
        elif name in FORMATS:
            shown = escape(f"“{FORMATS[name].title}”")
        else:
            shown = Markup("<code>{}</code>").format(name) if found[2] else escape(found[0])
        pieces += [escape(message[end : found.start()]), shown]
        end = found.end()
    return Markup().join([*pieces, message[end:]])


def named_controls(message: str) -> set[str]:
    return {found[2] or found[3] for found in _PIECE.finditer(message)} & LABELS.keys()


def page_remedy(code: str, remedy: str) -> str:
    return _REMEDIES.get(code, remedy)

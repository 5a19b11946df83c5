"""Pydantic's faults as sentences that need no knowledge of types or patterns."""

import re

from pydantic_core import ErrorDetails

_SENTENCES = {
    "missing": "A value is needed here",
    "string_pattern_mismatch": "The value has a character or a form that is not allowed here",
    "string_unicode": "The text holds a lone surrogate",
}
_TERMS = {"Input should": "The value must", "String should": "The text must", "Value error, ": ""}


def explain(fault: ErrorDetails) -> str:
    """Return a validation fault as one plain sentence."""
    message = _SENTENCES.get(fault["type"], fault["msg"])
    message = re.sub(f"^(?:{'|'.join(_TERMS)})", lambda found: _TERMS[found[0]], message)
    return re.sub(r", unable to parse string as .*| after validation", "", message) + "."

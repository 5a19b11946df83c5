"""Storing options, and reading those that any release has stored, earlier or later than this one."""

from collections.abc import Mapping
from typing import Any

import orjson
from pydantic import ValidationError

from werdict.model.options import Options

# An option that is longer than this, as JSON, stays out of the row of a job or a dataset.
_MAX_LISTED_BYTES = 2048


def load_options(values: Mapping[str, Any]) -> Options:
    """Return stored options as they were meant. They were checked on the way in, so no rule is applied.

    Every option is stored, even at its default. One that is absent did not exist yet: a switch was off.
    """
    switches = [name for name, field in Options.model_fields.items() if isinstance(field.default, bool)]
    absent: dict[str, Any] = dict.fromkeys(switches, False)
    known = {name: _frozen(value) for name, value in values.items() if name in Options.model_fields}
    return Options.model_construct(None, **(absent | known))


def newer_options(values: Mapping[str, Any]) -> list[str]:
    """Return the names of the stored options that only a later release can honour."""
    known = {name: value for name, value in values.items() if name in Options.model_fields}
    newer = [name for name, value in values.items() if name not in known and value]
    try:
        Options.model_validate(known)
    except ValidationError as invalid:
        # Any other fault is a rule that has been tightened since.
        newer += [str(fault["loc"][0]) for fault in invalid.errors() if fault["type"] == "literal_error"]
    return list(dict.fromkeys(newer))


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: tuple(item) if isinstance(item, list) else item for key, item in value.items()}
    return tuple(value) if isinstance(value, list) else value


def split_options(options: Options) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options that are short enough to list, and the others."""
    values = options.model_dump(mode="json")
    long = {name: value for name, value in values.items() if len(orjson.dumps(value)) > _MAX_LISTED_BYTES}
    return {name: value for name, value in values.items() if name not in long}, long

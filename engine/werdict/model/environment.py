"""The limits that the environment sets for scoring in this process."""

import os
from dataclasses import fields
from functools import lru_cache

from pydantic import ValidationError

from werdict.errors import InputError
from werdict.model.limits import DEFAULT_LIMITS, Limits

_VARIABLES = {os.environ.encodekey(f"WERDICT_{limit.name.upper()}") for limit in fields(Limits)}
# What `os.environ` holds. Asking it for each variable would take a third as long as scoring a pair.
_SET = vars(os.environ)["_data"]


def environment_limits() -> Limits:
    """Return the limits in force. A refusal names the variable that raises its limit, so that must work."""
    # Most programs set none, and need not wait for the import.
    if _SET.keys().isdisjoint(_VARIABLES):
        return DEFAULT_LIMITS
    return _limits_for(*map(_SET.get, _VARIABLES))


@lru_cache(1)
def _limits_for(*values: object) -> Limits:
    from werdict.model.limit_settings import LimitSettings

    try:
        return LimitSettings().limits
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        variable = f"WERDICT_{str(fault['loc'][0]).upper()}"
        raise InputError(
            "invalid_option", f"{fault['msg']}.", "Correct or unset it.", field=variable
        ) from None

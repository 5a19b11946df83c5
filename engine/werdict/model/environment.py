"""The limits that the environment sets for scoring in this process."""

import os
from dataclasses import fields

from pydantic import ValidationError

from werdict.errors import InputError
from werdict.model.limits import DEFAULT_LIMITS, Limits

_VARIABLES = [f"WERDICT_{limit.name.upper()}" for limit in fields(Limits)]


def environment_limits() -> Limits:
    """Return the limits in force. A refusal names the variable that raises its limit, so that must work."""
    # Most programs set none, and need not wait for the import.
    if not any(map(os.environ.get, _VARIABLES)):
        return DEFAULT_LIMITS
    from werdict.model.limit_settings import LimitSettings

    try:
        return LimitSettings().limits
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        variable = f"WERDICT_{str(fault['loc'][0]).upper()}"
        raise InputError(
            "invalid_option", f"{fault['msg']}.", "Correct or unset it.", field=variable
        ) from None

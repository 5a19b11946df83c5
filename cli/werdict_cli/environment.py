"""Reads settings from the environment, and turns their faults into a command's messages."""

from typing import Any, TypeVar

import click
from pydantic import ValidationError

from werdict.model.limit_settings import LimitSettings

_Settings = TypeVar("_Settings", bound=LimitSettings)


def read_settings(kind: type[_Settings], **overrides: Any) -> _Settings:
    try:
        return kind(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as invalid:
        # Not pydantic's own text, which quotes the value: a URL may hold a password.
        faults = (f"WERDICT_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in invalid.errors())
        raise click.ClickException("\n".join(faults)) from None

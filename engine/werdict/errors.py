"""What the engine raises."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """Input that cannot be scored, with the place of the fault and what to do about it.

    >>> try:
    ...     werdict.wer(["yes", "no"], ["yes", None])
    ... except werdict.InputError as error:
    ...     print(error.code, error.field)
    invalid_type hypotheses[1]
    """

    def __init__(
        self,
        code: str,
        detail: str,
        remedy: str,
        *,
        field: str | None = None,
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(code, detail, remedy)
        self.code = code
        self.detail = detail
        self.remedy = remedy
        self.field = field
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file or self.field, f"line {self.line}" if self.line else None]))
        return f"{place}{': ' if place else ''}{self.detail} {self.remedy}"


class LimitError(InputError):
    """Input past a stated limit."""


class MissingExtraError(InputError):
    """An option needs a package that is not installed."""

    def __init__(self, extra: str, purpose: str, field: str) -> None:
        super().__init__(
            "missing_extra",
            f"{purpose} needs the `{extra}` extra, which is not installed.",
            f'In the werdict folder, run: pip install ".[{extra}]"',
            field=field,
        )


class VerificationError(RuntimeError):
    """The aligner and its independent check disagree, so no number may be reported.

    It is a fault in werdict and not in the input, so a handler of bad input does not hide it.

    >>> issubclass(werdict.VerificationError, werdict.InputError)
    False
    """


def first_few(names: Iterable[str], total: int, shown: int = 5) -> str:
    """Quote the first of many names for a message."""
    listed = ", ".join(repr(name[:80]) for name in islice(names, shown))
    return listed if total <= shown else f"{listed} and {total - shown:,} more"

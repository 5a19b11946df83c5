"""What all subcommands share: options that come late, examples in the help, and the wording of faults."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from werdict.errors import InputError, VerificationError
from werdict_client import ClientError

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
# Under a heading of the help: a function that gives the options.
Late = dict[str, Callable[[], Sequence[click.Option]]]

_NAME = re.compile(
    r"""(?<!\w)(?:'[^']*'|"[^"]*")  # The user's own text.
    | `(\w+)`
    | ^(?:options\.)?(\w+)(?=:\ )  # The place of the fault.
    | (?<![\w/.-])([a-z]+_\w+|(?<=[Ss]et\ )[a-z]+(?=\ to\ ))\b(?!\.\w)""",
    re.VERBOSE,
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ids_option = click.option("-q", "--quiet", is_flag=True, help="Print ids alone.")
metric_option = click.option(
    "--metric",
    default="error_rate",
    metavar="NAME",
    help="The metric to go by, such as cer or keyword_recall.",
)


def limit_option(default: int) -> Callable[[Decorated], Decorated]:
    """Return the option --limit. It gives the command None for no limit."""
    return click.option(
        "-n",
        "--limit",
        default=default,
        type=click.IntRange(0),
        metavar="N",
        callback=lambda _context, _option, value: value or None,
        help=f"Entries in a list: {default} unless given, 0 for all.",
    )


class Command(click.Command):
    """A subcommand. Its options from a model are built only when it runs, as pydantic is slow to load."""

    def __init__(
        self, *args: Any, late: Late | None = None, examples: Iterable[str] = (), **named: Any
    ) -> None:
        super().__init__(*args, **named)
        self._late, self._examples = dict(late or {}), list(examples)
        self._headings: dict[click.Parameter, str] = {}

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        for heading in list(self._late):
            options = self._late.pop(heading)()
            self.params += options
            self._headings |= dict.fromkeys(options, heading)
        return super().get_params(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(self._headings.get(option, "Options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self._examples:
            with formatter.section("Examples"):
                for example in self._examples:
                    formatter.write(f"  {ctx.command_path} {example}".rstrip() + "\n")

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            # Here, where a closed pipe or a full disk can still be dealt with.
            sys.stdout.flush()
        except (InputError, ClientError) as fault:
            raise click.ClickException(with_flags(str(fault))) from fault


def command(
    *examples: str, name: str | None = None, late: Late | None = None
) -> Callable[[Callable[..., Any]], Command]:
    """Declare a subcommand. Each example is what follows the command's name."""
    return click.command(name, cls=Command, examples=examples, late=late)


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Decorated], Decorated]:
    def decorate(function: Decorated) -> Decorated:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def with_flags(message: str) -> str:
    """Return a message with each option spelt as it is typed here, and not as JSON names it."""
    command = click.get_current_context().command
    flags = {option.name: option.opts[-1] for option in command.params if isinstance(option, click.Option)}
    spelt = _NAME.sub(lambda found: flags.get(found[1] or found[2] or found[3], found[0]), message)
    return re.sub(r"^(--[\w-]+): (?=\1 )", "", spelt)


def explain(fault: Exception) -> str:
    if isinstance(fault, click.ClickException):
        message = " ".join(fault.format_message().split("\n"))
        context = getattr(fault, "ctx", None)
        return f"{message} See `{context.command_path} --help`." if context else message
    if isinstance(fault, OSError) and fault.strerror:
        return f"{fault.filename}: {fault.strerror}." if fault.filename else f"{fault.strerror}."
    if isinstance(fault, VerificationError):
        return str(fault)
    return f"An unexpected {type(fault).__name__}: {fault}. Set WERDICT_TRACEBACK=1 to see where."

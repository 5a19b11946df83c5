"""The `werdict` command. A subcommand's module is imported only when it is needed."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from werdict_cli.command import explain
from werdict_cli.startup import leave_short_process
from werdict_cli.terminal import Span, err

_SECTIONS = {
    "Score here": {"score": "score"},
    "Score on a server": {
        "submit": "remote.submitting",
        "rescore": "remote.submitting",
        "jobs": "remote.jobs",
        "show": "remote.results",
        "utterances": "remote.results",
        "export": "remote.results",
        "edit": "remote.jobs",
        "share": "remote.jobs",
        "cancel": "remote.jobs",
        "delete": "remote.jobs",
    },
    "Decide": {
        "compare": "compare",
        "gate": "gate",
        "datasets": "remote.datasets",
        "suites": "remote.suites",
        "leaderboard": "remote.leaderboards",
        "trend": "remote.leaderboards",
    },
    "Set up": {
        "login": "remote.access",
        "logout": "remote.access",
        "keys": "remote.access",
        "teams": "remote.teams",
        "audit": "remote.access",
        "completion": "completion",
    },
    "Run a server": {
        "serve": "server.commands",
        "worker": "server.commands",
        "migrate": "server.commands",
        "admin": "server.admin",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}
# Never 1, which says that a job has failed its gate.
_ERROR, _INTERRUPTED = 2, 130


class Werdict(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"werdict_cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=_MODULES, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, names in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:{width}}", one.get_short_help_str(64)) for one in commands])

    def __call__(self, *args: Any, **named: Any) -> NoReturn:
        """Run as the whole process."""
        # Looking through every installed package for pydantic's plugins would delay each command.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
        # Python has no stream for a descriptor that was closed, as by `>&-`.
        sys.stdout, sys.stderr = (one or open(os.devnull, "w") for one in (sys.stdout, sys.stderr))  # noqa: SIM115
        try:
            self.main(*args, **named)
        except SystemExit as ending:
            leave_short_process(ending.code)
            raise

    def main(self, *args: Any, **named: Any) -> NoReturn:
        """Every fault ends in one line."""
        try:
            sys.exit(super().main(*args, **{**named, "standalone_mode": False}))
        except click.exceptions.NoArgsIsHelpError as help_page:
            help_page.show()
        except click.Abort:
            sys.exit(_INTERRUPTED)
        except Exception as fault:
            if os.environ.get("WERDICT_TRACEBACK"):
                raise
            err(Span("Error: ", "red", bold=True), explain(fault))
        sys.exit(_ERROR)


@click.group(cls=Werdict, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="werdict")
def main() -> None:
    """Score speech recognition against reference transcripts.

    \b
    werdict score "the cat sat on the mat" "the cat sat on a mat"
    werdict score ref.txt hyp.txt --errors
    werdict COMMAND --help
    """

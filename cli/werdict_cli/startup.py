"""Savings that only the owner of a short process may make. A library must leave these things alone."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from werdict_cli.terminal import err

_is_short = False


@contextmanager
def short_process() -> Iterator[None]:
    """Do not look for cycles among millions of new objects."""
    global _is_short
    _is_short = True
    # Nothing here multiplies matrices, so a pool of threads for that would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Otherwise numba leaves a colour code on the terminal, even under NO_COLOR.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def leave_short_process(status: object) -> None:
    """End now if this was a short process, since unloading numba would take a tenth of its time."""
    if _is_short and isinstance(status, int | None) and sys.stdout and sys.stderr:
        # Output that cannot be written is left for Python's own exit to report.
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            atexit._run_exitfuncs()
            os._exit(status or 0)


@contextmanager
def _listening(kind: str, on_event: Callable[[Any], None]) -> Iterator[None]:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            on_event(started.data)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener(kind, Listener()):
        yield


@contextmanager
def explaining_compilation() -> Iterator[None]:
    """Say once why the command stalls. Numba sends this event only for a kernel that is not in its cache."""
    explained = False

    def explain(_: object) -> None:
        nonlocal explained
        if not explained and sys.stderr.isatty():
            err("Compiling the aligner. This takes some seconds, once after an install.")
        explained = True

    with _listening("numba:compile", explain):
        yield


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Once a kernel is missing from the cache, have a second process compile those that come last.

    If that process fails, they are compiled here as usual.
    """
    import subprocess

    from werdict.kernels.ahead import KERNELS
    from werdict.kernels.compiler import LOADING

    awaited, helpers = {kernel.__name__ for kernel in KERNELS}, list[subprocess.Popen[str]]()

    def start(_: object) -> None:
        if not helpers and not any(kernel.signatures for kernel in KERNELS):
            # -P, so that nothing is imported from the folder that the user happens to be in.
            words, nowhere = [sys.executable, "-P", "-m", "werdict.kernels.ahead"], subprocess.DEVNULL
            helper = subprocess.Popen(words, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere, text=True)
            helpers.append(stack.enter_context(helper))
            stack.callback(helper.kill)

    def wait_for(name: str) -> None:
        while name in awaited and helpers and helpers[0].stdout and (done := helpers[0].stdout.readline()):
            awaited.discard(done.strip())

    with ExitStack() as stack, _listening("numba:compile", start), _listening(LOADING, wait_for):
        yield

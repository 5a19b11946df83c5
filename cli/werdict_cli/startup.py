"""Savings that only the owner of a short process may make. A library must leave these things alone."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from werdict_cli.terminal import err

_BLAS = "scipy.linalg.cython_blas"


@contextmanager
def short_process() -> Iterator[None]:
    """Do not look for cycles among millions of new objects, now or on the way out."""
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


def load_numba() -> None:
    """Import numba without scipy.linalg, which saves each run a tenth of a second.

    Numba imports it only to learn whether there is a BLAS, which no kernel uses.
    """
    modules: dict[str, Any] = sys.modules
    if _BLAS not in modules:
        modules[_BLAS] = None
        try:
            import_module("numba.np.arraymath")
        finally:
            del modules[_BLAS]


@contextmanager
def explaining_compilation() -> Iterator[None]:
    """Say once why the command stalls. Numba sends this event only for a kernel that is not in its cache."""
    from numba.core import event

    class Explainer(event.Listener):  # type: ignore[misc]
        explained = False

        def on_start(self, _: object) -> None:
            if not self.explained and sys.stderr.isatty():
                err("Compiling the aligner. This takes some seconds, once after an install.")
            self.explained = True

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Explainer()):
        yield

"""How kernels are compiled: without the GIL, and cached on disk."""

import getpass
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a loop that Python calls, or that allocates."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        # Neither the install nor the home folder can be written.
        numba.config.CACHE_DIR = _private_cache_folder()
        compiled.enable_caching()
    return cast(_Function, compiled)


def subroutine(function: _Function) -> _Function:
    """Compile a part of a kernel. It cannot allocate, so its arrays need no reference counting."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(error_model="numpy", **options)(function))


def _private_cache_folder() -> str:
    # A cache is code, so one that another user could have written is never loaded.
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"werdict-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if isinstance(user, int) and (status.st_uid != user or status.st_mode & 0o077):
        return tempfile.mkdtemp(prefix="werdict-kernels-")
    return str(folder)

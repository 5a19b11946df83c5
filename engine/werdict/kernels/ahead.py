"""Compile the restyling kernels into the cache: `python -m werdict.kernels.ahead`.

They are half of the first run's wait, and are needed last, so another core can prepare them meanwhile.
"""

import gc
from typing import Any, get_args, get_type_hints

import numba
import numpy as np

from werdict.kernels.restyling import restyle_windows
from werdict.kernels.snippets import find_snippets

# In the order of their use.
KERNELS: tuple[Any, ...] = (find_snippets, restyle_windows)
# The argument that has two dimensions, which its annotation does not say.
_TABLE = "windows"


def argument_types(kernel: Any) -> tuple[Any, ...]:
    """Return the types that a kernel is called with, from its annotations."""
    return tuple(
        numba.typeof(np.empty((1,) * (1 + (name == _TABLE)), get_args(get_args(hint)[-1])[0]))
        if get_args(hint)
        else numba.typeof(hint())
        for name, hint in get_type_hints(kernel.py_func).items()
        if name != "return"
    )


if __name__ == "__main__":
    gc.disable()
    for one in KERNELS:
        one.compile(argument_types(one))
        print(one.__name__, flush=True)

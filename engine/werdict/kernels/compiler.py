"""How kernels are compiled: without the GIL, and cached on disk.

This builds on numba's private parts, since its defaults double both the first compilation and each start.
"""

import getpass
import os
import tempfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

_Function = TypeVar("_Function", bound=Callable[..., Any])
# The kind of numba event that comes, with a kernel's name, just before it is looked for in the cache.
LOADING = "werdict:loading"
_INLINED: set[Callable[..., Any]] = set()


@cache
def _sources_stamp() -> int:
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "model" / "alignments.py"]
    return zlib.crc32(b"".join(map(Path.read_bytes, sources)))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, so it would keep old code for a subroutine in another.
        self._cache_file._source_stamp = _sources_stamp()
        # The last item names the modules of numba's own functions, which are slow to import and go unused.
        self._impl.reduce = lambda compiled: (*compiled._reduce()[:-1], ())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load machine code, without first importing or parsing what numba needs in order to compile."""
        event.start_event(LOADING, self._py_func.__name__)
        rtsys.initialize(context)
        saved = None
        with self._guard_against_spurious_io_errors():
            saved = self._cache_file.load(self._index_key(signature, context.codegen()))
        if saved is None:
            return None
        (name, kind, (machine_code, bitcode)), function, *rest = saved
        context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
        no_bitcode = llvm.parse_assembly("").as_bitcode()
        loaded = self._impl.rebuild(context, ((name, kind, (machine_code, no_bitcode)), function, *rest))
        # Only compiling a kernel that calls this one needs that.
        loaded.library._get_module_for_linking = lambda: llvm.parse_bitcode(bitcode)
        return loaded


class _KernelPart(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into kernels, so it is optimized and assembled there and not before."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def kernel(function: _Function) -> _Function:
    """Compile a loop that Python calls, or that allocates."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:
        # Neither the install nor the home folder can be written.
        numba.config.CACHE_DIR = _private_cache_folder()
        compiled._cache = _KernelCache(function)
    return cast(_Function, compiled)


@cache
def _compile_part(function: Callable[..., Any], argument_types: tuple[Any, ...]) -> Any:
    flags, context = Flags(), cpu_target.target_context
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "nopython": True}
    cpu_target.options.parse_as_flags(flags, options | {"error_model": "numpy"})
    flags.no_compile, flags.forceinline = True, function in _INLINED
    library = _KernelPart(context.codegen(), function.__qualname__)
    return compile_extra(context.typing_context, context, function, argument_types, None, flags, {}, library)


def subroutine(function: _Function) -> _Function:
    """Let kernels call a function. It cannot allocate, so its arrays need no reference counting."""

    class Signature(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: tuple[Any, ...], named: object) -> Any:
            # Otherwise it would be compiled again for each constant that it is called with.
            return _compile_part(function, tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        part = _compile_part(function, signature.args)
        context.add_linking_libs([part.library])
        return context.call_internal(builder, part.fndesc, signature, arguments)

    infer_global(function, types.Function(Signature))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def inlined(function: _Function) -> _Function:
    """Make a subroutine part of its callers, where passing its many arrays would cost more than its work."""
    _INLINED.add(function)
    return subroutine(function)


def _private_cache_folder() -> str:
    # A cache is code, so one that another user could have written is never loaded.
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"werdict-kernels-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if isinstance(user, int) and (status.st_uid != user or status.st_mode & 0o077):
        return tempfile.mkdtemp(prefix="werdict-kernels-")
    return str(folder)

"""How kernels are compiled, cached and called."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from lepage.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, *, cache: bool, **options: object) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    # The code of a closure depends on more than its source.
    if cache and not numba.config.DISABLE_JIT and not function.__closure__:
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL."""
    return _compile(function, cache=True)


def lean(function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references to its arrays.

    Counting costs an atomic operation for each slice and each array passed on.
    """
    return _compile(function, cache=True, _nrt=False)


def inner(function: Function) -> Function:
    """A lean kernel that only other kernels call, and that is cached as a part of them."""
    return _compile(function, cache=False, _nrt=False, no_cpython_wrapper=True)


def inline(function: Function) -> Function:
    """A small step that allocates nothing, is called only by kernels and is built into them."""
    return _compile(function, cache=False, _nrt=False, forceinline=True, no_cpython_wrapper=True)


class Direct:
    """`Direct(kernel).call` skips numba's look at the types, which can take longer than the work.

    So every call must pass the very types of the first one. Nothing checks that.
    """

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled
        self.call: Callable[..., Any] = compiled if numba.config.DISABLE_JIT else self._first

    def _first(self, *arguments: Any) -> Any:
        self.call = self._compiled.compile(tuple(map(numba.typeof, arguments)))
        return self.call(*arguments)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("lepage."):
            self.said = True
            logging.getLogger("lepage").info(
                "compiling for this machine; the code is kept for later runs"
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

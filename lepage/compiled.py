"""How kernels are compiled, cached and spread over threads."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from lepage.errors import require_count
from lepage.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Job = TypeVar("Job")
Result = TypeVar("Result")


def _compile(function: Function, *, cache: bool, **options: object) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    if cache and not numba.config.DISABLE_JIT:
        # With nowhere to write a cache, compiling on every run still gives the same results.
        with suppress(RuntimeError):
            compiled._cache = KernelCache(function, lean="_nrt" in options)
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


def thread_count(workers: int | None) -> int:
    """The threads to use: every core for None or -1."""
    if workers is None or workers == -1:
        return int(numba.config.NUMBA_NUM_THREADS)
    require_count("workers", workers)
    return workers


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int | None = None
) -> Iterator[Result]:
    """Yield `work(job)` in order, drawing only a few jobs ahead.

    Python sees Ctrl-C between jobs, so each job should be short.
    """
    threads = thread_count(workers)
    if threads == 1 or (isinstance(jobs, list | range) and len(jobs) < 2):
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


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

"""Work spread over threads, or over an executor that the caller brings."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from lepage.errors import InputError, require_count

Job = TypeVar("Job")
Result = TypeVar("Result")

EXECUTOR_WORKERS = 32
"""How many jobs an executor is taken to run at once, when `workers` does not say."""


def thread_count(workers: int | None) -> int:
    """The threads to use: for None or -1, every core that this process may run on."""
    if workers is not None and workers != -1:
        require_count("workers", workers)
        return workers
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield `work(job)` for each job in order, drawing only two jobs a worker ahead.

    The jobs run on `workers` threads, or on the executor, which stays open. For an executor of
    processes, `work`, the jobs and the results must pickle. Python sees Ctrl-C between jobs, so
    each job should be short.

    >>> list(in_order(len, ["a", "bcd"], workers=2))
    [1, 3]
    """
    count = thread_count(workers)
    if executor is not None:
        if not callable(getattr(executor, "submit", None)):
            raise InputError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}"
            )
        return _submitted(work, jobs, executor, EXECUTOR_WORKERS if workers is None else count)
    return map(work, jobs) if count == 1 else _threaded(work, jobs, count)


def _threaded(work: Callable[[Job], Result], jobs: Iterable[Job], count: int) -> Iterator[Result]:
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2:  # starting a thread takes longer than many a job
        yield from map(work, first)
        return
    with ThreadPoolExecutor(count) as pool:
        yield from _submitted(work, chain(first, jobs), pool, count)


def _submitted(
    work: Callable[[Job], Result], jobs: Iterable[Job], executor: Executor, count: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            # One opaque call: Dask would search every item of an argument for tasks of its own.
            pending.append(executor.submit(partial(work, job)))
            if len(pending) > 2 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()

"""Jobs that all need one large value, on an executor whose workers each get it about once.

A job goes out with a token for the value. A worker that does not know the token says so, and the
job goes out again with the value, which the worker that takes it then keeps.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

from lepage.parallel import EXECUTOR_WORKERS, in_order

Value = TypeVar("Value")
Job = TypeVar("Job")
Result = TypeVar("Result")

_kept: deque[tuple[str, Any]] = deque(maxlen=2)
"""In a worker, the values that came last."""


def _run(
    work: Callable[[Value, Job], Result], token: str, job: Job, *sent: Value
) -> tuple[bool, list[Result]]:
    """Whether the value is new to this worker, and the result, if it has the value."""
    known = [value for name, value in _kept.copy() if name == token]
    if sent and not known:
        _kept.append((token, sent[0]))
    return not known, [work(value, job) for value in [*known, *sent][:1]]


def in_order_sharing(
    work: Callable[[Value, Job], Result],
    value: Value,
    token: str,
    jobs: Iterable[Job],
    executor: Executor,
    workers: int | None = None,
) -> Iterator[Result]:
    """Yield `work(value, job)` for each job in order. `token` names this value and no other.

    >>> from concurrent.futures import ThreadPoolExecutor
    >>> with ThreadPoolExecutor(2) as pool:
    ...     list(in_order_sharing(pow, 2, "two", range(4), pool))
    [1, 2, 4, 8]
    """
    in_order(len, (), executor=executor)  # Refuses what is not an executor.
    turns, deliveries = threading.Semaphore(), 0

    def relay(job: Job) -> Result:
        nonlocal deliveries
        while True:
            before = deliveries
            _, results = executor.submit(partial(_run, work, token, job)).result()
            if results:
                return results[0]
            with turns:
                if deliveries != before:
                    continue  # The worker that lacked the value may have it by now.
                is_new, results = executor.submit(partial(_run, work, token, job, value)).result()
                deliveries += 1
                if is_new:
                    turns.release()  # Deliveries double while they find new workers.
                return results[0]

    return in_order(relay, jobs, workers=workers if workers and workers > 0 else EXECUTOR_WORKERS)

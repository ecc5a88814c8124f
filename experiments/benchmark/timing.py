"""How a case is timed: each size in a process of its own, with an empty cache."""

import contextlib
import io
import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import Any, NamedTuple, TypeVar

from experiments.benchmark.cases import Work, all_cases
from experiments.benchmark.inputs import Inputs
from experiments.common import LEPAGE, run_measured

Result = TypeVar("Result")

_WARM_SECONDS = 0.2


class Job(NamedTuple):
    """A case's place in `all_cases`, and what its inputs are made from."""

    number: int
    large: bool
    seed: int
    folder: Path


class Timing(NamedTuple):
    """Seconds a call, and the peak memory of the process. A peer that is absent has no time."""

    label: str
    cold: float
    warm: float
    megabytes: float
    compiled: bool
    peer: str = ""
    peer_warm: float | None = None


def _per_call(work: Work, calls: Sequence[Sequence[Any]]) -> float:
    """The mean time of the calls, in the best of as many rounds as fit in a moment."""
    times: list[float] = []
    while sum(times) < _WARM_SECONDS:
        start = time.perf_counter()
        for arguments in calls:
            work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times) / len(calls)


def _time_function(job: Job, cache: str) -> Timing:
    notices = io.StringIO()
    logger = logging.getLogger("lepage")
    logger.addHandler(logging.StreamHandler(notices))
    logger.setLevel(logging.INFO)
    trial = all_cases()[job.number].prepare(Inputs(job.large, job.seed, job.folder))
    assert callable(trial.work)
    os.environ["LEPAGE_CACHE"] = cache
    start = time.perf_counter()
    trial.work(*trial.calls[0])
    cold = time.perf_counter() - start
    warm = _per_call(trial.work, trial.calls)
    megabytes = getrusage(RUSAGE_SELF).ru_maxrss / 1024
    timing = Timing(trial.label, cold, warm, megabytes, "compiling" in notices.getvalue())
    if trial.peer is None:
        return timing
    try:
        theirs = trial.peer.make()
    except ImportError:
        return timing._replace(peer=trial.peer.name)
    with contextlib.redirect_stderr(io.StringIO()):
        if len(trial.calls) > 1 or not job.large:
            theirs(*trial.calls[0])
        return timing._replace(peer=trial.peer.name, peer_warm=_per_call(theirs, trial.calls))


def command_lines(jobs: list[Job]) -> list[tuple[str, list[str]]]:
    """The label and the arguments of each job's command, whose files are then in place."""
    logging.disable(logging.WARNING)
    lines, cases = [], all_cases()
    inputs: dict[bool, Inputs] = {}
    for job in jobs:
        case = cases[job.number]
        trial = case.prepare(inputs.setdefault(job.large, Inputs(job.large, job.seed, job.folder)))
        assert not callable(trial.work)
        lines.append((trial.label, [*case.names[0].split()[1:], *map(str, trial.work)]))
    return lines


def apart(work: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


@contextlib.contextmanager
def _empty_cache(compiling: bool) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as cache:
        if compiling:
            os.environ["NUMBA_CACHE_DIR"] = cache
        yield cache


def measure(job: Job, line: tuple[str, list[str]] | None, compiling: bool) -> Timing:
    """Time a command line, or else the job's function."""

    def once() -> Timing:
        with _empty_cache(compiling) as cache:
            if line is None:
                return apart(_time_function, job, cache)
            command, notices = [*LEPAGE, *line[1]], Path(cache, "notices")
            with notices.open("wb") as stream:
                cold, warm = (run_measured(command, stream, LEPAGE_CACHE=cache) for _ in range(2))
            compiled = b"compiling" in notices.read_bytes()
            return Timing(line[0], cold[0], warm[0], max(cold[1], warm[1]), compiled)

    timing = once()
    return once() if timing.compiled and not compiling else timing

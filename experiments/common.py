"""What the experiments share: the data folder, timing and tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

LEPAGE = [sys.executable, "-m", "lepage"]


def data_folder() -> Path:
    """The folder that LEPAGE_DATA names; docs/data.md says what goes in it."""
    folder = os.environ.get("LEPAGE_DATA")
    if not folder or not Path(folder).is_dir():
        sys.exit("set LEPAGE_DATA to the data folder described in docs/data.md")
    return Path(folder)


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The least of several wall times, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_measured(
    command: Sequence[str], notices: BinaryIO | None = None, /, **environment: str
) -> tuple[float, float]:
    """Seconds and peak megabytes of a command, whose output is dropped but for `notices`.

    The peak includes this process's memory at the fork, so call it before loading much.
    """
    start = time.perf_counter()
    process = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=notices or subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with status {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)

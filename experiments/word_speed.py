"""Speed and memory of the word solver and the distances, beside peers in the same run.

Nlg's C solver is timed too if its module `_nlg` can be imported.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import lepage
from experiments.common import LEPAGE, best_time, print_table, run_measured
from experiments.equation_sets import reporting_sets, sample, sigmorphon_tables

Triple = tuple[str, str, str]


def _equation_lines(formal: bool) -> str:
    tables = sigmorphon_tables().values()
    lines = ["\t".join(row[:3]) for table in tables for row in sample(table, 10_000, 7, formal)]
    random.Random(0).shuffle(lines)
    return "\n".join(lines)


def distinct_equations(formal: bool) -> list[Triple]:
    """100,000 equations, a tenth from each language, in random order.

    Another process samples them, so that here they lie in memory as if read from a file.
    """
    with ProcessPoolExecutor(1) as pool:
        lines = pool.submit(_equation_lines, formal).result().split("\n")
    return [(a, b, c) for a, b, c in (line.split("\t") for line in lines)]


def start_up() -> None:
    solve = [*LEPAGE, "solve", "setzen", "setzte", "lachen"]
    with tempfile.TemporaryDirectory() as cache:
        first, _ = run_measured(solve, NUMBA_CACHE_DIR=cache)
        warm = min(run_measured(solve, NUMBA_CACHE_DIR=cache)[0] for _ in range(7))
    bare = min(run_measured([sys.executable, "-c", "import numba"])[0] for _ in range(7))
    print_table(
        ["first run", "warm", "import numba", "ratio"],
        [[f"{first:.1f} s", f"{warm:.2f} s", f"{bare:.2f} s", f"{warm / bare:.1f}"]],
    )


def big_file() -> None:
    lines = ["\t".join(row[:3]) + "\n" for rows in reporting_sets("raw").values() for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "million.tsv")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(islice(cycle(lines), 10**6))
        seconds, megabytes = run_measured([*LEPAGE, "solve", "--file", str(path)])
    print_table(["a million lines", "peak memory"], [[f"{seconds:.1f} s", f"{megabytes:.0f} MB"]])


def _four_distances(triples: list[Triple], d: Callable[..., int] = Levenshtein.distance) -> object:
    return [(d(a, b), d(a, c), d(b, c), d(c, a)) for a, b, c in triples]


def _with_nlg(triples: list[Triple]) -> object:
    solve = import_module("_nlg").solvenlg
    return [solve(a, b, c) for a, b, c in triples]


def batches() -> None:
    solvers: dict[str, Callable[[list[Triple]], object]] = {
        "`solve_many`": lepage.solve_many,
        "`solve_many`, one thread": partial(lepage.solve_many, workers=1),
        "4 `rapidfuzz` distances": _four_distances,
    }
    if find_spec("_nlg"):
        solvers["Nlg"] = _with_nlg
    sets = [distinct_equations(formal) for formal in (True, False)]
    print_table(
        ["equations a second", "formal", "raw"],
        [
            [name, *(f"{round(len(s) / best_time(partial(solve, s), 9), -4):,.0f}" for s in sets)]
            for name, solve in solvers.items()
        ],
    )


def matrices() -> None:
    rows, tables = [], sigmorphon_tables()
    for language in ("german", "finnish", "russian"):
        forms = sorted({form for pairs in tables[language] for _, form in pairs})
        words = random.Random(0).sample(forms, 8000)
        left, right = words[:4000], words[4000:]
        for workers in (1, 2):
            ours = partial(lepage.cdist, left, right, workers=workers)
            peer = partial(process.cdist, left, right, scorer=Levenshtein.distance, workers=workers)
            if not np.array_equal(ours(), peer()):
                sys.exit("the two matrices differ")
            mine, theirs = best_time(ours), best_time(peer)
            times = (f"{1000 * seconds:.0f} ms" for seconds in (mine, theirs))
            rows.append([language.title(), workers, *times, f"{theirs / mine:.1f}"])
    print_table(["4,000 × 4,000", "threads", "`cdist`", "`rapidfuzz`", "ratio"], rows)


def exact_solutions() -> None:
    lepage.solve("a", "the", "of", exact=True)
    times = []
    for style in ("formal", "raw"):
        for analogies in reporting_sets(style).values():
            for a, b, c, _ in analogies:
                start = time.perf_counter()
                lepage.solve(a, b, c, top=1, exact=True)
                times.append(1000 * (time.perf_counter() - start))
    print_table(
        ["an exact solution or none", "median", "99%", "slowest"],
        [
            [
                f"{len(times):,} equations",
                *(f"{t:.2f} ms" for t in np.percentile(times, [50, 99, 100])),
            ]
        ],
    )


if __name__ == "__main__":
    # Child processes first: their peak memory would include this one's.
    for part in (start_up, big_file, batches, matrices, exact_solutions):
        if len(sys.argv) == 1 or part.__name__ in sys.argv:
            part()

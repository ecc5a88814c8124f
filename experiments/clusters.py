"""Clusters and grids: `peer`, `scale` or `proposals`.

`peer` needs the package `nlg` and its module `_fast_distance`.
"""

import contextlib
import io
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import lepage
from experiments import cluster_lists as lists
from experiments.common import LEPAGE, best_time, print_table, run_measured
from lepage.morphology.clustering.notation import read_line
from lepage.morphology.clustering.wordlists import text_words

LARGE: dict[str, Callable[[], list[str]]] = {
    "Lemmas of ten languages": lambda: lists.lemmas(50_000),
    "Romance lemmas and forms": lambda: lists.forms(
        50_000, "spanish portuguese catalan galician italian"
    ),
    "The speeches' words": lambda: text_words(lists.speeches()),
    "English vocabulary": lambda: lists.english(50_000),
    "1,000 verbs × 50 endings": lambda: lists.whole_paradigms(1000, 50),
}
PARADIGM_LANGUAGES = ("welsh", "urdu", "basque", "hebrew")


def with_nlg(words: list[str]) -> str:
    """Nlg's clusters, in its text form."""
    with contextlib.redirect_stderr(io.StringIO()):
        return str(import_module("nlg.pipeline").words2clusters(words))


def _analogies(clusters: Iterable[Iterable[Iterable[str]]]) -> set[frozenset[frozenset[str]]]:
    """Each analogy in one form of its eight: the means and the extremes."""
    return {
        frozenset({frozenset({a, d}), frozenset({b, c})})
        for cluster in clusters
        for (a, b), (c, d) in combinations(cluster, 2)
    }


def peer() -> None:
    rows = []
    for name, words in {
        "German lemmas": lists.lemmas(5000, "german"),
        "German lemmas and forms": lists.forms(5000, "german"),
        "Words of the speeches": lists.some(text_words(lists.speeches()), 5000),
    }.items():
        start = time.perf_counter()
        text = with_nlg(words)
        theirs = time.perf_counter() - start
        one, every = (best_time(partial(_listed, words, workers)) for workers in (1, None))
        ours, others = (
            _analogies(lepage.clusters(words)),
            _analogies(map(read_line, text.split("\n"))),
        )
        times = (f"{1000 * seconds:,.0f} ms" for seconds in (theirs, one, every))
        ratios = f"{theirs / one:.0f}× / {theirs / every:.0f}×"
        counts = (f"{len(found):,}" for found in (ours & others, ours - others, others - ours))
        rows.append([name, *times, ratios, *counts])
    header = ["5,000 words", "Nlg", "one thread", "two", "ratio"]
    print_table([*header, "analogies in both", "only here", "only in Nlg"], rows)


def _listed(words: list[str], workers: int | None) -> object:
    return list(lepage.clusters(words, workers=workers))


def _prepare(name: str, path: Path) -> None:
    path.write_text("\n".join(LARGE[name]()), "utf-8")


def _search(path: Path) -> list[str]:
    words = path.read_text("utf-8").split("\n")
    lepage.grids(words[:2000])
    start = time.perf_counter()
    found = lepage.clusters(words)
    middle = time.perf_counter()
    lepage.grids(found)
    times = middle - start, time.perf_counter() - middle
    megabytes = getrusage(RUSAGE_SELF).ru_maxrss / 1024
    counts = f"{len(words):,}", f"{len(found):,}"
    return [*counts, *(f"{seconds:.1f} s" for seconds in times), f"{megabytes:,.0f} MB"]


def scale(*parts: str) -> None:
    """Each step has a process of its own, so that its peak memory is its own too."""
    rows, context = [], get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "words.txt")
        for name in (name for name in LARGE if not parts or any(part in name for part in parts)):
            pool.submit(_prepare, name, path).result()
            cells = pool.submit(_search, path).result()
            seconds, megabytes = run_measured([*LEPAGE, "clusters", "--list", str(path)])
            rows.append([name, *cells, f"{seconds:.1f} s, {megabytes:,.0f} MB"])
    header = ["list", "words", "clusters", "`clusters`", "then `grids`", "peak memory"]
    print_table([*header, "`lepage clusters`"], rows)


def proposals() -> None:
    rows, saturations = [], (0.4, 0.6, 0.8)
    for language in PARADIGM_LANGUAGES:
        entries = lists.entries(language)
        words = sorted({form for _, form in entries})
        hidden = set(random.Random(1).sample(words, len(words) // 10))
        found, cells = lepage.clusters(set(words) - hidden), []
        for saturation in saturations:
            grids = lepage.grids(found, saturation=saturation)
            new = {p.value for grid in grids for p in grid.proposals()} - {*found.terms}
            cells.append(f"{len(new & hidden) / len(hidden):.0%} ({len(new):,})")
        rows.append([language.title(), f"{len(words):,}", *cells])
    print_table(["hidden forms found", "forms", *(f"saturation {s}" for s in saturations)], rows)


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {"peer": peer, "scale": scale, "proposals": proposals}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])

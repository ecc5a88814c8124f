"""The paper's experiment on four corpora, and the speed of its method.

python -m experiments.paper            the tables of docs/experiment.md
python -m experiments.paper checks     data that no design choice saw; the other Penn excerpts
python -m experiments.paper speed      time and memory
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from experiments.common import data_folder, print_table, run_measured

if TYPE_CHECKING:
    from nltk import Tree

    from lepage.syntax.paper.experiment import Report
    from lepage.syntax.treebank import Treebank

EXCERPT = 787
SHORTEST, LONGEST = 3, 9
HEADER = (
    *("Corpus", "Method", "Recall", "Precision", "Without tags", "Node error", "Coverage"),
    *("Sentence recall", "Sentence precision", "Delivered"),
)


def load(name: str, *parts: str) -> "Treebank":
    from lepage.syntax.treebank import Treebank

    return Treebank.load([data_folder() / "treebanks" / f"{name}.{part}.mrg" for part in parts])


def whole_penn() -> "Treebank":
    import nltk.data

    from lepage.syntax.treebank import Treebank

    nltk.data.path.insert(0, str(data_folder() / "nltk_data"))
    return Treebank.load("penn")


def units(bank: "Treebank") -> "Treebank":
    """The distinct largest constituents of 3 to 9 words, in the order of the corpus."""
    from lepage.syntax.treebank import Treebank

    def within(tree: "Tree") -> Iterator["Tree"]:
        length = len(tree.leaves())
        if length > LONGEST:
            for child in tree:
                yield from within(child)
        elif length >= SHORTEST:
            yield tree

    distinct: dict[str, Tree] = {}
    for tree in bank.bare_trees:
        for unit in within(tree):
            distinct.setdefault(" ".join(unit.leaves()).casefold(), unit)
    return Treebank(distinct.values())


def excerpt() -> "Treebank":
    return units(whole_penn()).subset(range(EXCERPT))


def both(bank: "Treebank", start: int = 0) -> dict[str, "Report"]:
    from lepage.syntax.paper.experiment import leave_one_out

    return {
        "unchanged": leave_one_out(bank, "paper", start=start),
        "ours": leave_one_out(bank, "ours", start=start),
        "ours, every answer": leave_one_out(bank, "ours", start=start, min_confidence=0),
    }


def shown(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def row(corpus: str, method: str, report: "Report") -> Sequence[str]:
    return (
        *(corpus, method),
        *map(shown, (report.recall, report.precision, report.precision_without_tags)),
        f"{shown(report.node_error)} ± {shown(report.node_error_deviation)}",
        f"{report.coverage:.1%}",
        *map(shown, (report.sentence_recall, report.sentence_precision)),
        f"{report.delivered:,}",
    )


def print_results(results: dict[str, dict[str, "Report"]]) -> None:
    firsts = ((corpus, reports["unchanged"]) for corpus, reports in results.items())
    print_table(
        ("Corpus", "Distinct sentences", "Tree size", "Ordered pairs with one tree"),
        [
            (
                *(corpus, f"{report.sentences:,}"),
                f"{report.tree_size:.1f} ± {report.tree_size_deviation:.1f}",
                f"{report.pairs:,}",
            )
            for corpus, report in firsts
        ],
    )
    print_table(HEADER, [row(name, *item) for name in results for item in results[name].items()])


def tables() -> None:
    banks = {
        "787 Penn units": excerpt(),
        "Penn sample": whole_penn(),
        "ATIS": load("atis", "train", "test"),
        "QuestionBank": load("questionbank", "train", "test"),
    }
    print_results({name: both(bank) for name, bank in banks.items()})


def checks() -> None:
    print_results(
        {
            f"{name}.test": both(load(name, "train", "test"), start=len(load(name, "train")))
            for name in ("atis", "questionbank")
        }
    )
    every = units(whole_penn())
    starts = range(0, len(every) - EXCERPT + 1, EXCERPT)
    results = [both(every.subset(range(start, start + EXCERPT))) for start in starts]
    rows = []
    for method in results[0]:
        cells = [method]
        for measure in ("precision", "sentence_precision", "coverage"):
            values = [getattr(result[method], measure) or 0 for result in results]
            cells.append(f"{statistics.median(values):.2f} ({min(values):.2f}–{max(values):.2f})")
        rows.append(cells)
    header = (f"Median (range) of {len(results)} excerpts", "Precision", "Sentence precision")
    print_table((*header, "Coverage"), rows)


def speed() -> None:
    seconds, megabytes = run_measured([sys.executable, "-m", "experiments.paper", "excerpt"])
    print(f"The 787 units, from start-up, every method: {seconds:.1f} s, {megabytes:.0f} MB\n")

    from lepage.syntax.paper import analyse

    train = load("penn", "train")
    phrases = [words for words in units(load("penn", "test")).sentences if len(words) == 5]
    rows = []
    for name, bank in (("Penn sentences", train), ("Penn units", units(train))):
        start = time.perf_counter()
        # The first answer also pays for counting the bank's habits.
        near_misses = ((*words[:-1], "x") for words in bank.sentences if len(words) < 6)
        next(words for words in near_misses if analyse(bank, words))
        ready = time.perf_counter() - start
        times, answered = [], 0
        for words in phrases:
            start = time.perf_counter()
            answered += bool(analyse(bank, words))
            times.append(1000 * (time.perf_counter() - start))
        figures = statistics.mean(times), statistics.median(times), max(times)
        counts = f"{name}, {len(bank):,}", f"{answered} of {len(phrases)}"
        rows.append((*counts, *(f"{figure:.2f} ms" for figure in figures), f"{ready:.1f} s"))
    print_table(("Bank", "Answered", "Mean", "Median", "Slowest", "To the first answer"), rows)


if __name__ == "__main__":
    parts: dict[str, Callable[[], object]] = {
        "checks": checks,
        "speed": speed,
        "excerpt": lambda: both(excerpt()),
    }
    if sys.argv[1:] and sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]]() if sys.argv[1:] else tables()

"""The chart parser's time and memory on Penn, beside NLTK's ViterbiParser.

python -m experiments.parsing_speed start        from trees to the first parse, and from the cache
python -m experiments.parsing_speed sentences    time a sentence, on one thread
python -m experiments.parsing_speed batches      threads, processes, and a parse after bank.add
python -m experiments.parsing_speed large        a bank of 40,000 trees, made from Penn's
"""

from __future__ import annotations

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiments.common import LEPAGE, best_time, data_folder, print_table, run_measured

if TYPE_CHECKING:
    from lepage.syntax.treebank import Treebank

SENTENCE = "The new owners said that they would sell the mill before the end of the year."
_SHORT, _SAMPLE = 15, 12


def _path(name: str) -> Path:
    return data_folder() / "treebanks" / name


def _runs(title: str, bank: Path, cases: Sequence[tuple[str, list[str], dict[str, str]]]) -> None:
    rows = []
    for name, arguments, environment in cases:
        command = [*LEPAGE, "parse", "--bank", str(bank), *arguments]
        seconds, megabytes = run_measured(command, **environment)
        rows.append([name, f"{seconds:.1f} s", f"{megabytes:,.0f} MB"])
    print_table([title, "time", "peak memory"], rows)


def start() -> None:
    longest = " ".join(_path("penn.test.txt").read_text(encoding="utf-8").split()[:300])
    with tempfile.TemporaryDirectory() as folder:
        kept = {"LEPAGE_CACHE": folder, "NUMBA_CACHE_DIR": f"{folder}/kernels"}
        _runs(
            "lepage parse",
            _path("penn.train.mrg"),
            [
                ("from trees, compiling too, two threads", [SENTENCE], kept),
                ("from trees, one thread", [SENTENCE, "--no-cache", "--workers", "1"], kept),
                ("from the cache", [SENTENCE], kept),
                ("from the cache, 300 words", ["--tokenized", longest], kept),
            ],
        )


def _viterbi(train: Treebank) -> Callable[[Sequence[str]], Any]:
    """A plain PCFG with one sibling of context. Words seen once stand for unseen ones."""
    from nltk import Nonterminal, ViterbiParser, induce_pcfg

    counts = Counter(word for words in train.sentences for word in words)
    productions = []
    for tree in train:
        for position in tree.treepositions("leaves"):
            tree[position] = tree[position] if counts[tree[position]] > 1 else "<unseen>"
        tree.chomsky_normal_form(horzMarkov=1)
        productions += tree.productions()
    parser = ViterbiParser(induce_pcfg(Nonterminal("TOP"), productions), max_time=None)

    def parse(words: Sequence[str]) -> Any:
        tree = parser.parse_one([word if counts[word] > 1 else "<unseen>" for word in words])
        if tree is not None:
            tree = type(train[0]).convert(tree)
            tree.un_chomsky_normal_form()
            for position, word in zip(tree.treepositions("leaves"), words, strict=True):
                tree[position] = word
        return tree

    return parse


def sentences() -> None:
    from lepage.syntax.scoring import score
    from lepage.syntax.treebank import Treebank

    train, test = (Treebank.load(_path(f"penn.{part}.mrg")) for part in ("train", "test"))
    short = test.subset([n for n, s in enumerate(test.sentences) if len(s) <= _SHORT][:_SAMPLE])

    def ours(words: Sequence[str]) -> Any:
        return train.parse(words)[0].tree

    for words in (SENTENCE.split(), ["Prices", "rose", "."]):
        ours(words)
    rows = []
    for name, parse, gold in (
        ("lepage", ours, test),
        ("lepage", ours, short),
        ("NLTK ViterbiParser", _viterbi(train), short),
    ):
        began = time.perf_counter()
        trees = [parse(words) for words in gold.sentences]
        each = (time.perf_counter() - began) / len(gold)
        which = (
            f"all {len(gold)}" if gold is test else f"the first {len(gold)} of up to {_SHORT} words"
        )
        rows.append([name, which, f"{1000 * each:,.1f} ms", f"{score(gold, trees).f1:.1f}"])
    print_table(["parser", "test sentences", "time a sentence", "F1"], rows)


def batches() -> None:
    from lepage.syntax.treebank import Treebank

    bank, test = (Treebank.load(_path(f"penn.{part}.mrg")) for part in ("train", "test"))
    texts, added = test.sentences * 2, iter(bank)
    list(bank.parse_many(texts[:20]))

    def add() -> None:
        bank.add(next(added))
        bank.parse(SENTENCE)

    def batch(**options: Any) -> str:
        return f"{best_time(lambda: list(bank.parse_many(texts, **options)), 1):.1f} s"

    many = f"{len(texts)} sentences"
    rows = [[f"{many}, one thread", batch(workers=1)], [f"{many}, two threads", batch(workers=2)]]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        rows.append([f"{many}, two new processes", batch(executor=pool)])
        rows.append([f"{many}, the same processes again", batch(executor=pool)])
    rows.append(["`bank.add` and the next new sentence", f"{best_time(add):.2f} s"])
    print_table(["in Python, with the model loaded", "time"], rows)


def large() -> None:
    """Each tree is a Penn tree with a third of its phrases exchanged for others of their label."""
    from lepage.metric.brackets import write_tree
    from lepage.syntax.treebank import Treebank

    trees, draw = Treebank.load(_path("penn.train.mrg")).bare_trees, random.Random(0)
    by_label = defaultdict(list)
    for node in (node for tree in trees for node in tree.subtrees()):
        by_label[node.label()].append(node)

    def varied(node: Any) -> str:
        if isinstance(node[0], str):
            return write_tree(node)
        parts = (
            write_tree(draw.choice(by_label[child.label()]))
            if draw.random() < 1 / 3
            else varied(child)
            for child in node
        )
        return f"({node.label()} {' '.join(parts)})"

    with tempfile.TemporaryDirectory() as folder:
        path, kept = Path(folder, "large.mrg"), {"LEPAGE_CACHE": folder}
        path.write_text("\n".join(varied(draw.choice(trees)) for _ in range(40_000)), "utf-8")
        test = ["--tokenized", "--workers", "1", "--file", str(_path("penn.test.txt"))]
        _runs(
            "lepage parse, large bank",
            path,
            [
                ("from 40,000 trees", [SENTENCE], kept),
                ("from their cache", [SENTENCE], kept),
                ("from their cache, 230 sentences on one thread", test, kept),
            ],
        )


if __name__ == "__main__":
    tables = {table.__name__: table for table in (start, sentences, batches, large)}
    if len(sys.argv) != 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    tables[sys.argv[1]]()

"""Generation with function words left out, beside two baselines.

python -m experiments.generation        QuestionBank's test trees
python -m experiments.generation dev    three tenths of its training trees, each held out in turn
"""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nltk import Tree

from experiments.common import data_folder, print_table
from lepage.syntax.treebank import Treebank

LEFT_OUT = frozenset(["DT", "IN", "TO", "CC", "POS", "WP", "WDT", "WRB", "MD"])
Key = tuple[str | None, ...]


def emptied(tree: Tree) -> Tree:
    if isinstance(tree[0], str):
        return Tree(tree.label(), [] if tree.label() in LEFT_OUT else list(tree))
    return Tree(tree.label(), [emptied(child) for child in tree])


def contexts(words: Sequence[str], tags: Sequence[str]) -> Iterator[tuple[int, list[Key]]]:
    """For each gap: both neighbours, the next, the one before, and the tag alone."""
    shown = [tag if tag in LEFT_OUT else w.lower() for w, tag in zip(words, tags, strict=True)]
    padded = ["", *shown, ""]
    for at, tag in enumerate(tags):
        if tag in LEFT_OUT:
            left, right = padded[at], padded[at + 2]
            yield at, [(tag, left, right), (tag, None, right), (tag, left, None), (tag,)]


def baseline(train: Treebank, test: Treebank, first_context: int) -> Iterator[Sequence[str]]:
    """The commonest word in the narrowest context, from `first_context` on, that has occurred."""
    counts: dict[Key, Counter[str]] = defaultdict(Counter)
    for words, tags in zip(train.sentences, train.tags, strict=True):
        for at, keys in contexts(words, tags):
            for key in keys:
                counts[key][words[at]] += 1
    for words, tags in zip(test.sentences, test.tags, strict=True):
        guess = list(words)
        for at, keys in contexts(words, tags):
            seen = next(counts[key] for key in keys[first_context:] if key in counts)
            guess[at] = seen.most_common(1)[0][0]
        yield guess


def divisions(part: str) -> Iterator[tuple[Treebank, Treebank]]:
    folder = data_folder() / "treebanks"
    train = Treebank.load(folder / "questionbank.train.mrg")
    if part == "test":
        yield train, Treebank.load(folder / "questionbank.test.mrg")
        return
    for fold in (1, 4, 7):
        rest = (number for number in range(len(train)) if number % 10 != fold)
        yield train.subset(rest), train.subset(range(fold, len(train), 10))


def main(part: str) -> None:
    sentences: Counter[str] = Counter()
    words: Counter[str] = Counter()
    sources: Counter[tuple[str, bool]] = Counter()
    total = gaps = within_five = 0
    seconds = confidence = 0.0
    for train, test in divisions(part):
        trees = list(map(emptied, test.bare_trees))
        start = time.perf_counter()
        best = [train.generate(tree, cache=False)[0] for tree in trees]
        seconds += time.perf_counter() - start
        guesses: dict[str, list[Sequence[str]]] = {
            "Commonest word for the tag": list(baseline(train, test, 3)),
            "By neighbouring words": list(baseline(train, test, 0)),
            "lepage": [found.words for found in best],
        }
        for number, (gold, tags) in enumerate(zip(test.sentences, test.tags, strict=True)):
            places = [at for at, tag in enumerate(tags) if tag in LEFT_OUT]
            total, gaps = total + 1, gaps + len(places)
            for method, guessed in guesses.items():
                sentences[method] += tuple(guessed[number]) == gold
                words[method] += sum(guessed[number][at] == gold[at] for at in places)
            sources[best[number].source, best[number].words == gold] += 1
            confidence += best[number].confidence
            five = train.generate(trees[number], 5, cache=False)
            within_five += gold in [found.words for found in five]
    print_table(
        ("Method", f"Exact sentences of {total:,}", f"Right words of {gaps:,}"),
        [(name, f"{sentences[name] / total:.1%}", f"{words[name] / gaps:.1%}") for name in words],
    )
    print_table(
        ("Source", "Sentences", "Exact"),
        [
            (source, sources[source, True] + sources[source, False], sources[source, True])
            for source in sorted({source for source, _ in sources})
        ],
    )
    print(f"Among the first five: {within_five / total:.1%}")
    print(f"Mean confidence: {confidence / total:.2f}")
    print(f"Time, with the weighing of votes: {1000 * seconds / total:.1f} ms a sentence")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["dev"]):
        sys.exit(__doc__)
    main("dev" if sys.argv[1:] else "test")

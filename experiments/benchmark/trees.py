"""Cases for trees and treebanks. Small inputs are questions, and large ones Penn sentences."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import lepage
from experiments.benchmark.cases import Trial, Work, case, counted, peer
from experiments.benchmark.inputs import Inputs

_TO_LEARN = 300, 1500


def _label(inputs: Inputs) -> str:
    return inputs.pick("questions' trees", "Penn trees")


def _trees(inputs: Inputs, count: int) -> list[Any]:
    return [lepage.read_tree(text) for text in inputs.unseen(count)]


def _bank(inputs: Inputs, *sizes: int) -> tuple[str, lepage.Treebank]:
    label, path = inputs.bank_file(*sizes)
    return label, lepage.Treebank.load(path)


def _each(items: list[Any]) -> list[tuple[Any]]:
    return [(item,) for item in items]


@case("read_tree")
def _(inputs: Inputs) -> Trial:
    other = peer("NLTK", "nltk", lambda nltk: nltk.Tree.fromstring)
    return Trial(_label(inputs), lepage.read_tree, _each(inputs.unseen(200)), other)


@case("write_tree")
def _(inputs: Inputs) -> Trial:
    other = peer("NLTK", "nltk", lambda nltk: partial(nltk.Tree.pformat, margin=10**6))
    return Trial(_label(inputs), lepage.write_tree, _each(_trees(inputs, 200)), other)


@case("draw")
def _(inputs: Inputs) -> Trial:
    other = peer("NLTK", "nltk.tree", lambda m: lambda tree: m.TreePrettyPrinter(tree).text())
    return Trial(_label(inputs), lambda t: lepage.draw(t).text(), _each(_trees(inputs, 20)), other)


@case("distance")
def _(inputs: Inputs) -> Trial:
    def theirs(module: Any) -> Work:
        return lambda a, b: module.x_ted(module.as_lists(a), module.as_lists(b))

    work, calls = partial(lepage.distance, metric="zhang-shasha"), [*pairwise(_trees(inputs, 100))]
    other = peer("x-ted", "experiments.tree_distances", theirs)
    return Trial(f"{_label(inputs)}, Zhang-Shasha", work, calls, other)


@case("align")
def _(inputs: Inputs) -> Trial:
    return Trial(_label(inputs), lepage.align, [*pairwise(_trees(inputs, 100))])


@case("cdist")
def _(inputs: Inputs) -> Trial:
    count = inputs.pick(10, 250)
    trees = _trees(inputs, 2 * count)
    return Trial(f"{count} × {count} trees", lepage.cdist, [(trees[:count], trees[count:])])


@case("solve")
def _(inputs: Inputs) -> Trial:
    """One word changes from A to B, and another from A to C."""
    calls = []
    for tree in _trees(inputs, 20):
        b, c, places = tree.copy(True), tree.copy(True), tree.treepositions("leaves")
        b[places[0]], c[places[-1]] = "first", "last"
        calls.append((tree, b, c))
    return Trial(_label(inputs), lepage.solve, calls)


@case("Treebank.load")
def _(inputs: Inputs) -> Trial:
    def theirs(nltk: Any) -> Work:
        return lambda path: [*map(nltk.Tree.fromstring, path.read_text("utf-8").splitlines())]

    label, path = inputs.bank_file()
    return Trial(label, lepage.Treebank.load, [(path,)], peer("NLTK", "nltk", theirs))


@case("Treebank.add")
def _(inputs: Inputs) -> Trial:
    label, bank = _bank(inputs)
    return Trial(f"1 tree to {label}", bank.add, _each(inputs.unseen(50)))


@case("Treebank.subset", "Treebank.snapshot")
def _(inputs: Inputs) -> Trial:
    label, bank = _bank(inputs)
    return Trial(f"half of {label}", lambda: bank.snapshot().subset(range(0, len(bank), 2)))


@case("Treebank.match")
def _(inputs: Inputs) -> Trial:
    def theirs(rapidfuzz: Any) -> Work:
        scorer, sentences = rapidfuzz.distance.Levenshtein.distance, bank.sentences
        return lambda words: rapidfuzz.process.extract(words, sentences, scorer=scorer)

    label, bank = _bank(inputs)
    calls = _each([sentence.split() for sentence in inputs.sentences(50)])
    return Trial(f"5 nearest of {label}", bank.match, calls, peer("rapidfuzz", "rapidfuzz", theirs))


@case("Treebank.parse")
def _(inputs: Inputs) -> Trial:
    label, bank = _bank(inputs, *_TO_LEARN)
    return Trial(f"1 sentence, {label}", bank.parse, _each(inputs.sentences(20)))


@case("Treebank.parse_many")
def _(inputs: Inputs) -> Trial:
    (label, bank), count = _bank(inputs, *_TO_LEARN), inputs.pick(10, 100)
    sentences = inputs.sentences(count)
    return Trial(f"{count} sentences, {label}", lambda: list(bank.parse_many(sentences)))


@case("Treebank.generate")
def _(inputs: Inputs) -> Trial:
    label, bank = _bank(inputs)
    return Trial(f"1 tree, {label}", bank.generate, _each(_with_gaps(inputs, 20)))


def _with_gaps(inputs: Inputs, count: int) -> list[str]:
    trees = _trees(inputs, count)
    for tree in trees:
        for place in tree.treepositions("leaves")[::3]:
            tree[place] = "_"
    return [*map(lepage.write_tree, trees)]


@case("Treebank.audit")
def _(inputs: Inputs) -> Trial:
    label, path = inputs.bank_file(50, 400)
    return Trial(label, lambda: lepage.Treebank.load(path).audit())


def _gold_and_parsed(inputs: Inputs) -> tuple[str, list[Any]]:
    label, gold = inputs.bank_file(30, 3000)
    parsed = inputs.file(gold.read_text("utf-8").replace("(PP ", "(NP ").splitlines(), "parsed.mrg")
    return label, [gold, parsed]


@case("score", "Score.measures", "Score.intervals", "Score.up_to", "Score.column")
def _(inputs: Inputs) -> Trial:
    def work(*files: Any) -> object:
        score = lepage.score(*files)
        return score.up_to(40).measures(), score.intervals()

    label, files = _gold_and_parsed(inputs)
    return Trial(label, work, [files])


def _on_a_bank(inputs: Inputs, count: int, make: Callable[[int], list[str]], noun: str) -> Trial:
    label, path = inputs.bank_file(*_TO_LEARN)
    arguments = ["--bank", path, "--file", inputs.file(make(count))]
    return Trial(f"{counted(count, noun)}, {label}", arguments)


@case("lepage parse")
def _(inputs: Inputs) -> Trial:
    return _on_a_bank(inputs, inputs.pick(1, 100), inputs.sentences, "sentence")


@case("lepage generate")
def _(inputs: Inputs) -> Trial:
    return _on_a_bank(inputs, inputs.pick(1, 100), partial(_with_gaps, inputs), "tree")


@case("lepage match")
def _(inputs: Inputs) -> Trial:
    return _on_a_bank(inputs, inputs.pick(1, 500), inputs.sentences, "sentence")


@case("lepage evaluate")
def _(inputs: Inputs) -> Trial:
    return Trial(*_gold_and_parsed(inputs))


@case("lepage audit")
def _(inputs: Inputs) -> Trial:
    label, path = inputs.bank_file(50, 400)
    return Trial(label, [path])


@case("lepage draw")
def _(inputs: Inputs) -> Trial:
    count = inputs.pick(1, 100)
    return Trial(counted(count, "tree"), [inputs.file(inputs.unseen(count), "trees.mrg")])


@case("lepage fetch")
def _(inputs: Inputs) -> Trial:
    """It only checks the data folder's copy: the index leads nowhere."""
    name = inputs.pick("penn", "word2vec")
    return Trial(f"{name}, installed already", [name, "--index", inputs.path("none").as_uri()])

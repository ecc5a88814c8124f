"""Cases for inflection, clusters and grids."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import lepage
from experiments.benchmark.cases import Trial, case, counted, peer
from experiments.benchmark.inputs import Inputs


def _lexicon_file(inputs: Inputs) -> tuple[str, Path]:
    count = inputs.pick(100, 9000)
    return counted(count, "row"), inputs.file(inputs.entries[:count])


def _lexicon(inputs: Inputs) -> tuple[str, lepage.Lexicon]:
    label, path = _lexicon_file(inputs)
    return label, lepage.Lexicon.load(path)


def _questions(inputs: Inputs, count: int) -> list[tuple[str, str]]:
    return [(lemma, tag) for lemma, _, tag in inputs.entries[-count:]]


@case("Lexicon.load")
def _(inputs: Inputs) -> Trial:
    label, path = _lexicon_file(inputs)
    return Trial(label, lepage.Lexicon.load, [(path,)])


@case("Lexicon.inflect")
def _(inputs: Inputs) -> Trial:
    label, lexicon = _lexicon(inputs)
    return Trial(f"1 word, {label}", lexicon.inflect, _questions(inputs, 30))


@case("Lexicon.inflect_many", "Lexicon.inflect_stream")
def _(inputs: Inputs) -> Trial:
    (label, lexicon), count = _lexicon(inputs), inputs.pick(10, 1000)
    return Trial(f"{count:,} words, {label}", lexicon.inflect_many, [(_questions(inputs, count),)])


@case("Lexicon.paradigm")
def _(inputs: Inputs) -> Trial:
    label, lexicon = _lexicon(inputs)
    return Trial(f"1 lemma, {label}", lexicon.paradigm, [q[:1] for q in _questions(inputs, 5)])


@case("Lexicon.analyse", "Lexicon.analyse_stream")
def _(inputs: Inputs) -> Trial:
    label, lexicon = _lexicon(inputs)
    return Trial(f"1 form, {label}", lexicon.analyse, [row[1:2] for row in inputs.entries[-10:]])


@case("Lexicon.score")
def _(inputs: Inputs) -> Trial:
    (label, lexicon), count = _lexicon(inputs), inputs.pick(10, 1000)
    return Trial(f"{count:,} words, {label}", lexicon.score, [(inputs.entries[-count:],)])


def _words(inputs: Inputs, small: int = 200, large: int = 10_000) -> tuple[str, list[str]]:
    """Forms of the same lemmas, which make more analogies than random words do."""
    count = inputs.pick(small, large)
    words = dict.fromkeys(word for row in sorted(inputs.entries) for word in row[:2])
    return counted(count, "word"), list(words)[:count]


@case("clusters")
def _(inputs: Inputs) -> Trial:
    label, words = _words(inputs, large=2000)
    other = peer("Nlg", "nlg.pipeline", lambda nlg: nlg.words2clusters)
    return Trial(label, lambda words: list(lepage.clusters(words)), [(words,)], other)


@case("grids")
def _(inputs: Inputs) -> Trial:
    label, words = _words(inputs)
    return Trial(label, lepage.grids, [(words,)])


@case("Clusters.save")
def _(inputs: Inputs) -> Trial:
    found = lepage.clusters(_words(inputs)[1])
    return Trial(counted(len(found), "cluster"), partial(found.save, inputs.path("clusters.txt")))


@case("Clusters.load", "Clusters.of")
def _(inputs: Inputs) -> Trial:
    found = lepage.clusters(_words(inputs, large=2000)[1])
    found.save(path := inputs.path("clusters.txt"))
    return Trial(counted(len(found), "cluster"), partial(lepage.Clusters.load, path))


@case("Grid.parse", "Grid.completed", "Grid.proposals")
def _(inputs: Inputs) -> Trial:
    lines = [str(grid) for grid in lepage.grids(_words(inputs)[1], saturation=0.4)]
    label = counted(len(lines), "grid")
    return Trial(label, lambda: [lepage.Grid.parse(line).completed() for line in lines])


@case("lepage inflect")
def _(inputs: Inputs) -> Trial:
    (label, path), count = _lexicon_file(inputs), inputs.pick(1, 1000)
    arguments = ["--lexicon", path, "--file", inputs.file(_questions(inputs, count))]
    return Trial(f"{counted(count, 'word')}, {label}", arguments)


@case("lepage clusters")
def _(inputs: Inputs) -> Trial:
    label, words = _words(inputs)
    return Trial(label, ["--list", inputs.file(words)])


@case("lepage grids")
def _(inputs: Inputs) -> Trial:
    label, words = _words(inputs)
    return Trial(label, ["--list", "--fill", inputs.file(words)])

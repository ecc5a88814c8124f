"""Cases for the probes of a vector space."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lepage
from experiments.benchmark.cases import Trial, case, counted
from experiments.benchmark.inputs import Inputs
from experiments.benchmark.vectors import gensim

Lists = tuple[str, list[list[Any]]]


def _ratings(inputs: Inputs) -> Lists:
    pairs = inputs.known_rows(inputs.pick(50, 3000), 2)
    return counted(len(pairs), "pair"), [[(a, b, inputs.chance.random()) for a, b in pairs]]


def _choices(inputs: Inputs) -> Lists:
    rows = inputs.known_rows(inputs.pick(50, 3000), 5)
    return counted(len(rows), "question"), [rows]


def _pairs(inputs: Inputs) -> Lists:
    pairs = inputs.known_rows(inputs.pick(10, 100), 2)
    return counted(len(pairs), "pair"), [pairs]


def _lists(inputs: Inputs, count: int, small: int, large: int) -> Lists:
    size = inputs.pick(small, large)
    return f"{count} × " * (count > 1) + counted(size, "word"), inputs.known_rows(count, size)


def _probe(name: str, command: str | None, lists: Callable[[Inputs], Lists]) -> None:
    """The function and the command of a probe that takes vectors and lists."""

    @case(f"probes.{name}")
    def _(inputs: Inputs) -> Trial:
        label, arguments = lists(inputs)
        work = getattr(lepage.probes, name)
        return Trial(inputs.about_vectors(label), work, [(inputs.vectors, *arguments)])

    if command:
        _command(command, lists)


def _command(command: str, lists: Callable[[Inputs], Lists], writes: bool = False) -> None:
    @case(f"lepage vectors {command}")
    def _(inputs: Inputs) -> Trial:
        label, arguments = lists(inputs)
        if command == "synonyms":
            arguments = [[[*row, row[1]] for row in arguments[0]]]
        output = ["--output", inputs.path("out.bin")] * writes
        options = ["--vectors", inputs.vector_file, *output]
        return Trial(inputs.about_vectors(label), [*map(inputs.file, arguments), *options])


@case("probes.similarity")
def _(inputs: Inputs) -> Trial:
    label, (ratings,) = _ratings(inputs)
    vectors, path = inputs.vectors, inputs.file(ratings)
    return Trial(
        inputs.about_vectors(label),
        lambda: lepage.probes.similarity(vectors, lepage.probes.read_ratings(path)),
        peer=gensim(inputs, lambda keyed: partial(keyed.evaluate_word_pairs, path)),
    )


_command("similarity", _ratings)
_probe("synonyms", "synonyms", _choices)
_probe("offsets", "offsets", _pairs)
_probe("dendrogram", "dendrogram", partial(_lists, count=1, small=20, large=1000))
_probe("word_map", "map", partial(_lists, count=1, small=20, large=200))
_probe("weat", "weat", partial(_lists, count=4, small=8, large=100))
_probe("relative_norms", "norms", partial(_lists, count=3, small=20, large=1000))
_probe("direction", "direction", _pairs)
_probe("debias", None, _pairs)
_command("debias", _pairs, writes=True)
_command("remains", _pairs)


@case("probes.remaining_bias")
def _(inputs: Inputs) -> Trial:
    label, (pairs,) = _pairs(inputs)
    calls = [(inputs.vectors, lepage.probes.debias(inputs.vectors, pairs), pairs)]
    return Trial(inputs.about_vectors(label), lepage.probes.remaining_bias, calls)


def _two_spaces(inputs: Inputs) -> tuple[lepage.Vectors, lepage.Vectors]:
    old = inputs.vectors
    return old, lepage.Vectors(old.words, old.matrix[:, ::-1] + old.matrix[::-1] / 2)


def _change(name: str, writes: bool) -> None:
    @case(f"probes.{name}")
    def _(inputs: Inputs) -> Trial:
        return Trial(inputs.about_vectors(), getattr(lepage.probes, name), [_two_spaces(inputs)])

    @case(f"lepage vectors {name}")
    def _(inputs: Inputs) -> Trial:
        _two_spaces(inputs)[1].save(new := inputs.path("new.bin"))
        output = ["--output", inputs.path("out.bin")] * writes
        return Trial(inputs.about_vectors(), [inputs.vector_file, new, *output])


_change("align", writes=True)
_change("displacement", writes=False)


def _about_speeches(inputs: Inputs) -> str:
    return inputs.pick("the inaugural speeches", "all the speeches")


def _corpus(inputs: Inputs) -> Any:
    return lepage.probes.Corpus.load(*inputs.speeches, skip_bad_bytes=True)


@case("probes.Corpus.load", "probes.Corpus.periods", "probes.Corpus.between")
def _(inputs: Inputs) -> Trial:
    return Trial(_about_speeches(inputs), lambda: _corpus(inputs).between(1800, 2000).periods())


@case("probes.Corpus.of")
def _(inputs: Inputs) -> Trial:
    texts = inputs.some(inputs.sentences(500), inputs.pick(100, 20_000))
    return Trial(counted(len(texts), "sentence"), lepage.probes.Corpus.of, [(texts,)])


@case("probes.train")
def _(inputs: Inputs) -> Trial:
    return Trial(_about_speeches(inputs), lepage.probes.train, [(_corpus(inputs),)])


@case("probes.laws_of_change")
def _(inputs: Inputs) -> Trial:
    return Trial(
        _about_speeches(inputs), lepage.probes.laws_of_change, [(_corpus(inputs).periods(),)]
    )


@case("lepage vectors train")
def _(inputs: Inputs) -> Trial:
    options = ["--skip-bad-bytes", "--output", inputs.path("out.bin")]
    return Trial(_about_speeches(inputs), [*inputs.speeches, *options])


@case("lepage vectors laws")
def _(inputs: Inputs) -> Trial:
    return Trial(_about_speeches(inputs), [*inputs.speeches, "--skip-bad-bytes"])


@case("plot", "Plot.svg", "Plot.save")
def _(inputs: Inputs) -> Trial:
    label, (pairs,) = _pairs(inputs)
    found, path = lepage.probes.offsets(inputs.vectors, pairs), inputs.path("offsets.svg")
    return Trial(label, lambda: lepage.plot(found).save(path))


_READERS = ("words", "pairs", "ratings", "questions", "shares", "weat")


@case(*(f"probes.read_{name}" for name in _READERS))
def _(inputs: Inputs) -> Trial:
    rows = inputs.known_rows(inputs.pick(50, 5000), 4)
    roles = "first_target", "second_target", "first_attribute", "second_attribute"
    weat = {role: {"name": role, "words": [r[n] for r in rows]} for n, role in enumerate(roles)}
    files: list[Path] = [
        inputs.file(row[:1] for row in rows),
        inputs.file(row[:2] for row in rows),
        inputs.file([*row[:2], 0.5] for row in rows),
        inputs.file([*row, row[1]] for row in rows),
        inputs.file([row[0], 0.5] for row in rows),
        inputs.file([json.dumps([weat])], "weat.json"),
    ]
    readers = [getattr(lepage.probes, f"read_{name}") for name in _READERS]
    return Trial(
        f"a file of {len(rows):,} rows each",
        lambda: [read(file) for read, file in zip(readers, files, strict=True)],
    )

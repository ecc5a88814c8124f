"""Cases for word vectors, and their comparison with strings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import lepage
from experiments.benchmark.cases import Peer, Trial, Work, case, counted, peer
from experiments.benchmark.inputs import Inputs


def gensim(inputs: Inputs, make: Callable[[Any], Work]) -> Peer:
    """A peer that is made from the same vectors in gensim."""

    def keyed(models: Any) -> Work:
        vectors = models.KeyedVectors(inputs.vectors.dimension)
        vectors.add_vectors(list(inputs.vectors.words), inputs.vectors.matrix)
        return make(vectors)

    return peer("gensim", "gensim.models", keyed)


def _most_similar(keyed: Any) -> Work:
    return lambda a, b, c: keyed.most_similar([b, c], [a], topn=5)


def _triples(inputs: Inputs, small: int, large: int) -> tuple[str, list[list[str]]]:
    count = inputs.pick(small, large)
    triples = [question[:3] for question in inputs.questions(count)]
    return inputs.about_vectors(counted(count, "question")), triples


@case("Vectors.load")
def _(inputs: Inputs) -> Trial:
    other = peer(
        "gensim",
        "gensim.models",
        lambda m: partial(m.KeyedVectors.load_word2vec_format, binary=True),
    )
    return Trial(inputs.about_vectors(), lepage.Vectors.load, [(inputs.vector_file,)], other)


@case("Vectors.save")
def _(inputs: Inputs) -> Trial:
    other = gensim(inputs, lambda keyed: partial(keyed.save_word2vec_format, binary=True))
    return Trial(inputs.about_vectors(), inputs.vectors.save, [(str(inputs.path("v.bin")),)], other)


@case("Vectors.find")
def _(inputs: Inputs) -> Trial:
    other = gensim(inputs, lambda keyed: keyed.get_index)
    return Trial(inputs.about_vectors(), inputs.vectors.find, inputs.known_rows(500, 1), other)


@case("Vectors.nearest")
def _(inputs: Inputs) -> Trial:
    other = gensim(inputs, lambda keyed: keyed.most_similar)
    return Trial(inputs.about_vectors(), inputs.vectors.nearest, inputs.known_rows(30, 1), other)


@case("Vectors.solve")
def _(inputs: Inputs) -> Trial:
    calls, other = inputs.known_rows(30, 3), gensim(inputs, _most_similar)
    return Trial(inputs.about_vectors(), inputs.vectors.solve, calls, other)


@case("Vectors.solve_many")
def _(inputs: Inputs) -> Trial:
    label, triples = _triples(inputs, 10, 1000)
    other = gensim(inputs, lambda keyed: lambda rows: [_most_similar(keyed)(*row) for row in rows])
    return Trial(label, inputs.vectors.solve_many, [(triples,)], other)


@case("compare")
def _(inputs: Inputs) -> Trial:
    work = partial(lepage.compare, vectors=inputs.vectors)
    return Trial(inputs.about_vectors(), work, inputs.known_rows(20, 3))


@case("compare_many")
def _(inputs: Inputs) -> Trial:
    label, triples = _triples(inputs, 10, 5000)
    return Trial(label, lepage.compare_many, [(triples, inputs.vectors)])


@case("read_questions")
def _(inputs: Inputs) -> Trial:
    count = inputs.pick(100, 50_000)
    path = inputs.file(inputs.questions(count))
    return Trial(counted(count, "question"), lepage.read_questions, [(path,)])


@case("score_questions", "Report.as_dict")
def _(inputs: Inputs) -> Trial:
    questions, vectors = inputs.questions(inputs.pick(10, 5000)), inputs.vectors
    label = inputs.about_vectors(counted(len(questions), "question"))
    return Trial(label, lambda: lepage.score_questions(questions, vectors).as_dict())


@case("lepage compare")
def _(inputs: Inputs) -> Trial:
    count = inputs.pick(1, 5000)
    questions = inputs.questions(count)
    asked: list[Any] = inputs.pick(questions[0][:3], ["--file", inputs.file(questions)])
    label = inputs.about_vectors(counted(count, "question"))
    return Trial(label, [*asked, "--vectors", inputs.vector_file])


@case("html_report")
def _(inputs: Inputs) -> Trial:
    count = inputs.pick(1, 40)
    rows = [(*row, f"kind {n % count}") for n, row in enumerate(inputs.questions(50 * count))]
    report = lepage.score_questions(rows, inputs.vectors)
    return Trial(f"{len(rows):,} questions", lepage.html_report, [(report,)])

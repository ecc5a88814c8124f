"""Fits the hybrid's ranker.

`write` fits it to all the tuning pairs and writes lepage/vectors/hybrid/weights.json. `held-out`
fits it to three rows of four, and scores it on the fourth.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiments.common import print_table
from experiments.hybrid_data import Table, questions_from, rows_in, sample_vectors, tuning_tables
from lepage import distance, solve_many
from lepage.display.report import percent
from lepage.files import write_whole
from lepage.vectors.arrays import Floats, Rows, directions
from lepage.vectors.hybrid.candidates import gather
from lepage.vectors.hybrid.features import features_of
from lepage.vectors.hybrid.ranker import WEIGHTS, Network, winners
from lepage.vectors.questions import Question
from lepage.vectors.space import Vectors

EACH = 300
SMALL_SPACES = 400
UNITS = 48
EPOCHS = 20
BATCH = 128
RATE = 0.01
DECAY = 0.15
FIRSTS = ("solver", "models", "3cosmul")


class Lesson(NamedTuple):
    """Candidates end to end: their features, their questions, and which are right."""

    names: list[str]
    inputs: Floats
    questions: Rows
    right: NDArray[np.bool_]


def _crowded(vectors: Vectors, asked: Sequence[Question], seed: int) -> Vectors:
    """The space as a larger corpus would leave it: with more rare forms, and with misspellings."""
    draw = np.random.default_rng(seed)

    def blurred(vector: Floats) -> Floats:
        noise = directions(draw.standard_normal(vectors.dimension, np.float32))
        return directions(directions(vector) + draw.uniform(0.5, 1.4) * noise).astype(np.float32)

    offsets: dict[str, list[Floats]] = {}
    for a, b, category in dict.fromkeys((*question[:2], question.category) for question in asked):
        if a in vectors and b in vectors and len(a) < len(b):
            offsets.setdefault(category, []).append(vectors[b] - vectors[a])
    means = {category: np.mean(found, axis=0) for category, found in offsets.items()}
    added: dict[str, Floats | None] = {}
    for question, guess in zip(asked, solve_many([q[:3] for q in asked]), strict=True):
        c, (d, *_) = question.c, question.answers
        if c in vectors and d not in vectors and d not in added and len(c) < len(d):
            mean = means.setdefault(question.category, blurred(vectors[c]) / 2)
            added[d] = blurred(vectors[c] + 1.5 * mean) if draw.random() < 0.6 else None
        near = vectors[d] if d in vectors else added.get(d)
        if guess and guess not in vectors and guess not in added and guess not in question.answers:
            plausible = near is not None and distance(guess, d) < 4 and draw.random() < 0.3
            added[guess] = blurred(near) if near is not None and plausible else None
    new = {word: vector for word, vector in added.items() if vector is not None}
    return Vectors([*vectors.words, *new], np.vstack([vectors.matrix, *new.values()]))


def spaces(vectors: Vectors, asked: Sequence[Question]) -> Iterator[Vectors]:
    """The sample, and worse or other spaces made from it, lest the ranker learn its scale."""
    draw = np.random.default_rng(0)
    yield vectors
    yield vectors
    yield _crowded(vectors, asked, 1)
    kept = np.flatnonzero(draw.random(len(vectors)) < 0.7)
    yield Vectors([vectors.words[row] for row in kept], vectors.matrix[kept])
    # Without some endings, a change that the user brings has few models, or none.
    rare = ("'s", "ness", "less", "able", "ment", "ful", "est", "ly")
    kept = np.flatnonzero([not w.endswith(rare) or draw.random() < 0.03 for w in vectors.words])
    yield Vectors([vectors.words[row] for row in kept], vectors.matrix[kept])
    # With fewer dimensions, or a common direction, all cosines are higher.
    _, axes = np.linalg.eigh(vectors.matrix.T @ vectors.matrix)
    yield Vectors(vectors.words, vectors.matrix @ axes[:, -100:])
    crowded = _crowded(vectors, asked, 2)
    yield Vectors(crowded.words, crowded.matrix + 0.025)
    noise = draw.normal(0.03, 0.035, vectors.matrix.shape)
    yield Vectors(vectors.words, vectors.matrix + noise)


def small_lessons(
    vectors: Vectors, tables: dict[str, Table], banned: set[frozenset[str]], part: str
) -> Iterator[Lesson]:
    """Spaces of a few dozen words, as teachers make them.

    Some are cut from the sample. In the others, a word is the sum of a vector for its row of the
    table and one for its column.
    """
    draw = random.Random(0)
    for seed in range(SMALL_SPACES):
        normal = partial(np.random.default_rng(seed).normal, size=draw.choice([6, 12, 30, 100]))
        names = draw.sample(sorted(tables), draw.randint(1, 4))
        pool = {name: rows_in(tables[name], part) for name in names}
        few = {name: draw.sample(rows, draw.randint(3, 8)) for name, rows in pool.items()}
        planted, noise, kept = {}, draw.uniform(0, 0.4), draw.choice([0.7, 0.9, 1])
        if seed % 3 == 2:  # One offset serves pairs that are spelt in all sorts of ways.
            every = [rows_in(table, part) for table in tables.values()]
            few, kept = {"any": [draw.choice(rows)[:2] for rows in draw.sample(every, 6)]}, 1
        for rows in few.values():
            columns = [normal(0, draw.uniform(0.3, 1 + seed % 2)) for _ in rows[0]]
            for row in rows:
                stem = normal()
                for word, column in zip(row, columns, strict=True):
                    if draw.random() < kept:
                        planted[word] = stem + column + normal(0, noise)
        real = {word: vectors[word] for word in planted if word in vectors}
        asked = list(questions_from(few, 15, seed, banned))
        if asked and real:
            yield lesson(Vectors.load(planted if seed % 3 else real), asked)


def lesson(vectors: Vectors, asked: Sequence[Question]) -> Lesson:
    found = gather(vectors, [question[:3] for question in asked], exact_case=False)
    features = features_of(vectors, found)
    pairs = zip(found.questions.tolist(), found.spelling.tolist(), strict=True)
    right = np.array([found.words[word] in asked[number].answers for number, word in pairs])
    inputs = np.array(list(features.values()), np.float32).T
    return Lesson(list(features), inputs, found.questions, right)


def _gradients(network: Network, inputs: Floats, sizes: Rows, right: Floats) -> list[Floats]:
    """Of the mean, over questions, of -log P(a right candidate) under a softmax."""
    starts = np.cumsum(sizes) - sizes
    active = np.maximum(inputs @ network.hidden + network.bias, 0)
    scores = active @ network.output
    odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-20
    everyone, wanted = (
        part / np.repeat(np.add.reduceat(part, starts), sizes) for part in (odds, odds * right)
    )
    error = (everyone - wanted) / np.float32(len(sizes))
    back = np.outer(error, network.output) * (active > 0)
    return [inputs.T @ back, back.sum(axis=0), error @ active]


def fit(lessons: Sequence[Lesson]) -> Network:
    """AdamW, on standardised features and the questions that have a right candidate."""
    inputs = np.concatenate([lesson.inputs for lesson in lessons])
    right = np.concatenate([lesson.right for lesson in lessons]).astype(np.float32)
    sizes = np.concatenate([np.bincount(lesson.questions) for lesson in lessons])
    starts = np.cumsum(sizes) - sizes
    useful = np.flatnonzero(np.add.reduceat(right, starts))
    centre, spread = inputs[::7].mean(axis=0), inputs[::7].std(axis=0) + 0.05
    inputs = np.ascontiguousarray((inputs - centre) / spread)
    draw = np.random.default_rng(0)
    shapes = (inputs.shape[1], UNITS), (UNITS,), (UNITS,)
    weights = [draw.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    network = Network(lessons[0].names, *weights)
    means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(draw.permutation(useful), len(useful) // BATCH + 1)
    ]
    for step, batch in enumerate(batches):
        counts = sizes[batch]
        rows = np.repeat(starts[batch] - np.cumsum(counts) + counts, counts) + np.arange(
            counts.sum()
        )
        rate = RATE * min(step / 100, 1 - step / len(batches))
        gradients = _gradients(network, inputs[rows], counts, right[rows])
        for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * (mean / (np.sqrt(square) + 1e-6) + DECAY * weight)
    hidden = network.hidden / spread[:, None]
    return network._replace(hidden=hidden, bias=network.bias - centre @ hidden)


def write(network: Network) -> None:
    rows = dict(zip(network.names, network.hidden, strict=True))
    rows |= {"bias": network.bias, "output": network.output}
    lines = (
        f"{json.dumps(name)}: {[round(value, 3) for value in row.tolist()]}"
        for name, row in rows.items()
    )
    write_whole(WEIGHTS, "{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    if sys.argv[1:] not in (["write"], ["held-out"]):
        sys.exit(__doc__)
    vectors, part = sample_vectors(), "all" if sys.argv[1] == "write" else "fit"
    tables, banned = tuning_tables(vectors)

    def asked(seed: int, part: str) -> list[Question]:
        return list(questions_from(tables, EACH, seed, banned, part))

    variants = enumerate(spaces(vectors, asked(99, part)))
    lessons = [lesson(space, asked(seed, part)) for seed, space in variants]
    network = fit([*lessons, *small_lessons(vectors, tables, banned, part)])
    if part == "all":
        write(network)
        return
    held = asked(0, "held out")
    test = lesson(vectors, held)
    right = test.right[winners(test.questions, network.scores(test.inputs))]
    firsts = (test.inputs[:, test.names.index(f"place in {name}")] == 1 for name in FIRSTS)
    columns = [np.bincount(test.questions, test.right & first) > 0 for first in firsts]
    columns += [right, np.bincount(test.questions, test.right) > 0]
    groups = np.array([question.group for question in held])
    print_table(
        ["Held-out pairs", "Solver", "Models", "3CosMul", "Hybrid", "Any candidate"],
        (
            [group, *(percent(column[groups == group].mean()) for column in columns)]
            for group in dict.fromkeys(groups)
        ),
    )


if __name__ == "__main__":
    main()

"""The questions that tune the hybrid. No pair of a test set is among them."""

import random
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from experiments.common import data_folder
from lepage.vectors.questions import Question, read_questions
from lepage.vectors.space import Vectors

TEST_SETS = {"Google": "questions-words.txt", "MSR": "msr.csv", "BATS": "BATS_3.0"}

Table = list[tuple[str, ...]]


def sample_vectors() -> Vectors:
    return Vectors.load(data_folder() / "nltk_data" / "models" / "word2vec_sample.zip")


def test_questions(name: str) -> list[Question]:
    return read_questions(data_folder() / "word-tests" / TEST_SETS[name])


def _key(first: str, second: str) -> frozenset[str]:
    return frozenset((first.lower(), second.lower()))


def _test_pairs() -> set[frozenset[str]]:
    pairs = set()
    for name in TEST_SETS:
        questions = test_questions(name)
        pairs |= {_key(*pair) for pair in {question[:2] for question in questions}}
        for c, answers in {question[2:4] for question in questions}:
            pairs |= {_key(c, answer) for answer in answers}
    return pairs


def _written_tables() -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for line in Path(__file__).with_name("hybrid_pairs.txt").read_text("utf-8").splitlines():
        if line.startswith(": "):
            table = tables[line[2:]] = []
        elif line and not line.startswith("#"):
            table += [tuple(row.split()) for row in line.split(", ")]
    return tables


def _invented_tables(words: list[str]) -> dict[str, Table]:
    """Affixes of which the vocabulary has no example, as in a language that it hardly covers."""
    draw = random.Random(0)
    return {
        f"invented {frame}": [(word, frame.format(word)) for word in draw.sample(words, 12)]
        for frame in ("{}'o", "{}uq", "{}-ka", "zu{}", "vo{}x")
    }


def conll_tables(name: str, vectors: Vectors) -> dict[str, Table]:
    """Lemmas and forms by tag, with as many rare lemmas as lemmas that the vectors know."""
    tables: dict[str, Table] = {}
    rare = 0
    for line in (data_folder() / "conll2018" / name).read_text("utf-8").splitlines():
        lemma, form, tag = line.split("\t")
        if form != lemma and " " not in form and (lemma in vectors or rare > 0):
            rare += 1 if lemma in vectors else -1
            tables.setdefault(f"lexicon {tag}", []).append((lemma, form))
    return tables


def rows_in(table: Table, part: str) -> Table:
    """The part "fit" takes three rows of four, "held out" the fourth, and "all" all."""
    return [row for at, row in enumerate(table) if part == "all" or (at % 4 > 0) == (part == "fit")]


def questions_from(
    tables: dict[str, Table], each: int, seed: int, banned: set[frozenset[str]], part: str = "all"
) -> Iterator[Question]:
    """About `each` questions a table, more for one of many columns."""
    draw = random.Random(seed)
    for name, table in tables.items():
        rows = rows_in(table, part)
        columns = list(permutations(range(len(table[0])), 2))
        for x, y in columns:
            pairs = [(row[x], row[y]) for row in rows if _key(row[x], row[y]) not in banned]
            # Derivation is mostly asked from the base to the derived word.
            share = 0.3 if x > y and name.startswith("derivation") else 1
            share *= 0.25 if name.startswith("invented") else 1
            share *= min(len(columns), 6) ** 1.8 / len(columns) / 3.5
            examples = draw.sample(pairs, min(len(pairs), 25))
            for _ in range(round(each * share) if len(pairs) > 2 else 0):
                (a, b), (c, _) = draw.choice(examples), draw.choice(pairs)
                if a != c:
                    answers = tuple({second: None for first, second in pairs if first == c})
                    yield Question(a, b, c, answers, name, name.split()[0])


def tuning_tables(vectors: Vectors) -> tuple[dict[str, Table], set[frozenset[str]]]:
    """The tables, and the pairs that must not be used."""
    tables = _written_tables()
    tables |= _invented_tables([row[0] for table in tables.values() for row in table])
    tables |= conll_tables("english-train-high", vectors)
    # Rare verbs as the examples for common ones, many of them irregular, and the reverse.
    for column, tag in ((3, "V;PST"), (4, "V;V.PTCP;PST")):
        rare = [pair for pair in tables[f"lexicon {tag}"] if pair[1] not in vectors][:80]
        common = [(row[0], row[column]) for row in tables["inflection verbs"]]
        tables[f"lexicon mixed {tag}"] = [*rare, *common]
    return tables, _test_pairs()

"""Strings, vectors and the hybrid on the Google, MSR and BATS questions.

sets                     the main table, on NLTK's word2vec sample
sets FILE [SET...]       the same on other vectors; a SET is Google, MSR or BATS
methods                  the vector methods and their baselines
lexicon FILE LANGUAGE    questions from a language's CoNLL 2018 dev file, on its vectors
"""

import sys
from collections.abc import Iterable

from experiments.common import print_table
from experiments.hybrid_data import (
    TEST_SETS,
    conll_tables,
    questions_from,
    sample_vectors,
    test_questions,
)
from lepage import Vectors
from lepage.display.report import percent
from lepage.vectors.scoring import BASELINES, score_questions

GROUPS = {
    "syntactic": "Google, syntactic",
    "semantic": "Google, semantic",
    "all": "MSR",
    "1_Inflectional_morphology": "BATS, inflection",
    "2_Derivational_morphology": "BATS, derivation",
    "3_Encyclopedic_semantics": "BATS, encyclopedic",
    "4_Lexicographic_semantics": "BATS, lexicographic",
}


def sets(vectors: Vectors, names: Iterable[str]) -> None:
    rows = {}
    for name in names:
        report = score_questions(test_questions(name), vectors, "3cosmul")
        for tally in report.groups or [report.total]:
            shares = [tally.accuracy(system) for system in ("string", "vector", "hybrid")]
            covered = [tally.accuracy(system, covered=True) for system in ("vector", "hybrid")]
            figures = map(percent, [tally.covered / tally.questions, *shares, *covered])
            rows[tally.name] = [f"{tally.questions:,}", *figures]
    header = ["Questions", "Number", "Covered", "Strings", "3CosMul", "Hybrid"]
    print_table(
        [*header, "3CosMul, of covered", "Hybrid, of covered"],
        ([title, *rows[name]] for name, title in GROUPS.items() if name in rows),
    )


def methods(vectors: Vectors) -> None:
    asked = [
        question
        for question in test_questions("Google")
        if vectors.rows([*question[:3], *question.answers], exact_case=True).min() >= 0
    ]
    right = {}
    for method in ("euclidean", "3cosadd", "3cosmul", "3cosavg", "lrcos"):
        right[method] = score_questions(asked, vectors, method, exact_case=True).total.right
    counts = {f"`{method}`": tally["vector"] for method, tally in right.items()}
    counts |= {f"`{name}`": right["3cosadd"][name] for name in BASELINES[:3]}
    counts["`3cosadd`, reversed"] = right["3cosadd"]["reversed"]
    kept = score_questions(asked, vectors, exclude=False, exact_case=True)
    counts["`3cosadd`, question words kept"] = kept.total.right["vector"]
    print_table(
        ["Method", f"Right, of {len(asked):,}", "Percent"],
        ([name, f"{count:,}", percent(count / len(asked))] for name, count in counts.items()),
    )


def lexicon(vectors: Vectors, language: str) -> None:
    asked = questions_from(conll_tables(f"{language}-dev", vectors), 20, 0, set())
    print(score_questions(asked, vectors, "3cosmul"))


def main() -> None:
    match sys.argv[1:]:
        case ["sets"]:
            sets(sample_vectors(), TEST_SETS)
        case ["methods"]:
            methods(sample_vectors())
        case ["sets", path, *names] if set(names) <= TEST_SETS.keys():
            sets(Vectors.load(path), names or TEST_SETS)
        case ["lexicon", path, language]:
            lexicon(Vectors.load(path), language)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()

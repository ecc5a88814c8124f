"""`score_questions`: how often the strings, the vectors, the hybrid and the baselines are right."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepage.errors import InputError
from lepage.files import PathLike
from lepage.vectors import methods
from lepage.vectors.arrays import UNKNOWN, Rows
from lepage.vectors.comparison import Answers, Watch, checked_triples, same_word, with_strings
from lepage.vectors.questions import Question, as_questions, read_questions
from lepage.vectors.sources import WORD2VEC
from lepage.vectors.space import Vectors

BASELINES = ("only-b", "ignore-a", "add-opposite", "reversed")
SYSTEMS = (*Answers._fields, *BASELINES)
OUTCOMES = ("both", "string only", "vector only", "neither")
"""Which of the string answer and the vector answer are right."""

_EXAMPLES = 4
_MOST_PAIRS = 200
Flags = NDArray[np.bool_]


class Example(NamedTuple):
    """A question on which strings and vectors disagree."""

    outcome: str
    question: Question
    answers: Answers
    hybrid_right: bool


@dataclass(frozen=True)
class Tally:
    """Counts for some questions. One is covered if the vectors have its terms and an answer."""

    name: str
    group: str
    questions: int
    covered: int
    right: dict[str, int]
    right_covered: dict[str, int] = field(repr=False)
    outcomes: dict[str, int] = field(repr=False)
    examples: tuple[Example, ...] = field(repr=False)

    def accuracy(self, system: str, covered: bool = False) -> float | None:
        """The share right, of all questions or of the covered ones; None if there are none."""
        total = self.covered if covered else self.questions
        return (self.right_covered if covered else self.right)[system] / total if total else None

    def as_dict(self) -> dict[str, Any]:
        examples = [
            {"outcome": outcome, "question": question[:3], "expected": question.answers}
            | answers._asdict()
            for outcome, question, answers, _ in self.examples
        ]
        return asdict(self) | {
            "coverage": self.covered / self.questions,
            "accuracy": {system: self.accuracy(system) for system in SYSTEMS},
            "accuracy_covered": {system: self.accuracy(system, True) for system in SYSTEMS},
            "examples": examples,
        }


@dataclass(frozen=True)
class Report:
    """A tally for each category, for each group of categories, and for all the questions."""

    method: str
    exclude: bool
    exact_case: bool
    words: int
    dimension: int
    categories: tuple[Tally, ...]
    groups: tuple[Tally, ...]
    total: Tally

    def as_dict(self) -> dict[str, Any]:
        """The report as plain values, ready for JSON."""
        return vars(self) | {
            "categories": [tally.as_dict() for tally in self.categories],
            "groups": [tally.as_dict() for tally in self.groups],
            "total": self.total.as_dict(),
        }

    def __repr__(self) -> str:
        shares = (f"{system} {self.total.accuracy(system):.1%}" for system in Answers._fields)
        return f"<Report on {self.total.questions:,} questions: {', '.join(shares)}>"


def _places_by(keys: Iterable[Any]) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places


def _from_other_pairs(
    vectors: Vectors, method: str, categories: Iterable[list[int]], terms: Rows, exclude: bool
) -> Rows:
    """Answer each (a, b, c, d) from all the pairs of its category but those that hold c."""
    cases: list[tuple[Rows, int]] = []
    case_of = np.empty(len(terms), np.int64)
    for places in categories:
        pairs = np.unique(terms[places].reshape(-1, 2), axis=0)
        targets, which = np.unique(terms[places, 2], return_inverse=True)
        case_of[places] = len(cases) + which
        # A large category lends an even sample, so that the work grows with its size alone.
        pairs = methods.known_pairs(pairs)
        pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
        cases += [(pairs[(pairs != c).all(axis=1)], c) for c in targets.tolist()]
    return methods.answer_cases(vectors, method, cases, exclude)[case_of]


def _vector_answers(
    vectors: Vectors, method: str, categories: Iterable[list[int]], terms: Rows, exclude: bool
) -> dict[str, list[str | None]]:
    """Of the method and of each baseline, for rows (a, b, c, d). Reversed asks b : a :: d : ?."""
    jobs = {name: (name, terms[:, :3]) for name in BASELINES[:3]}
    directed, rows = {"vector": terms, "reversed": terms[:, [1, 0, 3, 2]]}, {}
    for name, asked in directed.items():
        if method in methods.SEVERAL_PAIRS:
            rows[name] = _from_other_pairs(vectors, method, categories, asked, exclude)
        else:
            jobs[name] = method, asked[:, :3]
    found = methods.answer_all(vectors, list(jobs.values()), 1, exclude)
    rows |= {name: part.rows[:, 0] for name, part in zip(jobs, found, strict=True)}
    return {name: vectors.words_of(part) for name, part in rows.items()}


def _judged(
    vectors: Vectors, given: Iterable[str | None], right: Iterable[Sequence[str]], exact_case: bool
) -> Flags:
    def judge(word: str | None, answers: Sequence[str]) -> bool:
        return word in answers or any(same_word(vectors, word, one, exact_case) for one in answers)

    cases = list(zip(given, right, strict=True))
    verdicts = {case: judge(*case) for case in set(cases)}
    return np.fromiter(map(verdicts.__getitem__, cases), np.bool_)


@dataclass(frozen=True)
class _Marks:
    """What became of each question."""

    questions: Sequence[Question]
    answers: Sequence[Answers]
    covered: Flags
    differ: Flags
    right: dict[str, Flags]

    def tally(self, name: str, group: str, members: Sequence[int], examples: int = 0) -> Tally:
        places = np.array(members)
        covered = self.covered[places]
        right = {system: self.right[system][places] for system in SYSTEMS}
        outcomes = 2 * ~right["string"] + ~right["vector"]
        chosen = []
        for number, outcome in enumerate(OUTCOMES[1:], 1):
            found = places[(outcomes == number) & self.differ[places]]
            # Those with a vector answer say most. A fixed shuffle varies the words.
            found = np.random.default_rng(0).permutation(found) if examples else found[:0]
            found = found[np.argsort(~self.covered[found], kind="stable")][: 20 * examples]
            varied = {self.questions[place].c: place for place in found.tolist()}
            chosen += [
                Example(
                    outcome, self.questions[at], self.answers[at], bool(self.right["hybrid"][at])
                )
                for at in list(varied.values())[:examples]
            ]
        return Tally(
            *(name, group, len(places), int(covered.sum())),
            {system: int(flags.sum()) for system, flags in right.items()},
            {system: int(flags[covered].sum()) for system, flags in right.items()},
            dict(zip(OUTCOMES, np.bincount(outcomes, minlength=4).tolist(), strict=True)),
            tuple(chosen),
        )


def score_questions(
    questions: PathLike | Iterable[Sequence[Any]],
    vectors: Any = WORD2VEC,
    method: str = "3cosadd",
    *,
    exclude: bool = True,
    exact_case: bool = False,
    encoding: str = "utf-8",
    watch: Watch = iter,
) -> Report:
    """Score a file or folder of questions, or tuples `(a, b, c, answer)` with a category or none.

    A question with an unknown word counts as wrong for the vectors. "3cosavg" and "lrcos" learn
    from the other pairs of a question's category.

    >>> score_questions([("walk", "walked", "jump", "jumped")], Vectors(["walk"], [[1]]))
    <Report on 1 questions: string 100.0%, vector 0.0%, hybrid 100.0%>
    """
    method = methods.method_named(method)
    if isinstance(questions, str | os.PathLike):
        asked = read_questions(questions, encoding)
    else:
        asked = as_questions(questions)
    if not asked or not all(question.answers for question in asked):
        raise InputError("to score questions, give at least one, and each with its answer")
    triples, space = checked_triples([question[:3] for question in asked]), Vectors.load(vectors)
    expected = [question.answers for question in asked]
    first_known = {
        answers: next((row for row in space.rows(answers, exact_case) if row != UNKNOWN), UNKNOWN)
        for answers in set(expected)
    }
    terms = methods.rows_of(space, triples, 3, exact_case)
    terms = np.column_stack([terms, list(map(first_known.__getitem__, expected))])
    categories = _places_by((question.category, question.group) for question in asked)

    given = _vector_answers(space, method, categories.values(), terms, exclude)
    answers = with_strings(space, triples, given["vector"], exact_case, watch)
    given |= {"string": [one.string for one in answers], "hybrid": [one.hybrid for one in answers]}
    back = [(question.c,) for question in asked]
    right = {
        system: _judged(
            space, given[system], back if system == "reversed" else expected, exact_case
        )
        for system in SYSTEMS
    }
    differ = np.array([one.string != one.vector for one in answers])
    marks = _Marks(asked, answers, (terms != UNKNOWN).all(axis=1), differ, right)
    groups = _places_by(question.group for question in asked)
    return Report(
        *(method, exclude, exact_case, len(space), space.dimension),
        tuple(marks.tally(name, group, at, _EXAMPLES) for (name, group), at in categories.items()),
        tuple(marks.tally(name, name, places) for name, places in groups.items() if name),
        marks.tally("all", "", range(len(asked))),
    )

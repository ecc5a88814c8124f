"""The analogies solved for some questions, and the distinct forms that they gave."""

import itertools
from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from lepage.analogy.packing import TextEquations
from lepage.metric.arrays import running_total
from lepage.metric.symbols import Packed
from lepage.metric.terms import MAX_TERM
from lepage.morphology.inflection.habits import WORST_FEATURE, Habits
from lepage.morphology.inflection.letters import (
    PARTICLE_END,
    SOUNDS,
    Floats,
    Ints,
    Words,
    as_words,
    pack,
    product,
)
from lepage.morphology.inflection.particles import written_form
from lepage.morphology.inflection.rivals import best_of_each
from lepage.morphology.inflection.scripts import align
from lepage.morphology.inflection.table import Questions

# In the tags of an analogy: the one that the question asks for, or none.
ASKED, UNTAGGED = -1, -2

# An answer counts for less if the solver had to force it, and for each better answer.
_FORCED, _LATER = 0.4, 0.3
_MINOR = 0.1
_BLANKS = " " + PARTICLE_END


class Route(IntEnum):
    """How an analogy leads to a form. The last only prepares a term for another analogy."""

    SAME_TAG = 0
    NEAR_TAG = 1
    KNOWN_FORM = 2
    SAME_CONTRAST = 3
    TAG_ANALOGY = 4
    UNCHANGED = 5
    FIRST_WORD = 6
    SPLICE = 7
    BLEND = 8
    GUESS = 9


_WORTH = np.array([1, 0.1, 1, 0.5, 0.5, 0.05, 0.2, 0.1, 0.02])
_FIT_WORTH = np.array([0.22, 0.22, 0.13, 0.22, 0])


class Solved(NamedTuple):
    """Answers with their equations' places, and how much of each equation's weight they get."""

    places: Ints
    answers: Words
    trust: Floats


class Analogies(NamedTuple):
    """A row for each analogy of one route, numbered from `first` among all of a pool's.

    `premises` has the numbers of the analogies that its terms came from, or -1. The first column
    of `votes` is its weight.
    """

    route: Route
    first: int
    owners: Ints
    terms: Words
    tags: Ints
    premises: Ints
    votes: Floats


def solve_all(equations: Words, top: int = 1) -> Solved:
    """The ranked solver's answers to rows of three terms, but for blank ones."""
    listed, solvable = equations.tolist(), np.arange(len(equations))
    packed = TextEquations.plain(listed)
    if packed is None:
        # An answer of an earlier analogy can be too long to be a term.
        solvable = np.flatnonzero([max(map(len, terms)) <= MAX_TERM for terms in listed])
        packed = TextEquations.plain(equations[solvable].tolist())
    if packed is None or not len(solvable):
        return Solved(np.empty(0, np.int64), as_words([]), np.empty(0))
    packed.sounds = SOUNDS
    found = packed.rank(top)
    places = np.repeat(np.arange(len(solvable)), np.diff(found.firsts))
    trust = _LATER ** (np.arange(len(places)) - found.firsts[places])
    trust[found.forced[: len(places)]] *= _FORCED
    answers = packed.values(found)
    kept = np.array([answer.strip(_BLANKS) != "" for answer in answers], np.bool_)
    return Solved(solvable[places[kept]], as_words(answers)[kept], trust[kept])


def _joined(first: Packed, second: Packed) -> Packed:
    starts = np.append(first.starts[:-1], first.starts[-1] + second.starts)
    return Packed(np.append(first.symbols, second.symbols), starts)


class Pool:
    """After `settle`, form n answers question `owners[n]`, and the other arrays describe it."""

    def __init__(self, questions: Questions, habits: Habits) -> None:
        self.questions, self._habits = questions, habits
        self.analogies: list[Analogies] = []
        # For each of `analogies` that is settled, the number of each one's form.
        self.results: list[Ints] = []
        self._numbers: defaultdict[tuple[int, str], int] = defaultdict(itertools.count().__next__)
        self.owners = self.patterns = np.empty(0, np.int64)
        self.forms = as_words([])
        self.scripts = Packed(np.empty(0, np.int32), running_total([]))
        self.step_fits, self.fits = np.empty(0), np.empty((0, WORST_FEATURE + 1))

    def add(
        self,
        route: Route,
        owners: Ints,
        equations: Words,
        votes: Floats,
        tags: Ints | None = None,
        premises: Ints | None = None,
        top: int = 1,
    ) -> tuple[Solved, Ints]:
        """Solve the equations and keep their answers. Returns those, and their numbers."""
        solved = places, answers, trust = solve_all(equations, top)
        first = sum(len(earlier.owners) for earlier in self.analogies)
        self.analogies.append(
            Analogies(
                route,
                first,
                owners[places],
                np.column_stack((equations[places], answers)),
                np.full((len(places), 4), ASKED) if tags is None else tags[places],
                np.empty((len(places), 0), np.int64) if premises is None else premises[places],
                (votes[:, None] if votes.ndim == 1 else votes)[places] * trust[:, None],
            )
        )
        return solved, first + np.arange(len(places))

    def settle(self) -> None:
        """Number the new forms, and judge them by the lexicon's habits."""
        for batch in self.analogies[len(self.results) :]:
            pairs = zip(batch.owners.tolist(), batch.terms[:, 3].tolist(), strict=True)
            count = 0 if batch.route == Route.GUESS else len(batch.owners)
            self.results.append(np.fromiter(map(self._numbers.__getitem__, pairs), np.int64, count))
        new = list(itertools.islice(self._numbers, len(self.forms), None))
        owners = np.array([owner for owner, _ in new], np.int64)
        forms = as_words([form for _, form in new])
        scripts, patterns = align(self.questions.packed, owners, pack(forms))
        step_fits, fits = self._habits.judge(self.questions, scripts, owners)
        self.owners, self.forms = np.append(self.owners, owners), np.append(self.forms, forms)
        self.scripts, self.patterns = (
            _joined(self.scripts, scripts),
            np.append(self.patterns, patterns),
        )
        self.step_fits, self.fits = (
            np.append(self.step_fits, step_fits),
            np.vstack((self.fits, fits)),
        )

    def support(self) -> tuple[Ints, Ints, Floats]:
        """For each analogy that gave a form: its number, its form, and its weight among routes."""
        batches = list(zip(self.analogies, self.results, strict=False))
        batches = [(batch, forms) for batch, forms in batches if batch.route != Route.GUESS]
        return (
            np.concatenate([batch.first + np.arange(len(forms)) for batch, forms in batches]),
            np.concatenate([forms for _, forms in batches]),
            np.concatenate([_WORTH[batch.route] * batch.votes[:, 0] for batch, _ in batches]),
        )

    def strongest(self, top: int) -> Ints:
        """For each form, the numbers of its `top` weightiest analogies, then -1.

        Those that weigh far less than the first are left out, and so are combinations of other
        forms, unless the form has nothing else.
        """
        numbers, forms, weights = self.support()
        combined = numbers >= min(
            [batch.first for batch in self.analogies if batch.route == Route.SPLICE], default=np.inf
        )
        best = best_of_each(forms, weights - 100 * combined, len(self.forms), top)
        minor = (weights[best] < _MINOR * weights[best[:, :1]]) | combined[best]
        minor[:, :1] = False
        return np.where((best < 0) | minor, -1, numbers[best])

    def written_forms(self) -> Words:
        return as_words([*map(written_form, self.forms.tolist())])

    def rough_scores(self) -> Floats:
        """Log-odds by a fixed mixture of votes and fits, good enough to pick out the contenders."""
        _, forms, weights = self.support()
        votes = np.log(np.bincount(forms, weights, len(self.forms)) + 0.003)
        scores: Floats = 0.5 * votes + product(_FIT_WORTH, self.fits.T)
        return scores

"""From a table to weighed forms: what is learned once, and what is done for each question."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from lepage.morphology.inflection.answers import Inflection, precedents
from lepage.morphology.inflection.clues import Norms, clues_of
from lepage.morphology.inflection.habits import Habits
from lepage.morphology.inflection.letters import Floats, Ints, product
from lepage.morphology.inflection.particles import written_form
from lepage.morphology.inflection.pool import Pool
from lepage.morphology.inflection.rivals import best_of_each, log_shares
from lepage.morphology.inflection.routes import propose
from lepage.morphology.inflection.table import Table

# Habits and norms come from a seeded sample of a larger lexicon. Models come from all of it.
STUDIED_ROWS = 30_000
CHUNK, ANALOGIES = 128, 3
WEIGHTS = files(__package__) / "weights.tsv"


@cache
def _weights() -> dict[str, Floats]:
    """For each clue, its weight in each hidden unit; then the units' `bias` and `output` weights.

    `python -m experiments.tune_inflection` fits them, once for all languages.
    """
    rows = (line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines())
    return {name: np.array(numbers, np.float64) for name, *numbers in rows}


def confidences(scores: Floats, owners: Ints) -> Floats:
    """A softmax over each question's forms and one more outcome, of score 0: that none is right."""
    count = owners.max(initial=-1) + 1
    shares = log_shares(np.append(scores, np.zeros(count)), np.append(owners, np.arange(count)))
    return np.exp(shares[: len(scores)])


class Inflector:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.studied = np.arange(table.size)
        if table.size > STUDIED_ROWS:
            self.studied = np.sort(np.random.default_rng(0).choice(table.size, STUDIED_ROWS, False))
        self._habits, self._norms = Habits(table, self.studied), Norms(table, self.studied)

    def examine(self, lemmas: Sequence[str], tags: Sequence[str]) -> tuple[Pool, dict[str, Floats]]:
        """The forms that analogies propose, and the clues to each."""
        pool = propose(self.table, self._habits, self.table.ask(lemmas, tags))
        return pool, clues_of(self.table, self._norms, pool)

    def weigh(self, lemmas: Sequence[str], tags: Sequence[str]) -> tuple[Pool, Floats]:
        """The forms, and the chance that each is right. Every question has at least one."""
        pool, clues = self.examine(lemmas, tags)
        weights = _weights()
        hidden = product(np.array([weights[name] for name in clues]).T, np.array([*clues.values()]))
        scores = product(weights["output"], np.maximum(hidden + weights["bias"][:, None], 0))
        return pool, confidences(scores, pool.owners)

    def inflect(
        self, questions: Sequence[tuple[str, str]], top: int, explain: bool
    ) -> list[list[Inflection]]:
        """Up to `top` forms for each lemma and tag, best first."""
        pool, chances = self.weigh(*zip(*questions, strict=True))
        ranked = best_of_each(
            pool.owners, chances, len(questions), min(top, np.bincount(pool.owners).max())
        )
        strongest, answers = pool.strongest(ANALOGIES * explain), []
        for (lemma, tag), numbers in zip(questions, ranked, strict=True):
            # Two ways to mark a word may be written alike.
            found: dict[str, Inflection] = {}
            for n in numbers[numbers >= 0]:
                form, analogies = (
                    written_form(pool.forms[n]),
                    precedents(self.table, pool, strongest[n], tag),
                )
                found.setdefault(form, Inflection(lemma, form, tag, float(chances[n]), analogies))
            answers.append(list(found.values()))
        return answers

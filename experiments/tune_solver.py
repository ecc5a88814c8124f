"""Fit the solver's prices by coordinate descent, and print them for lepage/analogy/prices.py.

The equations come from training files, with every pair of the reporting sets left out.
"""

from pathlib import Path

import numpy as np

from experiments.equation_sets import Analogy, conll_tables, sample, sigmorphon_tables
from lepage.analogy.prices import PRICES, TABLE, Prices
from lepage.analogy.ranking import new_answers, rank
from lepage.analogy.search import new_scratch
from lepage.analogy.sounds import CODE_POINT_SOUNDS
from lepage.files import read_lines
from lepage.metric.symbols import Offsets, Symbols, starts_of
from lepage.metric.terms import code_points

# What one equation is worth. A wrong answer to a formal equation is the graver fault.
RAW, FORMAL, TEXTBOOK = 1, 2, 600
# A price must earn this much for each unit that it moves, so that noise does not move it.
FRICTION = 0.5
STEPS = (-16, -8, -4, -2, -1, 1, 2, 4, 8, 16)


def training_set() -> list[tuple[Analogy, int]]:
    lines = read_lines(Path(__file__).with_name("textbook.tsv"))
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    weighted = [((a, b, c, d), TEXTBOOK) for a, b, c, d, _ in rows]
    for tables, size in ((sigmorphon_tables(), 4000), (conll_tables("train-medium"), 400)):
        for table in tables.values():
            weighted += [(analogy, RAW) for analogy in sample(table, size, 1)]
            weighted += [(analogy, FORMAL) for analogy in sample(table, size, 1, formal=True)]
    return [((a, b, c, d), worth) for (a, b, c, d), worth in weighted if set(d) <= set(b + c)]


def fingerprints(text: Symbols, ends: Offsets) -> Offsets:
    """A number for each answer that depends on its symbols and their order."""
    symbols = text[: ends[-1]].astype(np.int64)
    return np.add.reduceat((symbols * 8191 ^ np.roll(symbols, 1) * 131 + 7) ** 2, ends[:-1])


class Objective:
    def __init__(self, weighted: list[tuple[Analogy, int]]) -> None:
        terms = [term + "\0" for analogy, _ in weighted for term in analogy[:3]]
        self.symbols, self.starts = code_points("".join(terms)), starts_of(terms)
        expected = [analogy[3] + "\0" for analogy, _ in weighted]
        self.expected = fingerprints(code_points("".join(expected)), starts_of(expected))
        self.worth = np.array([worth for _, worth in weighted])
        self.scratch, self.answers = new_scratch(), new_answers(self.starts, 1)

    def __call__(self, prices: Prices) -> int:
        """The worth of the equations whose first answer is right."""
        answers = self.answers
        rank(self.symbols, self.starts, 1, CODE_POINT_SOUNDS, prices, self.scratch, answers)
        answered = np.diff(answers.firsts) > 0
        found = fingerprints(answers.text, answers.ends[: answers.firsts[-1] + 1])
        return int(self.worth[answered][found == self.expected[answered]].sum())


def sweep(objective: Objective, prices: Prices) -> bool:
    """Move each price in turn to its best nearby value. Returns whether any moved."""
    names = [name for name, row in TABLE.items() for _ in row]
    best, moved = objective(prices), False
    for index, name in enumerate(names):
        trials = {0: best}
        for step in STEPS:
            trial = prices.copy()
            trial[index] += step
            # The search's lower bounds rest on no price being negative.
            if name == "copy" or trial[index] >= 0:
                trials[step] = objective(trial)
        step = max(trials, key=lambda step: trials[step] - FRICTION * abs(step) - 2 * bool(step))
        prices[index] += step
        best, moved = trials[step], moved or step != 0
    print(f"# worth {best:,} of {objective.worth.sum():,}", flush=True)
    return moved


def main() -> None:
    objective, prices = Objective(training_set()), PRICES.copy()
    while sweep(objective, prices):
        pass
    values = iter(prices.tolist())
    for name, row in TABLE.items():
        print(f'    "{name}": {[next(values) for _ in row]},')


if __name__ == "__main__":
    main()

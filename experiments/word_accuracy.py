"""First answers on real inflection, and how well Definition 1 describes it."""

from statistics import fmean, mean, median

import lepage
from experiments.common import print_table
from experiments.equation_sets import (
    Analogy,
    conll_tables,
    reporting_sets,
    sample,
    sigmorphon_tables,
)


def accuracy(analogies: list[Analogy], exact: bool = False) -> float:
    answers = lepage.solve_many([analogy[:3] for analogy in analogies], exact=exact)
    return 100 * fmean(
        answer == analogy[3] for answer, analogy in zip(answers, analogies, strict=True)
    )


def first_answers() -> None:
    formal, raw = reporting_sets("formal"), reporting_sets("raw")
    rows = {
        language.title(): [
            accuracy(formal[language]),
            accuracy(raw[language]),
            accuracy(formal[language], exact=True),
            accuracy(raw[language], exact=True),
        ]
        for language in formal
    }
    rows["Mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
    print_table(
        ["", "formal", "raw", "formal, exact", "raw, exact"],
        [[name, *(f"{score:.1f}" for score in scores)] for name, scores in rows.items()],
    )


def other_languages() -> None:
    tables = conll_tables("test").values()
    rows = []
    for style in ("formal", "raw"):
        sets = [sample(table, 300, 0, formal=style == "formal") for table in tables]
        scores = [accuracy(analogies) for analogies in sets if analogies]
        rows.append([style, len(scores), f"{mean(scores):.1f}", f"{median(scores):.1f}"])
    print_table(["CoNLL-SIGMORPHON 2018 test", "languages", "mean", "median"], rows)


def equalities() -> None:
    rows = []
    for language, table in sigmorphon_tables().items():
        analogies = sample(table, 5000, 0)
        held = [lepage.rectangle(*analogy).equalities for analogy in analogies]
        shares = [*map(mean, zip(*held, strict=True)), mean(map(all, held))]
        counts = []
        for a, b, c, _ in analogies[:300]:
            try:
                counts.append(float(lepage.solutions(a, b, c).count()))
            except lepage.BudgetError:
                counts.append(float("inf"))
        shares += [counts.count(count) / len(counts) for count in (0, 1, float("inf"))]
        rows.append(
            [language.title(), *(f"{100 * s:.0f}" for s in shares), f"{median(counts):,.0f}"]
        )
    print_table(
        [
            *("", "AB = CD", "AC = BD", "BC = AD", "all three"),
            *("no solution", "one solution", "past the budget", "median count"),
        ],
        rows,
    )


if __name__ == "__main__":
    first_answers()
    other_languages()
    equalities()

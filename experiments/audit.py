"""How many of the audit's first reports are planted errors, or conflicts that can be shown.

python -m experiments.audit [BANK ...]    the table, with errors in 2% of the training trees
python -m experiments.audit --fit         the weights in lepage.syntax.audit.suspicion.py
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from experiments.common import print_table
from experiments.corruption import corrupt
from experiments.parsing_data import BANKS, examples
from lepage.syntax.audit.disputes import Dispute, Place, Precedents, labels_of, with_labels
from lepage.syntax.audit.suspects import worst_cases
from lepage.syntax.audit.suspicion import Case, cross_examine
from lepage.syntax.chart.confidence import fit_curve
from lepage.syntax.chart.examples import Example

FIRST, MANY = 50, 200
REPORT_SEEDS, FIT_SEED = (2, 3, 4), 1
CONFLICT_WORTH = 0.22


def finds_error(clean: Sequence[Example], case: Case) -> bool:
    """Whether the report points at the very place that was corrupted."""
    right, given = labels_of(clean[case.tree]), labels_of(case.dispute.given)
    return any(right.get(place) != given.get(place) for place in case.dispute.places)


def outnumbered(precedents: Precedents, case: Case, context: int) -> bool:
    """Whether other trees label the same words as proposed.

    With the same neighbours a majority will do; without, it takes three and no dissent.
    """
    given, proposed = map(len, precedents.same_words(case.tree, case.dispute, context))
    return proposed > given if context else proposed >= 3 and not given


def identical_strings(trees: Sequence[Example]) -> list[Case]:
    """The baseline: a word, or a phrase's words, with other labels than most of their copies.

    The most outnumbered come first. A copy that is no phrase counts as having no label.
    """
    labels = [labels_of(tree) for tree in trees]
    phrases = {tree.words[start:end] for tree in trees for _, start, end in tree.brackets}
    copies: dict[tuple[bool, tuple[str, ...]], list[tuple[int, Place]]] = defaultdict(list)
    for index, (words, _, _) in enumerate(trees):
        for start in range(len(words)):
            copies[True, words[start : start + 1]].append((index, (start, start)))
            for end in range(start + 2, len(words) + 1):
                if words[start:end] in phrases:
                    copies[False, words[start:end]].append((index, (start, end)))
    ranked = []
    for places in copies.values():
        counts = Counter(labels[index].get(place, ()) for index, place in places)
        usual, most = counts.most_common(1)[0]
        for index, place in places:
            if (own := labels[index].get(place, ())) != usual:
                ranked.append((-most / counts[own], index, place, usual))
    cases: dict[int, Case] = {}
    for _, index, (start, end), usual in sorted(ranked):
        proposed = with_labels(trees[index].words, labels[index] | {(start, end): usual})
        dispute = Dispute(trees[index], proposed, ((start, end),), start, max(end, start + 1))
        cases.setdefault(index, Case(index, dispute, []))
    return list(cases.values())


def report(names: Sequence[str]) -> None:
    """Each figure pools three plantings."""
    rows, kinds = [], []
    for name in names:
        clean = examples(name, "train")
        firsts: dict[str, list[list[bool]]] = defaultdict(list)
        found: dict[str, Counter[str]] = defaultdict(Counter)
        total, mended = Counter[str](), 0
        for seed in REPORT_SEEDS:
            trees, planted = corrupt(clean, 0.02, seed)
            total.update(planted.values())
            precedents = Precedents(trees)
            ours = worst_cases((c for f in cross_examine(trees, precedents) for c in f), precedents)
            for method, cases in (("audit", ours), ("identical strings", identical_strings(trees))):
                firsts[method] += [
                    [finds_error(clean, c), *(outnumbered(precedents, c, k) for k in (1, 0))]
                    for c in cases[:FIRST]
                ]
                found[method].update(planted[c.tree] for c in cases[:MANY] if finds_error(clean, c))
            mended += sum(case.dispute.proposed == clean[case.tree] for case in ours[:MANY])
        for method, tests in firsts.items():
            shares = [
                *np.logical_or.accumulate(tests, 1).mean(0),
                found[method].total() / total.total(),
            ]
            rows.append([name, method, *(f"{share:.0%}" for share in shares)])
        shares = [found["audit"][kind] / count for kind, count in total.items()]
        shares.append(mended / found["audit"].total())
        kinds.append([name, *(f"{share:.0%}" for share in shares)])
    header = ["planted", "or a conflict in context", "or a conflict on the words"]
    print_table(["bank", "method", *header, f"errors found in {MANY} reports"], rows)
    print_table(["bank", *total, "mended exactly"], kinds)


def fit() -> None:
    """Tell planted errors from other disputes.

    A shown conflict is often a real error of the bank, so it counts as a part of one.
    """
    measures, truth = [], []
    for name in BANKS:
        clean = examples(name, "train")
        trees, _ = corrupt(clean, 0.06, FIT_SEED)
        precedents = Precedents(trees)
        for case in (case for fold in cross_examine(trees, precedents) for case in fold):
            is_shown = any(outnumbered(precedents, case, context) for context in (0, 1))
            measures.append(case.measures)
            truth.append(max(finds_error(clean, case), CONFLICT_WORTH * is_shown))
    print(fit_curve(np.array(measures), truth, np.zeros(len(measures[0]))).round(2).tolist())


if __name__ == "__main__":
    fit() if "--fit" in sys.argv else report(sys.argv[1:] or BANKS[:2])

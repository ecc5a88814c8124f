"""How many of the audit's first reports are planted errors, or conflicts that can be shown.

python -m experiments.audit [BANK ...]    the table, with errors in 2% of the training trees
python -m experiments.audit --fit         the weights in lepage/syntax/suspicion.py
"""

from __future__ import annotations

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from experiments.common import print_table
from experiments.corruption import corrupt
from experiments.parsing_data import BANKS, examples
from lepage.syntax.audit import worst_cases
from lepage.syntax.chart.confidence import fit_curve
from lepage.syntax.chart.examples import Example
from lepage.syntax.disputes import Dispute, Place, Precedents, labels_of, with_labels
from lepage.syntax.suspicion import Case, cross_examine

FIRST = 50
REPORT_SEED, FIT_SEED = 0, 1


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
    rows, kinds = [], []
    for name in names:
        clean = examples(name, "train")
        trees, planted = corrupt(clean, 0.02, REPORT_SEED)
        start = time.perf_counter()
        precedents = Precedents(trees)
        ours = worst_cases((c for f in cross_examine(trees, precedents) for c in f), precedents)
        seconds = time.perf_counter() - start
        for method, cases in (("audit", ours), ("identical strings", identical_strings(trees))):
            tests = np.array(
                [
                    (finds_error(clean, c), *(outnumbered(precedents, c, k) for k in (1, 0)))
                    for c in cases[:FIRST]
                ]
            )
            shares = [f"{share:.0%}" for share in np.logical_or.accumulate(tests, 1).mean(0)]
            found = sum(finds_error(clean, case) for case in cases[: 4 * FIRST])
            rows.append([name, method, *shares, f"{found} of {len(planted)}"])
        hits = [case for case in ours[: 4 * FIRST] if finds_error(clean, case)]
        mended = sum(case.dispute.proposed == clean[case.tree] for case in hits)
        by_kind = Counter(planted[case.tree] for case in hits)
        cells = [f"{by_kind[k]} of {n}" for k, n in Counter(planted.values()).items()]
        kinds.append([name, *cells, f"{mended} of {len(hits)}", f"{seconds:.0f} s"])
    header = ["planted", "or a conflict in context", "or a conflict on the words"]
    print_table(["bank", "method", *header, f"planted, in the first {4 * FIRST}"], rows)
    print_table(["bank", *dict.fromkeys(planted.values()), "mended exactly", "time"], kinds)


def fit() -> None:
    """Tell planted errors from other disputes. A shown conflict is often a real error, so only a
    quarter of those count against the audit."""
    measures, truth = [], []
    for name in BANKS:
        clean = examples(name, "train")
        trees, _ = corrupt(clean, 0.06, FIT_SEED)
        precedents = Precedents(trees)
        for number, case in enumerate(c for f in cross_examine(trees, precedents) for c in f):
            is_error = finds_error(clean, case)
            if (
                is_error
                or number % 4 == 0
                or not any(outnumbered(precedents, case, k) for k in (0, 1))
            ):
                measures.append(case.measures)
                truth.append(is_error)
    print(fit_curve(np.array(measures), truth, np.zeros(len(measures[0]))).round(2).tolist())


if __name__ == "__main__":
    fit() if "--fit" in sys.argv else report(sys.argv[1:] or BANKS[:2])

"""The probes on the word2vec sample and on the dated speeches.

python -m experiments.probes similarity    WordSim-353 and SimLex-999
python -m experiments.probes bias          WEAT, Bolukbasi, Gonen and Goldberg, Garg
python -m experiments.probes change        the inaugural and State of the Union addresses
"""

from __future__ import annotations

import sys

from experiments.common import data_folder, print_table
from experiments.hybrid_data import sample_vectors
from lepage.vectors import probes
from lepage.vectors.probes.laws import Slope

_SPLIT, _AMONG = 1970, 600


def similarity() -> None:
    vectors, rows = sample_vectors(), []
    for name, file in (("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt")):
        ratings = probes.read_ratings(data_folder() / "word-tests" / file)
        for case in ("exact", "exact, then folded"):
            found = probes.similarity(vectors, ratings, exact_case=case == "exact")
            rho = "{:.3f} ({:.2f}–{:.2f})".format(found.spearman, *found.interval)
            rows.append([name, case, rho, f"{found.covered} of {found.pairs}"])
    print_table(["ratings", "case", "Spearman (95% interval)", "pairs covered"], rows)


def bias() -> None:
    vectors, folder, rows = sample_vectors(), data_folder() / "word-tests" / "bias", []
    for names, lists in probes.read_weat(folder / "weat.json"):
        x, y, a, b = lists
        found = probes.weat(vectors, x, y, a, b)
        sides = " / ".join(names[:2]), " / ".join(names[2:])
        targets = ", ".join(f"{found.sizes[side]} of {len(lists[side])}" for side in range(2))
        rows.append([*sides, targets, f"{found.effect_size:.2f}", f"{found.p:.2g}"])
    print_table(["targets", "attributes", "targets found", "effect size", "p"], rows)

    pairs = probes.read_pairs(folder / "definitional_pairs.json")
    keep = probes.read_words(folder / "gender_specific_full.json")
    professions = probes.read_words(folder / "professions.json")
    after = probes.debias(vectors, pairs, keep, probes.read_pairs(folder / "equalize_pairs.json"))
    remains = probes.remaining_bias(vectors, after, pairs, keep)
    neutral = [word for word in professions if word not in keep]
    jobs, women, men = [
        probes.read_words(folder / f"garg_{name}.txt")
        for name in ("occupations1950", "female_pairs", "male_pairs")
    ]
    census = folder / "garg_occupation_percentages_gender_occ1950.csv"
    shares = probes.read_shares(census, column="Female", year=2015)
    fits = [
        probes.relative_norms(space, jobs, women, men, shares).fit for space in (vectors, after)
    ]
    measures = {
        "direct bias of neutral professions": [
            probes.direction(space, pairs, neutral).direct_bias for space in (vectors, after)
        ],
        **{name: getattr(remains, name) for name in ("clustering", "classifier", "neighbours")},
        "r of relative norms with women's share in 2015": [fit.r for fit in fits if fit],
    }
    rows = [[name, *(f"{value:z.3f}" for value in both)] for name, both in measures.items()]
    print_table(["measure", "before debiasing", "after"], rows)


def _slope(slope: Slope) -> str:
    return f"{slope.value:+.2f} ({slope.low:+.2f} to {slope.high:+.2f})"


def change() -> None:
    folder = data_folder() / "nltk_data" / "corpora"
    speeches = folder / "inaugural.zip", folder / "state_union.zip"
    periods = probes.Corpus.load(*speeches, skip_bad_bytes=True).periods([_SPLIT])
    old, new = map(probes.train, periods.values())
    shifts = probes.displacement(old, new, top=5, among=_AMONG, neighbours=4)
    print_table(
        ["word", "distance", *(f"{n} ({len(period):,} words)" for n, period in periods.items())],
        ([s.word, f"{s.distance:.2f}", ", ".join(s.old), ", ".join(s.new)] for s in shifts),
    )
    rows = []
    for method in ("svd", "skip-gram"):
        laws = probes.laws_of_change(periods, method)
        for name, fit in (("dated", laws.observed), ("shuffled", laws.control)):
            slopes = _slope(fit.frequency), _slope(fit.polysemy)
            rows.append([method, name, *slopes, f"{fit.mean_distance:.3f}"])
    print_table(["vectors", "speeches", "frequency", "polysemy", "mean distance"], rows)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (similarity, bias, change)}
    if not set(sys.argv[1:]) <= set(tables):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or tables:
        tables[chosen]()

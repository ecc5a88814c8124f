"""Inflection on the CoNLL-SIGMORPHON 2018 test files, and its speed.

python -m experiments.inflection [accuracy | analysis | speed] [--dev]
"""

import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

import numpy as np

from experiments.common import LEPAGE, best_time, data_folder, print_table, run_measured
from experiments.inflection_data import SIZES, languages, rows
from lepage import Lexicon

PART = "dev" if "--dev" in sys.argv else "test"
# The shared task's results: its baseline, Fam and Lepage's best system, and UZH's.
QUOTED = {"low": (38.9, 44.1, 57.2), "medium": (63.5, 77.4, 86.6), "high": (77.4, 91.1, 96.0)}
CONFIDENCES = (0, 0.3, 0.5, 0.7, 0.9, 0.99)
ANALYSED = 100
TIMED = ("english", "german", "finnish", "arabic", "navajo", "basque", "quechua")


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def accuracy() -> None:
    table, confidences, outcomes = [], [], []
    for size, count in SIZES.items():
        first, five, new_tags = [], [], []
        for language in languages(size):
            lexicon, gold = Lexicon(rows(language, f"train-{size}")), rows(language, PART)
            ranked = list(lexicon.inflect_stream([(lemma, tag) for lemma, _, tag in gold], top=5))
            pairs = list(zip(ranked, gold, strict=True))
            right = [found[0].form == entry.form for found, entry in pairs]
            first.append(fmean(right))
            five.append(fmean(entry.form in [one.form for one in found] for found, entry in pairs))
            known = set(lexicon.tags)
            new_tags += [
                hit for hit, entry in zip(right, gold, strict=True) if entry.tag not in known
            ]
            confidences += [found[0].confidence for found in ranked]
            outcomes += right
        ours = map(_percent, (fmean(first), fmean(five), fmean(new_tags)))
        table.append((f"{count:,}", len(first), *QUOTED[size], *ours))
    peers = "Baseline", "Fam and Lepage", "UZH"
    print_table(
        ("Training rows", "Languages", *peers, "`lepage`", "In the top 5", "New tags"), table
    )
    bands, hits = np.searchsorted(CONFIDENCES, confidences, "right") - 1, np.array(outcomes)
    print_table(
        ("Confidence from", *map(str, CONFIDENCES)),
        [
            ("Share of answers", *(_percent(np.mean(bands == k)) for k in range(len(CONFIDENCES)))),
            ("Right", *(_percent(hits[bands == k].mean()) for k in range(len(CONFIDENCES)))),
        ],
    )


def analysis() -> None:
    table = []
    for size, count in SIZES.items():
        means = []
        for language in languages(size):
            lexicon, gold = (
                Lexicon(rows(language, f"train-{size}")),
                rows(language, PART)[:ANALYSED],
            )
            hits = []
            ranked = lexicon.analyse_stream([entry.form for entry in gold], top=5)
            for found, (lemma, _, tag) in zip(ranked, gold, strict=True):
                readings = [(one.lemma, one.tag) for one in found]
                is_lemma = bool(found) and found[0].lemma == lemma
                hits.append((is_lemma, (lemma, tag) in readings[:1], (lemma, tag) in readings))
            means.append(np.mean(hits, 0))
        table.append((f"{count:,}", *map(_percent, np.mean(means, 0))))
    print_table(("Training rows", "Lemma", "Lemma and tag", "Both, in the top 5"), table)


def speed() -> None:
    def commanded(language: str, questions: Path) -> tuple[float, float]:
        questions.write_text(
            "".join(f"{lemma}\t{tag}\n" for lemma, _, tag in rows(language, PART)), "utf-8"
        )
        command = [*LEPAGE, "inflect", "--lexicon", str(train(language)), "--file", str(questions)]
        return min(run_measured(command) for _ in range(3))

    def train(language: str) -> Path:
        return data_folder() / "conll2018" / f"{language}-train-high"

    def called(language: str) -> tuple[float, float]:
        questions = [(lemma, tag) for lemma, _, tag in rows(language, PART)]
        whole = best_time(lambda: Lexicon.load(train(language)).inflect_many(questions), 3)
        lexicon = Lexicon.load(train(language))
        return whole, median(best_time(lambda: lexicon.inflect(*one), 1) for one in questions[:50])  # noqa: B023

    with tempfile.TemporaryDirectory() as folder:
        commands = [commanded(language, Path(folder) / "questions") for language in TIMED]
    table = []
    for language, (seconds, megabytes) in zip(TIMED, commands, strict=True):
        whole, single = called(language)
        table.append(
            (
                language.title(),
                f"{whole:.2f} s",
                f"{seconds:.2f} s",
                f"{megabytes:.0f} MB",
                f"{1000 * single:.1f} ms",
            )
        )
    print_table(
        ("10,000 rows, 1,000 questions", "Python", "Command", "Its peak", "One more `inflect`"),
        table,
    )


def main() -> None:
    parts = {"speed": speed, "accuracy": accuracy, "analysis": analysis}
    for name in [name for name in sys.argv[1:] if name in parts] or parts:
        parts[name]()


if __name__ == "__main__":
    main()

"""Equations from inflection tables: the fixed reporting sets, and samples for tuning and timing."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import Indel

from experiments.common import data_folder
from lepage.files import read_lines
from lepage.metric.symbols import nfc

Analogy = tuple[str, str, str, str]
Pair = tuple[str, str]


def _rows(path: Path) -> list[list[str]]:
    return [nfc(line).split("\t") for line in read_lines(path) if line]


def reporting_sets(style: str) -> dict[str, list[Analogy]]:
    """The `formal` or `raw` equations of each language."""
    return {
        path.name.split(".")[0]: [(a, b, c, d) for a, b, c, d in _rows(path)]
        for path in sorted((data_folder() / "equations").glob(f"*.{style}.tsv"))
    }


def is_formal(a: str, b: str, c: str, d: str) -> bool:
    """The rule that selected the `formal` sets."""
    return (
        sorted(a + d) == sorted(b + c)
        and Indel.distance(a, b) == Indel.distance(c, d)
        and Indel.distance(a, c) == Indel.distance(b, d)
    )


def sigmorphon_tables() -> dict[str, list[list[Pair]]]:
    """For each language, lemma-form pairs grouped by tag, without any pair of a reporting set."""
    reported = {
        pair
        for style in ("formal", "raw")
        for analogies in reporting_sets(style).values()
        for a, b, c, d in analogies
        for pair in ((a, b), (c, d))
    }
    return {
        path.name.split("-")[0]: _by_tag(
            [
                (lemma, form, tag)
                for lemma, tag, form in _rows(path)
                if (lemma, form) not in reported
            ]
        )
        for path in sorted((data_folder() / "sigmorphon2016").glob("*-task1-train"))
    }


def conll_tables(part: str) -> dict[str, list[list[Pair]]]:
    """The same from CoNLL-SIGMORPHON 2018, for the languages that have no reporting set."""
    reported = reporting_sets("raw")
    return {
        language: _by_tag([(lemma, form, tag) for lemma, form, tag in _rows(path)])
        for path in sorted((data_folder() / "conll2018").glob(f"*-{part}"))
        if (language := path.name.removesuffix(f"-{part}")) not in reported
    }


def _by_tag(entries: list[tuple[str, str, str]]) -> list[list[Pair]]:
    groups = defaultdict(list)
    for lemma, form, tag in entries:
        groups[tag].append((lemma, form))
    return [pairs for pairs in groups.values() if len(pairs) > 1]


def sample(table: list[list[Pair]], size: int, seed: int, formal: bool = False) -> list[Analogy]:
    """Up to `size` distinct equations, each from two pairs with the same tag."""
    found: dict[tuple[str, str, str], Analogy] = {}
    for a, b, c, d in _draws(table, 60 * size, random.Random(seed)):
        if a != c and (not formal or is_formal(a, b, c, d)):
            found[a, b, c] = a, b, c, d
            if len(found) == size:
                break
    return list(found.values())


def _draws(table: list[list[Pair]], count: int, chance: random.Random) -> Iterator[Analogy]:
    entries = [(pair, group) for group in table for pair in group]
    for _ in range(count if entries else 0):
        pair, group = chance.choice(entries)
        yield *pair, *chance.choice(group)

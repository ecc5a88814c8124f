"""The CoNLL-SIGMORPHON 2018 files."""

from experiments.common import data_folder
from lepage.morphology.inflection.entries import Entry, read_entries

SIZES = {"low": 100, "medium": 1_000, "high": 10_000}


def languages(size: str) -> list[str]:
    """Those with a training set of this size."""
    files = (data_folder() / "conll2018").glob(f"*-train-{size}")
    return sorted(file.name.removesuffix(f"-train-{size}") for file in files)


def rows(language: str, part: str) -> list[Entry]:
    return read_entries(data_folder() / "conll2018" / f"{language}-{part}")

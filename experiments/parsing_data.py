"""The treebanks that the parser's experiments read."""

from experiments.common import data_folder
from lepage.syntax.chart.examples import Example, examples_of
from lepage.syntax.treebank import Treebank

BANKS = ("penn", "questionbank", "atis")


def bank(name: str, part: str) -> Treebank:
    return Treebank.load(data_folder() / "treebanks" / f"{name}.{part}.mrg")


def examples(name: str, part: str) -> list[Example]:
    return examples_of(bank(name, part).forest)


def development(name: str) -> tuple[Treebank, Treebank]:
    """The training trees, split as for tuning: Penn's last 520 up to 40 words, or every sixth."""
    whole = bank(name, "train")
    numbers = range(len(whole))
    if name != "penn":
        return whole.subset(n for n in numbers if n % 6), whole.subset(numbers[::6])
    short = (n for n in numbers[-520:] if len(whole.sentences[n]) <= 40)
    return whole.subset(numbers[:-520]), whole.subset(short)

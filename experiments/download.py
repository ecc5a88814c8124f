"""Fills the data folder: public files from their pinned sources, and the files made from them.

`checksums.txt` has the SHA-256 of each file behind the figures in the docs. A file that is already
in the folder is never replaced.
"""

import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pooch

from experiments.equation_sets import sample
from lepage import LepageError, Treebank, write_tree
from lepage.files import read_lines, read_text, write_whole
from lepage.metric.symbols import nfc

HOST = "https://raw.githubusercontent.com"

_SURPRISE = "dutch|german|kannada|middle-low-german|north-frisian|old-english|polish|russian"
# The first pattern that fits a name in the folder gives its repository, revision and path.
_SOURCES = {
    r"sigmorphon2016/(.*)": r"ryancotterell/sigmorphon2016/f397ed13/data/\1",
    rf"conll2018/(({_SURPRISE})-.*)": r"sigmorphon/conll2018/490e2e06/task1/surprise/\1",
    r"conll2018/(.*)": r"sigmorphon/conll2018/490e2e06/task1/all/\1",
    r"nltk_data/(.*)": r"nltk/nltk_data/gh-pages/packages/\1",
    r"sources/(4000qs\.txt)": (
        r"emilmont/pyStatParser/0e4990d7/stat_parser/treebanks/QuestionBank/\1"
    ),
    r"sources/atis\.(.*)": r"saliahmed86/PCFG-trainer-CYK-parser/12674e68/\1",
    r"word-tests/(msr\.csv)": r"vecto-ai/word-benchmarks/9b61d0e0/word-analogy/monolingual/en/\1",
    r"word-tests/(BATS.*)": r"bootphon/measuring-regularities-in-word-embeddings/869f33a0/\1",
    r"word-tests/bias/garg_(.*)": r"nikhgarg/EmbeddingDynamicStereotypes/b4382df6/data/\1",
    r"word-tests/bias/(?!weat)(.*)": r"tolga-b/debiaswe/6bb03ee2/data/\1",
    r"word-tests/([^/]*)": r"piskvorky/gensim/4.4.0/gensim/test/test_data/\1",
}
_EQUATIONS = 300
_LAST_TRAINING_FILE = "wsj_0179.mrg"
_LONGEST_TEST_SENTENCE = 40

Made = Iterator[tuple[str, str]]


class Outcome(NamedTuple):
    """Why files could not be had; and the files that are absent, or unlike those of the docs."""

    failures: dict[str, str]
    absent: list[str]
    different: list[str]


def checksums() -> dict[str, str]:
    rows = (line.split("  ", 1) for line in read_lines(Path(__file__).with_name("checksums.txt")))
    return {name: digest for digest, name in rows}


def source_of(name: str) -> str | None:
    for pattern, source in _SOURCES.items():
        if found := re.fullmatch(pattern, name):
            return quote(found.expand(source))
    return None


def _splits(name: str, train: Treebank, test: Treebank) -> Made:
    for part, bank in ("train", train), ("test", test):
        texts = (write_tree(tree) for tree in bank)
        lines = (re.sub(r"^\(ROOT ", "(TOP ", text) for text in texts)
        trees = (line if line.startswith("(TOP ") else f"(TOP {line})" for line in lines)
        yield f"treebanks/{name}.{part}.mrg", "".join(tree + "\n" for tree in trees)
    yield f"treebanks/{name}.test.txt", "".join(" ".join(words) + "\n" for words in test.sentences)


def _bank(text: str) -> Treebank:
    with tempfile.TemporaryDirectory() as folder:
        write_whole(Path(folder, "trees.mrg"), text)
        return Treebank.load(Path(folder, "trees.mrg"))


def penn(archive: Path) -> Made:
    train, test = "", ""
    with zipfile.ZipFile(archive) as files:
        for name in sorted(name for name in files.namelist() if name.endswith(".mrg")):
            if Path(name).name <= _LAST_TRAINING_FILE:
                train += files.read(name).decode()
            else:
                test += files.read(name).decode()
    # One node has two labels.
    train, rest = train.replace("ADVP|PRT", "ADVP"), _bank(test)
    short = (n for n, words in enumerate(rest.sentences) if len(words) <= _LONGEST_TEST_SENTENCE)
    return _splits("penn", _bank(train), rest.subset(short))


def questionbank(file: Path) -> Made:
    bank = _bank(re.sub(r"\(\?(?=\s)", "(.", read_text(file)))
    train = bank.subset(n for n in range(len(bank)) if n % 10 != 9)
    return _splits("questionbank", train, bank.subset(range(9, len(bank), 10)))


def atis(train: Path, test: Path) -> Made:
    return _splits("atis", Treebank.load(train), Treebank.load(test))


def equations(file: Path) -> Made:
    groups = defaultdict(list)
    for line in filter(None, read_lines(file)):
        lemma, tag, form = nfc(line).split("\t")
        groups[tag].append((lemma, form))
    for style in "raw", "formal":
        rows = sample(list(groups.values()), _EQUATIONS, 0, style == "formal")
        name = f"equations/{file.name.split('-')[0]}.{style}.tsv"
        yield name, "".join("\t".join(row) + "\n" for row in rows)


def _recipes(names: Iterable[str]) -> Iterator[tuple[str, Callable[..., Made], list[str]]]:
    """The start of the names that a function makes, and the files that it makes them from."""
    yield "treebanks/penn.", penn, ["nltk_data/corpora/treebank.zip"]
    yield "treebanks/questionbank.", questionbank, ["sources/4000qs.txt"]
    yield "treebanks/atis.", atis, ["sources/atis.train.trees", "sources/atis.test.trees"]
    for name in names:
        if found := re.fullmatch(r"sigmorphon2016/(\w+)-task1-train", name):
            yield f"equations/{found[1]}.", equations, [name]


def fill(folder: Path, wanted: Mapping[str, str], host: str = HOST) -> Outcome:
    """Get each wanted file that the folder lacks. One that fails does not stop the others."""
    failures: dict[str, str] = {}

    def download(name: str) -> bool:
        path = folder / name
        if not path.exists() and name not in failures:
            try:
                # Pooch moves a file into place only when it is whole and its checksum is right.
                pooch.retrieve(
                    f"{host}/{source_of(name)}", wanted.get(name), path.name, path.parent
                )
            except (OSError, ValueError) as error:
                failures[name] = str(error)
        return path.exists()

    for name in filter(source_of, wanted):
        download(name)
    for start, make, sources in _recipes(wanted):
        lacking = {n for n in wanted if n.startswith(start) and not (folder / n).exists()}
        if lacking and all(map(download, sources)):
            try:
                for name, text in make(*(folder / source for source in sources)):
                    if name in lacking:
                        (folder / name).parent.mkdir(exist_ok=True)
                        write_whole(folder / name, text)
            except (LepageError, OSError, zipfile.BadZipFile) as error:
                failures[f"{start}*"] = str(error)
    there = [name for name in wanted if (folder / name).exists()]
    different = [name for name in there if pooch.file_hash(folder / name) != wanted[name]]
    return Outcome(failures, sorted(wanted.keys() - there), different)

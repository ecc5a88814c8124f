"""Loading vectors and answering questions, beside gensim.

loading      text, binary and cached vectors
questions    the Google set, and one question
large        time and memory on 340,000 x 300 synthetic vectors
"""

import os
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from experiments.common import LEPAGE, best_time, data_folder, print_table, run_measured
from experiments.hybrid_data import sample_vectors
from lepage import Vectors
from lepage.vectors.comparison import compare
from lepage.vectors.questions import read_questions
from lepage.vectors.scoring import score_questions

LARGE = 340_000, 300
HEADER = "gensim, s", "lepage, s", "Times as fast"


def _row(name: str, theirs: float, ours: float) -> list[str]:
    return [name, f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}"]


def loading(folder: Path) -> None:
    from gensim.models import KeyedVectors

    with zipfile.ZipFile(data_folder() / "nltk_data/models/word2vec_sample.zip") as archive:
        text = archive.extract("word2vec_sample/pruned.word2vec.txt", folder)
    Vectors.load(text).save(binary := str(folder / "sample.bin"))

    def afresh(path: str) -> Callable[[], object]:
        def load() -> object:
            os.utime(path)  # So the time includes writing the cache.
            return Vectors.load(path).find("king")

        return load

    theirs = best_time(lambda: KeyedVectors.load_word2vec_format(text), 2)
    rows = [_row("Text, first time", theirs, best_time(afresh(text), 3))]
    rows += [_row("Text, from the cache", theirs, best_time(lambda: Vectors.load(text).find("a")))]
    theirs = best_time(lambda: KeyedVectors.load_word2vec_format(binary, binary=True), 3)
    rows += [_row("Binary, first time", theirs, best_time(afresh(binary), 3))]
    print_table(["Loading 43,981 × 300", *HEADER], rows)


def questions() -> None:
    from gensim.models import KeyedVectors

    vectors, path = sample_vectors(), data_folder() / "word-tests/questions-words.txt"
    peer = KeyedVectors(vectors.dimension)
    peer.add_vectors(list(vectors.words), np.array(vectors.matrix))

    def google() -> int:
        asked = read_questions(path)
        found = vectors.solve_many([question[:3] for question in asked], exact_case=True)
        return sum(word in question.answers for word, question in zip(found, asked, strict=True))

    sections = []
    theirs = best_time(
        lambda: sections.extend(peer.evaluate_word_analogies(path, case_insensitive=False)[1]), 1
    )
    if len(sections[-1]["correct"]) != google():
        sys.exit("gensim gets another number of questions right")
    one = best_time(lambda: peer.most_similar(["king", "woman"], ["man"]), 50)
    rows = [
        _row("The Google set, read and scored", theirs, best_time(google)),
        _row("One question", one, best_time(lambda: vectors.solve("man", "king", "woman"), 50)),
    ]
    print_table(["3CosAdd", *HEADER], rows)
    single = best_time(lambda: compare("go", "went", "see", vectors), 10)
    whole = best_time(lambda: score_questions(path, vectors), 1)
    print_table(
        ["With the hybrid", "Seconds"],
        [["`compare`", f"{single:.3f}"], ["`score_questions`, the Google set", f"{whole:.1f}"]],
    )


def _write_large(folder: Path) -> None:
    """Text vectors for stems with four endings each, and 10,000 questions on 850 of the words."""
    draw, endings = np.random.default_rng(0), ("", "ta", "en", "ikos")
    letters = draw.choice(list("abdegiklmnoprstu"), (LARGE[0] // len(endings), 9))
    stems = ["".join(row) for row in letters]
    offsets = draw.normal(0, 50, (len(endings), LARGE[1]))
    spelt = np.array([f"{number / 1001:.5f}" for number in range(-999, 1000)], object)
    with (folder / "large.txt").open("w") as file:
        for stem in stems:
            rows = offsets + draw.normal(0, 80, LARGE[1]) + draw.normal(0, 30, offsets.shape)
            for ending, row in zip(endings, rows.astype(int) + 999, strict=True):
                print(stem + ending, " ".join(spelt[row].tolist()), file=file)
    lines = (f"{a} {a}ta {c} {c}ta\n" for a in stems[:25] for c in stems[50:450])
    (folder / "asked.txt").write_text("".join(lines))
    Vectors.load(folder / "large.txt", limit=1)


def large(folder: Path) -> None:
    _write_large(folder)
    text, asked = str(folder / "large.txt"), str(folder / "asked.txt")
    first = Path(asked).read_text().split()[:3]
    load = f"import lepage; vectors = lepage.Vectors.load({text!r}); vectors.find('a')"
    many = f"{load}; vectors.solve_many([line.split()[:3] for line in open({asked!r})])"
    command = [*LEPAGE, "compare", "--vectors", text]
    runs = {
        "Load the text, first time": [sys.executable, "-c", load],
        "Load from the cache": [sys.executable, "-c", load],
        "`solve_many`, 10,000 questions": [sys.executable, "-c", many],
        "`lepage compare A B C`, first time": [*command, *first],
        "`lepage compare A B C`": [*command, *first],
        "`lepage compare --file`, 10,000 questions": [*command, "--file", asked],
    }
    matrix = 4 * LARGE[0] * LARGE[1] / 2**20
    measured = {name: run_measured(run) for name, run in runs.items()}
    print_table(
        ["340,000 × 300, whole process", "Seconds", "Peak MB", "Times the matrix"],
        (
            [name, f"{seconds:.2f}", f"{peak:.0f}", f"{peak / matrix:.2f}"]
            for name, (seconds, peak) in measured.items()
        ),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["LEPAGE_CACHE"] = name
        match sys.argv[1:]:
            case ["loading"]:
                loading(Path(name))
            case ["questions"]:
                questions()
            case ["large"]:
                large(Path(name))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()

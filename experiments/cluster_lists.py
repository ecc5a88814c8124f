"""Word lists of several kinds, for the experiments on clusters and grids."""

import random
import zipfile
from collections import Counter
from collections.abc import Iterable

from experiments.common import data_folder
from lepage.files import read_lines
from lepage.metric.symbols import nfc
from lepage.morphology.clustering.wordlists import text_words

_TEN_LANGUAGES = (
    "german dutch english swedish danish norwegian-bokmaal icelandic faroese finnish hungarian"
)


def entries(languages: str) -> list[tuple[str, str]]:
    """The lemma and the form of each row of the largest CoNLL-SIGMORPHON training sets."""
    paths = (data_folder() / "conll2018" / f"{name}-train-high" for name in languages.split())
    rows = (nfc(line).split("\t") for path in paths for line in read_lines(path) if line)
    return [(lemma, form) for lemma, form, _ in rows]


def some(words: Iterable[str], count: int, seed: int = 0) -> list[str]:
    distinct = sorted(set(words))
    return random.Random(seed).sample(distinct, min(count, len(distinct)))


def lemmas(count: int, languages: str = _TEN_LANGUAGES) -> list[str]:
    return some((lemma for lemma, _ in entries(languages)), count)


def forms(count: int, languages: str) -> list[str]:
    return some((word for entry in entries(languages) for word in entry), count)


def speeches() -> str:
    texts = []
    for name in "inaugural", "state_union":
        with zipfile.ZipFile(data_folder() / "nltk_data" / "corpora" / f"{name}.zip") as archive:
            texts += [archive.read(file).decode("latin-1") for file in sorted(archive.namelist())]
    return "\n".join(texts)


def english(count: int) -> list[str]:
    """The words of the speeches, of the word2vec sample's vocabulary and of the English tables."""
    from lepage import Vectors

    vectors = Vectors.load(data_folder() / "nltk_data" / "models" / "word2vec_sample.zip")
    words = text_words(speeches() + " " + " ".join(vectors.words))
    more = some({word for entry in entries("english") for word in entry} - {*words}, count)
    return (words + more)[:count]


def whole_paradigms(stems: int, endings: int) -> list[str]:
    """Spanish verbs in -ar, each with all of the commonest endings."""
    rows = [(a[:-2], b) for a, b in entries("spanish") if a.endswith("ar") and " " not in b]
    common = Counter(form[len(stem) :] for stem, form in rows if form.startswith(stem))
    chosen = some((stem for stem, _ in rows), stems)
    return [stem + ending for stem in chosen for ending, _ in common.most_common(endings)]

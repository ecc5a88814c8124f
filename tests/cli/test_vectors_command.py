import gzip
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from lepage.display import plots
from lepage.errors import LimitError
from lepage.vectors import probes
from lepage.vectors.space import Vectors

WORDS = ["she", "he", "her", "him", "<b>&", "$x$", "_y", "猫"] + [
    a + b for a in "pqrs" for b in "aeiouy"
]
DRAWN = {
    "offsets": ["she:he,<b>&:$x$,_y:猫"],
    "dendrogram": ["she,<b>&,$x$,_y,猫"],
    "map": ["she,<b>&,$x$", "_y,猫"],
    "norms": ["<b>&,$x$,_y,猫", "she,her", "he,him", "--shares", "shares.tsv"],
}
PROBED = DRAWN | {
    "similarity": ["ratings.tsv"],
    "synonyms": ["questions.tsv"],
    "weat": ["pa,pe,pi", "qa,qe,absent", "she,her", "he,him"],
    "direction": ["she:he,her:him"],
    "debias": ["she:he", "--keep", "her,him", "-o", "out.bin"],
    "remains": ["she:he", "--size", "10"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for name in ("old.vec", "new.vec"):
        Vectors(WORDS, random.normal(size=(len(WORDS), 6))).save(name)
    Path("ratings.tsv").write_text("she\the\t1\nher\thim\t2\npa\tpe\t3\nqa\tqe\t4\n")
    Path("questions.tsv").write_text("she\ther\tpa\n")
    Path("shares.tsv").write_text("<b>&\t0.1\n$x$\t0.5\n_y\t0.9\n猫\t1\n", "utf-8")
    Path("texts").mkdir()
    for year in (1900, 1950, 2000):
        rows = (random.zipf(1.2, (1000, 6)) % 80).astype(str)
        Path("texts", f"{year}.txt").write_text(". ".join(map(" ".join, rows)))


@pytest.fixture
def probe(cli):
    return lambda name, *more: cli("vectors", name, *PROBED[name], "--vectors", "old.vec", *more)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", PROBED)
def test_each_probe_prints_rows_or_json(probe, name):
    rows, described = probe(name), probe(name, "--json")
    assert (rows.exit_code, described.exit_code) == (0, 0)
    assert len({line.count("\t") for line in rows.stdout.splitlines()} - {0}) == 1
    assert strict(described.stdout)


def test_the_command_gives_the_functions_figures_and_names_missing_words(probe):
    lists = [argument.split(",") for argument in PROBED["weat"]]
    found = probes.weat(Vectors.load("old.vec"), *lists)
    assert strict(probe("weat", "--json").stdout)["effect_size"] == found.effect_size
    result = probe("weat")
    assert f"\t{found.effect_size:.3f}\t" in result.stdout
    assert "'absent'" in result.stderr


def test_a_test_that_cannot_run_does_not_stop_the_others(cli):
    good = {"X": ["pa", "pe"], "Y": ["qa", "qe"], "A": ["she"], "B": ["he"]}
    Path("tests.json").write_text(json.dumps([good | {"A": ["absent"]}, good]))
    result = cli("vectors", "weat", "tests.json", "--vectors", "old.vec")
    assert (result.exit_code, len(result.stdout.splitlines())) == (2, 1)
    assert "they lack 'absent'" in result.stderr


@pytest.mark.parametrize("name", DRAWN)
def test_pictures_hold_the_words_as_text(probe, name):
    pytest.importorskip("matplotlib")
    assert probe(name, "--picture", "a.svg").exit_code == 0
    assert {"<b>&", "$x$", "_y", "猫"} <= set(ElementTree.parse("a.svg").getroot().itertext())


def test_a_bitmap_says_when_its_font_lacks_letters(probe):
    pytest.importorskip("matplotlib")
    assert "lacks some letters" in probe("dendrogram", "--picture", "a.png").stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_threads_draw_the_same_picture_and_a_huge_one_is_refused(monkeypatch):
    pytest.importorskip("matplotlib")
    found = probes.dendrogram(Vectors.load("old.vec"), WORDS[:6])
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: plots.plot(found).svg(), range(3)))) == 1
    monkeypatch.setattr(plots, "MAX_LEAVES", 5)
    with pytest.raises(LimitError, match="6 lines"):
        plots.plot(found)


def test_without_matplotlib_only_pictures_are_refused(probe, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert probe("offsets").exit_code == 0
    result = probe("offsets", "--picture", "a.svg")
    assert (result.exit_code, result.stdout) == (2, "")
    assert 'pip install ".[plot]"' in result.stderr


def test_from_a_corpus_to_displacement(cli):
    for name, years in (("a.bin", "1900-1950"), ("b.txt.gz", "2000")):
        trained = cli("vectors", "train", "texts", "--years", years, "--dimensions", 8, "-o", name)
    assert trained.stdout == "b.txt.gz\t80\t8\t6000\n"
    assert cli("vectors", "align", "a.bin", "b.txt.gz", "-o", "c.vec").exit_code == 0
    plain, aligned = (
        strict(cli("vectors", "displacement", old, "b.txt.gz", "1,2", "--json").stdout)
        for old in ("a.bin", "c.vec")
    )
    assert [shift["word"] for shift in plain] == ["1", "2"]
    assert aligned[0]["distance"] == pytest.approx(plain[0]["distance"], abs=1e-4)


def test_the_laws_take_dated_files_or_a_file_for_each_period(cli):
    pytest.importorskip("matplotlib")
    options = "--dimensions", 8, "--min-count", 5
    dated = cli("vectors", "laws", "texts", "--periods", 3, *options, "--picture", "a.svg")
    assert "demonstration" in dated.stderr
    assert "Conformity" in Path("a.svg").read_text("utf-8")
    names = [
        path.rename(name) for path, name in zip(sorted(Path("texts").iterdir()), "abc", strict=True)
    ]
    assert cli("vectors", "laws", *names, *options).stdout == dated.stdout
    assert strict(cli("vectors", "laws", *names, *options, "--json").stdout)["periods"]["b"] == 6000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train texts -o texts/1900.txt", "among the inputs"),
        ("train -o texts/1900.txt texts/1950.txt", "holds other text"),
        ("train texts -o ratings.tsv", "named .bin"),
        ("train texts -o nowhere/a.bin", "no such folder"),
        ("train texts -o a.bin --years early", "a span such as"),
        ("train ratings.tsv -o a.bin", "lower --min-count"),
        ("train texts -o a.bin --encoding nonsense", "not a text encoding"),
        ("laws ratings.tsv", "no year in the name"),
        ("align old.vec new.vec -o old.vec", "among the inputs"),
        ("offsets a:b --picture ratings.tsv", "ends in .svg"),
        ("map animals.txt", "cannot read animals.txt"),
        ("map cat", "write cat,"),
        ("weat a,b c,d", "four lists"),
    ],
)
def test_a_slip_is_refused_and_changes_no_file(cli, arguments, message):
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = cli("vectors", *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_compressed_corpus_is_not_replaced_by_vectors(cli):
    Path("corpus.txt.gz").write_bytes(corpus := gzip.compress(b"the cat sleeps\n"))
    debias = ["vectors", "debias", "she:he", "--vectors", "old.vec", "-o"]
    assert "holds other text" in cli(*debias, "corpus.txt.gz").stderr
    assert Path("corpus.txt.gz").read_bytes() == corpus
    assert [cli(*debias, "out.txt.gz").exit_code for _ in range(2)] == [0, 0]

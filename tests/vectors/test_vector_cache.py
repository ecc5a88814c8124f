import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from toy_space import STEMS, toy_space

from lepage import Vectors, compare
from lepage.vectors import reading, storage
from lepage.vectors.hybrid import relatives


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("LEPAGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(storage, "SMALLEST_CACHED", 0)
    (tmp_path / "v.txt").write_text("cat 1 2\nBär 3 4\n", "utf-8")
    return tmp_path / "v.txt"


def entries(source, shelf="vectors"):
    return list((source.parent / "cache" / shelf).iterdir())


def test_a_second_load_maps_the_cache(source, monkeypatch):
    first = Vectors.load(source)
    monkeypatch.delattr(reading, "read_vectors")
    second = Vectors.load(source)
    assert isinstance(second.matrix.base, np.memmap)
    assert (second.words, second.matrix.tolist()) == (first.words, first.matrix.tolist())


def test_a_changed_source_replaces_its_entry(source):
    Vectors.load(source)
    before, old = source.stat(), Vectors.load(source)
    while source.stat().st_ctime_ns == before.st_ctime_ns:
        source.write_text("dog 5 6\nBär 3 4\n", "utf-8")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Vectors.load(source)["dog"].tolist() == [5, 6]
    assert old["cat"].tolist() == [1, 2]
    assert len(entries(source)) == 1


def test_options_have_entries_of_their_own(source):
    assert len(Vectors.load(source, limit=1)) == 1
    assert Vectors.load(source).words == ("cat", "Bär")
    assert Vectors.load(source, encoding="cp1252").words == ("cat", "BÃ¤r")


@pytest.mark.parametrize("place", [3, 4096 + 3, -5, None])
def test_a_damaged_entry_is_rebuilt(source, place):
    Vectors.load(source)
    [entry] = entries(source)
    content = bytearray(sound := entry.read_bytes())
    if place is None:
        del content[4100:]
    else:
        content[place] ^= 1
    entry.write_bytes(content)
    vectors = Vectors.load(source)
    assert (vectors.words, vectors.matrix.tolist()) == (("cat", "Bär"), [[1, 2], [3, 4]])
    assert entry.read_bytes() == sound


def test_the_cache_does_not_outgrow_its_room(source, monkeypatch):
    monkeypatch.setattr(storage, "MOST_BYTES", 10_000)
    for limit in range(1, 6):
        Vectors.load(source, limit=limit)
    assert len(entries(source)) == 2


def test_a_cache_that_cannot_be_written_is_only_a_notice(source, monkeypatch, caplog):
    monkeypatch.setenv("LEPAGE_CACHE", str(source))
    assert len(Vectors.load(source)) == 2
    assert "cannot write the cache" in caplog.text


def test_threads_share_a_cold_cache_and_the_relatives_are_kept(source, monkeypatch):
    toy_space().save(source)
    question = STEMS[0], STEMS[0] + "ta", "wuzi"
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: compare(*question, source), range(8)))
    assert [one.hybrid for one in found] == ["wuzisa"]
    assert len(entries(source)) == len(entries(source, "relatives")) == 1
    monkeypatch.delattr(relatives, "_close_pairs")
    assert compare(*question, source) in found

import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import tarfile
import zipfile

import naive_vectors as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepage import InputError, LepageError, LimitError, Vectors
from lepage.vectors import reading

WORDS = ("the", "Bälge", "null", "nan", "1/2", "7", "#", "x")
MATRIX = (np.arange(24, dtype="f4").reshape(8, 3) - 7) / 4


def text(words=WORDS, header=True, end="\n", between=" "):
    lines = [between.join([word, *map(str, row)]) for word, row in zip(words, MATRIX, strict=True)]
    return "".join(line + end for line in ["8 3"] * header + lines).encode()


def binary(words=WORDS, end=b"\n"):
    words = [word if isinstance(word, bytes) else word.encode() for word in words]
    rows = zip(words, MATRIX, strict=True)
    return b"8 3\n" + b"".join(word + b" " + row.tobytes() + end for word, row in rows)


@pytest.fixture
def load(tmp_path):
    def from_bytes(content, **options):
        (tmp_path / "vectors").write_bytes(content)
        return Vectors.load(tmp_path / "vectors", **options)

    return from_bytes


FORMS = {
    "word2vec": text(),
    "glove": text(header=False),
    "fasttext": text(end=" \n"),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "tabs": text(between="\t", header=False),
    "pandas": b"\t0\t1\t2\n" + text(between="\t", header=False),
    "numbered columns": b"word 1 2 3\n" + text(header=False),
    "aligned": text(between="   "),
    "bom": b"\xef\xbb\xbf" + text(),
    "bom, no header": b"\xef\xbb\xbf" + text(header=False),
    "blank lines": b"\n" + text(end="\n\n"),
    "no last newline": text()[:-1],
    "decomposed": text().replace("ä".encode(), "a\u0308".encode()),
    "binary": binary(),
    "binary, no newlines": binary(end=b""),
}


@pytest.mark.parametrize("block", [1 << 20, 64])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(load, monkeypatch, form, pack, block):
    monkeypatch.setattr(reading, "_BLOCK", block)
    vectors = load(pack(FORMS[form]))
    assert vectors.words == WORDS
    assert (vectors.matrix == MATRIX).all()


def test_zip_files(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("README", "meta.json", "__MACOSX/._model.txt"):
            archive.writestr(name, "not vectors")
        archive.writestr("model.txt", text())
        archive.writestr("model.bin", binary())
    assert Vectors.load(path).words == WORDS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.txt", "one 1 2\n")
    with pytest.raises(InputError, match=r"name one, as in .*all\.zip/model\.bin"):
        Vectors.load(path)
    assert Vectors.load(path / "other.txt").words == ("one",)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="cut short"):
        Vectors.load(path)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    "word", ["\xa0", "a\xa0b", ". . .", "Route 66", "\u2028", "\x85", " ", "\x0c"]
)
@pytest.mark.parametrize("place", [0, 3])
def test_a_word_may_be_or_hold_a_space(load, header, word, place):
    words = (*WORDS[:place], word, *WORDS[place + 1 :])
    vectors = load(text(words, header))
    assert vectors.words == words
    assert (vectors.matrix == MATRIX).all()


def test_a_first_line_of_two_numbers_is_a_header_or_a_vector(load):
    assert load(b"5 7\nb 2\nc 3\n").words == ("5", "b", "c")
    assert load(b"2 1\nb 2\nc 3\n").words == ("b", "c")


def test_a_binary_word_cut_inside_a_character(load, caplog):
    assert load(binary(("naïve".encode()[:3], *WORDS[1:]))).words == ("na\ufffd", *WORDS[1:])
    assert "inside a character" in caplog.text


def test_a_long_file_without_header_or_last_line_break_may_be_cut(load, caplog):
    lines = b"".join(b"w%d 0.25 0.125\n" % n for n in range(1000))
    assert len(load(lines)) == len(load(b"1000 2\n" + lines[:-1])) == 1000
    assert len(load(b"a 1 2\nb 3 4")) == 2
    assert not caplog.text
    assert len(load(lines[:-2])) == 1000
    assert "may end early" in caplog.text


def test_repeated_words_and_zero_rows(load, caplog):
    vectors = load(b"a 1 0\nzero 0 0\na 5 5\nb -1 0\nc -1 -1\n")
    assert vectors.words == ("a", "zero", "b", "c")
    assert vectors.matrix.tolist() == [[1, 0], [0, 0], [-1, 0], [-1, -1]]
    assert "the first of each is kept" in caplog.text
    assert [word for word, _ in vectors.nearest("a")] == ["c", "b"]
    assert vectors.solve_many([("a", "b", "zero"), ("a", "b", "c")]) == [None, None]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("header", [True, False])
def test_other_encodings(load, encoding, header):
    content = text(header=header).decode().encode(encoding)
    with pytest.raises(InputError, match=r"vectors.*--encoding"):
        load(content)
    assert load(content, encoding=encoding).words == WORDS


@pytest.mark.parametrize("content", [text(), binary(), binary(end=b""), gzip.compress(text())])
def test_a_file_that_ends_early_is_never_a_short_vocabulary(load, content):
    # A cut inside the very last number cannot be told from a shorter number.
    for size in range(4, len(content) - 4):
        with pytest.raises(InputError, match=r"ends early|cut short"):
            load(content[:size])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no vectors"),
        (b"a,1,2\nb,3,4\n", "spaces or tabs"),
        (b"a 0,5 1,5\n", "decimal mark"),
        (b"a 1 2\nb 1 2\nc 1", "ends early, inside line 3"),
        (b"2 2\na 1 2\nb 1\n", "line 3: 1 numbers follow the word, not 2"),
        (b"2 2\na 0.5 0.5 0.5\nb 0.5 0.5 0.5\n", "line 2: 3 numbers follow the word, not 2"),
        (b"2 2\na 1 2\nb 1 x\n", "line 3: 'x' is not a number"),
        (b"a 1 2\nb nan 2\n", "line 2: a number is NaN"),
        (b"a 1 2\nb 1e39 2\n", "line 2: a number is NaN, infinite or too large"),
        (b"1 2\na " + np.array([np.inf, 1], "<f4").tobytes(), "vector of 'a' is NaN"),
        (b"1 2\na 1 2\nb 3 4\n", "promises 1 words, and there are 2"),
        (pickle.dumps({"a": [1]}), "a pickle"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
    ],
)
def test_bad_files_get_their_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "none", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            Vectors.load(path)


@pytest.mark.parametrize("content", [text(), binary(), text(header=False) + b"broken\n"])
def test_limit_keeps_the_first_words(load, content):
    assert load(content, limit=3).words == WORDS[:3]


def test_limits(load, capped, tmp_path):
    with pytest.raises(LimitError, match="dimensions"):
        load(b"1 999999999\na 1 2\n")
    with pytest.raises(LimitError, match="bytes"):
        load(gzip.compress(b"2 2\na 1 2\n" + b"b" * 2 * reading.MAX_RECORD))
    (tmp_path / "vectors").write_bytes(binary().replace(b"8 3", b"999999999999 3"))
    assert "ends early" in capped("import lepage; lepage.Vectors.load('vectors')").stderr


numbers = st.builds(
    str.__mod__,
    st.sampled_from(["%r", "%.6f", "%g", "%.18e", "%+.3E", "%.25f", "%.0f"]),
    st.floats(-1e15, 1e15) | st.floats(-1, 1),
) | st.sampled_from([".5", "5.", "-.5e1", "007", "1e-400", "0.00012345678901234567"])


@given(st.lists(st.lists(numbers, min_size=3, max_size=3), min_size=1, max_size=6))
def test_numbers_read_as_python_reads_them(tmp_path_factory, rows):
    content = "".join(f"w{at} {' '.join(row)}\n" for at, row in enumerate(rows))
    (path := tmp_path_factory.getbasetemp() / "numbers").write_text(content)
    np.testing.assert_array_max_ulp(Vectors.load(path).matrix, naive.read_text(content, 3)[1], 1)


def test_fuzzed_files_load_soundly_or_are_refused(load):
    draw, loaded = random.Random(0), 0
    pieces = [bytes([byte]) for byte in b" \t\r\n\0.-+e9\xff\xc3"] + [
        b"",
        b"nan",
        b"1e99",
        b"9" * 30,
    ]
    for _ in range(1200):
        content = bytearray(draw.choice([*FORMS.values(), gzip.compress(text(), mtime=0)]))
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(content))
            content[at : at + draw.choice([0, 1, 1, 9])] = draw.choice(pieces)
        try:
            vectors = load(content)
        except LepageError:
            continue
        loaded += 1
        assert np.isfinite(vectors.matrix).all()
        assert len(set(vectors.words)) == len(vectors.matrix)
    assert loaded > 50


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz", "v.bin.gz"])
def test_saved_files_read_back_here_and_in_gensim(tmp_path, name):
    vectors = Vectors(WORDS, np.random.default_rng(0).normal(size=(8, 5)))
    vectors.save(path := tmp_path / name)
    assert (Vectors.load(path).matrix == vectors.matrix).all()
    models = pytest.importorskip("gensim.models")
    theirs = Vectors.load(models.KeyedVectors.load_word2vec_format(path, binary=".bin" in name))
    assert theirs.words == WORDS
    assert (theirs.matrix == vectors.matrix).all()


def test_a_word_that_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot hold"):
        Vectors(["a b"], [[1]]).save(tmp_path / "v.bin")
    assert not list(tmp_path.iterdir())


def test_words_with_an_array():
    array = MATRIX.copy()
    for arguments in [(WORDS, array), ((WORDS, array),), (dict(zip(WORDS, array, strict=True)),)]:
        assert Vectors.load(*arguments).words == WORDS
    assert Vectors(["a", "a", "b"], array[:3]).matrix.tolist() == MATRIX[[0, 2]].tolist()
    assert array.flags.writeable
    assert (array == MATRIX).all()


@pytest.mark.parametrize(
    "arguments",
    [
        (7,),
        ("ab", [[1], [2]]),
        (["a"], [1, 2]),
        ([1], [[1]]),
        (["a"], [["b"]]),
        (["a"], [[np.nan]]),
    ],
)
def test_bad_arrays(arguments):
    with pytest.raises(InputError):
        Vectors.load(*arguments)


def test_a_matrix_without_words_is_refused(load, tmp_path):
    np.savetxt(tmp_path / "bare.txt", MATRIX)
    with pytest.raises(InputError, match="numbers and no words"):
        Vectors.load(tmp_path / "bare.txt")
    assert load(b"0.5 1 2 3\nword 0 1 2\n").words == ("0.5", "word")
    assert load(b"word 0 1 2\nother 1 1 1\n").words == ("word", "other")


def test_a_tar_archive_is_named_as_one(tmp_path):
    (tmp_path / "plain.txt").write_bytes(text())
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "plain.txt", "plain.txt")
    with pytest.raises(InputError, match="a tar archive"):
        Vectors.load(tmp_path / "all.tar.gz")


def test_a_zip_in_a_pipe_is_not_called_damaged(monkeypatch):
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("vectors.txt", text())
    with io.TextIOWrapper(os.fdopen(reader, "rb")) as stream:
        monkeypatch.setattr("sys.stdin", stream)
        with pytest.raises(InputError, match="a pipe cannot carry"):
            Vectors.load("-")

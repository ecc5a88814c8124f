"""The probes' files, as people save them."""

import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lepage.errors import InputError, LepageError
from lepage.vectors import probes

READERS = [getattr(probes, name) for name in probes.__all__ if name.startswith("read_")]


@pytest.fixture
def file(tmp_path):
    def write(text, name="list.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "null\tnan\t7.5\n1/2\tx\t2\n",
        "\ufeff# Ratings\r\nnull\tnan\t7.5 \r\n\r\n1/2\tx\t2\r\n",
        "null nan 7.5\n1/2 x 2",
        'My ratings\nWord 1,Word 2,Human (mean)\n"null","nan",7.5\n1/2,x,2\n',
        "a;b;mean\nnull;nan;7,5\n1/2;x;2\n",
        "score,word2,word1\n7.5,nan,null\n2,x,1/2\n",
        ",word1,word2,similarity\n0,null,nan,7.5\n1,1/2,x,2\n",
        "word1\tword2\tPOS\tSimLex999\tSD\nnull\tnan\tN\t7.5\t1\n1/2\tx\tN\t2\t3\n",
    ],
)
def test_ratings(file, text):
    assert probes.read_ratings(file(text)) == (("null", "nan", 7.5), ("1/2", "x", 2))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "null\nnan\n1/2\nx\n"),
        ("a.txt", "null nan 1/2 x"),
        ("a.txt", "null, nan,\n1/2, x"),
        ("a.csv", "word,count\nnull,4\nnan,3\n1/2,2\nx,1"),
        ("a.csv", 'My list\n""\nword\nnull\nnan\n1/2\nx\n'),
        ("a.csv", "word,Remarks\nnull,checked\nnan\n1/2,new\nx\n"),
        ("a.csv", "Words\nnull\nnan\n1/2\nx\n"),
        ("a.json", '["null", "nan", "1/2", "x"]'),
        ("a.json", '\ufeff[["null", 0.1], ["nan", 0], ["1/2", 1], ["x", 2]]'),
    ],
)
def test_word_lists(file, name, text):
    assert probes.read_words(file(text, name)) == ("null", "nan", "1/2", "x")


@pytest.mark.parametrize("text", ["nurse 12\nair pilot 7\n", "1,nurse,12\n2,air pilot,7\n"])
def test_counts_and_ranks_are_not_words(file, text):
    assert probes.read_words(file(text)) == ("nurse", "air pilot")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "dream\tdreamed/dreamt\nhalf\t1/2\n"),
        ("a.txt", "dream dreamed\nhalf 1/2\n"),
        ("a.txt", "dream : dreamed\nhalf:1/2\n"),
        ("a.csv", "My pairs\nword1,word2\ndream,dreamed\nhalf,1/2\n"),
        ("a.json", '[["dream", "dreamed"], ["half", "1/2"]]'),
    ],
)
def test_pairs(file, name, text):
    assert probes.read_pairs(file(text, name)) == (("dream", "dreamed"), ("half", "1/2"))


@pytest.mark.parametrize(
    "text",
    [
        "big\tlarge\tred\twet\nfast\tquick\tlow\told\n",
        "word,option 1,option 2,answer,notes\nbig,red,wet,large,easy\nfast,low,old,quick\n",
        "word,answer,distractor 1,distractor 2\nbig,large,red,wet\nfast,quick,low,old\n",
        "big | large | red | wet\nfast | quick | low | old\n",
        "big,red,large,wet,large\nfast,low,old,quick,quick\n",
        "word,A,B,C,answer\nbig,red,large,wet,B\nfast,low,old,quick,C\n",
        "Quiz,,,,\nWORD,a,b,c,ANSWER\nbig,red,large,wet,b\nfast,low,old,quick,c\n",
        "question;choice 1;choice 2;choice 3;answer\nbig;red;large;wet;2\nfast;low;old;quick;3\n",
    ],
)
def test_synonym_questions(file, text):
    expected = ("big", "large", "red", "wet"), ("fast", "quick", "low", "old")
    assert probes.read_questions(file(text)) == expected


def test_association_tests(file):
    names, lists = ("P", "Q", "R", "S"), (("a",), ("b", "e"), ("c",), ("d", "f"))
    keys = ("first_target", "second_target", "first_attribute", "second_attribute")
    test = {k: {"name": n, "words": w} for k, n, w in zip(keys, names, lists, strict=True)}
    for path in (
        file(json.dumps([test]), "a.json"),
        file("P,Q,R,S\na,b,c,d\n,e,,f\n"),
        file("P,Q,R,S,Notes\na,b,c,d,checked\n,e,,f\n", "noted.csv"),
    ):
        assert probes.read_weat(path) == ((names, lists),)


@pytest.mark.parametrize(
    "text",
    [
        "nurse;90 %\npilot;0,05\n",
        "Census\njob,women\nnurse,０．９\npilot,0.05\n",
        "job,women\n,share\nnurse,0.9\npilot,0.05\n",
        "Details,Values\noccupation,share\nnurse,0.9\npilot,0.05\n",
    ],
)
def test_shares(file, text):
    assert probes.read_shares(file(text)) == {"nurse": 0.9, "pilot": 0.05}


@pytest.mark.parametrize("lost", ["", "NaN", "n/a", "#DIV/0!", "about 0.9"])
def test_a_first_row_without_its_number_is_not_taken_for_a_heading(file, lost):
    with pytest.raises(InputError, match="line 2: expected a number in column 2"):
        probes.read_shares(file(f"job,women\nnurse,{lost}\npilot,0.05\n"))
    with pytest.raises(InputError, match="line 2: expected a number in column 3"):
        probes.read_ratings(file(f"left,right,mean\ncup,mug,{lost}\ncat,dog,5\n"))


def test_a_word_with_a_share_may_be_a_number(file):
    assert probes.read_shares(file("nurse,0.9\n1984,0.5\n")) == {"nurse": 0.9, "1984": 0.5}


def test_shares_by_column_and_year(file):
    census = file("Census year,Job,Female,Male\n1950,pilot,0,1\n2000,pilot,0.25,0.75\n")
    assert probes.read_shares(census, column="female") == {"pilot": 0.25}
    assert probes.read_shares(census, column="Male", year=1950) == {"pilot": 1}
    with pytest.raises(InputError, match="--column: 'Female', 'Male'"):
        probes.read_shares(census)
    with pytest.raises(InputError, match="its years are 1950, 2000"):
        probes.read_shares(census, column="Male", year=1960)


@pytest.mark.parametrize(
    ("reader", "name", "text", "message"),
    [
        (probes.read_ratings, "a", "a,b,1\nc,d,high\n", "line 2: expected a number"),
        (probes.read_ratings, "a", "a,b,1\ne,f,1\nc,d,7,5\n", "line 3: too many cells"),
        (probes.read_ratings, "a", "a,b,1,5\nc,d,7,5\n", "line 1: several numbers"),
        (probes.read_ratings, "a", "word1,word2,r\na,b,n/a\nc,d,1\n", "line 2: expected a number"),
        (probes.read_ratings, "a", "a,b,1\nTotal,,1\n", "line 2: expected two words"),
        (probes.read_ratings, "a", "# nothing\n", "is empty"),
        (probes.read_shares, "a", "a,1\na,2\n", "line 2: expected one share"),
        (probes.read_shares, "a", "nurse,n/a\npilot,1\n", "line 1: expected a number"),
        (probes.read_shares, "a", "job,women\n,1\n,2\n", "line 2: expected a word"),
        (probes.read_pairs, "a", "a\tb\nc\td\te\n", "line 2: expected two words"),
        (probes.read_pairs, "a.json", '[["a", "b"],\n oops]', "line 2: not JSON"),
        (probes.read_words, "a.json", "[" * 100_000, "not a JSON list"),
        (probes.read_questions, "a", "a,b,c,b\nd,e,f,f\ng,h,i,j\n", "line 3: the answer 'j'"),
        (probes.read_weat, "a.json", '{"X": ["a"]}', "needs the keys"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_named_with_its_line(file, reader, name, text, message):
    with pytest.raises(InputError, match=message):
        reader(file(text, name))


cells = st.sampled_from(["a", "b c", "word", "year", "id", "", "1", "2,5", '"', "#", ":", "|", "X"])
tables = st.builds(
    lambda rows, sign: "\n".join(map(sign.join, rows)),
    st.lists(st.lists(cells, max_size=5), max_size=5),
    st.sampled_from("\t,; "),
)
documents = st.recursive(
    cells | st.none() | st.integers(),
    lambda inner: st.lists(inner) | st.fixed_dictionaries(dict.fromkeys("XYAB", inner)),
    max_leaves=8,
).map(json.dumps)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.tuples(tables, st.just("a.txt")) | st.tuples(documents, st.just("a.json")))
def test_any_file_is_read_or_refused(file, saved):
    for reader in READERS:
        with suppress(LepageError):
            assert reader(file(*saved))


def test_a_list_may_begin_with_a_phrase_or_a_letter(file):
    for words in (("New York", "Rome"), ("A", "B"), ("first", "second"), ("cat", "1984")):
        assert probes.read_words(file("\n".join(words))) == words
    assert probes.read_pairs(file("New York\tUSA\nRome\tItaly"))[0] == ("New York", "USA")

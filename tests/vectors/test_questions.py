import random

import pytest

from lepage import InputError, LepageError, LimitError, read_questions
from lepage.vectors import questions

CLEAN = [("null", "nan", "x", ("1/2",)), ("Balg", "Bälge", "Gast", ("Gäste",))]
ROWS = [(*question[:3], *question[3]) for question in CLEAN]


def table(form, head=""):
    return head + "".join(form.format(*row) for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "mine.txt").write_bytes(text.encode())
        return read_questions(tmp_path / "mine.txt", **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        table("{} {} {} {}\n", ": section\n"),
        table("{}\t{}\t{}\t{} \r\n\r\n", "\ufeff# a comment\r\n"),
        table("{},{},{},{}\n", "My questions,,,\nA,B,C,D\n"),
        table('"{}";"{}";"{}";"{}"\n'),
        table("{} : {} :: {} : {}\n"),
        table("{}:{}::{}:{}\n"),
        table("{}\xa0{}\xa0{}\xa0{}\n"),
        table("{} : {} = {} : {}\n"),
        table("0,JJ,{},{},{},{}\n", ",type,word1,word2,word3,target\n"),
        table("{3}\t{0}\t{1}\t{2}\n", "Answer\tA\tB\tC\n"),
        table("{},{},{},{}\n", "base1,form1,base2,form2\n"),
        table("{};{};{};{}\n", "Wort 1;Wort 2;Wort 3;Lösung\n"),
        table("{},{},{},{}\n", "present,past,present,past\n"),
        table("{},{},{},{}\n", "a,a_star,b,b_star\n"),
        table("{},{},{},{}\n", "word1,word2,word3,correct\n"),
        table("{3},{0},{1},{2}\n", "answer,example,example_answer,query\n"),
        table("A,B,C,D\n{},{},{},{}\n"),
        table(",{},{},,{},{}\n"),
        table("{},{},{},{}\n", ": one\n: two\n: three\n"),
        "".join(f"{n}," + ",".join(row) + "\n" for n, row in enumerate(ROWS, 1)),
        table("{} {} {} {}\n", "a a* b b*\n").replace("ä", "a\u0308"),
    ],
)
def test_forms_of_a_file(read, text):
    assert [question[:4] for question in read(text)] == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "Present\tPast\ngo\twent\nsee\tsaw\n",
        "lemma,form,tag\ngo,went,V\nsee,saw,V\n",
        "go : went\nsee : saw\n",
        "go:went\nsee:saw\n",
        "go -> went\nsee -> saw\n",
    ],
)
def test_forms_of_pairs(read, text):
    expected = [("go", "went", "see", ("saw",)), ("see", "saw", "go", ("went",))]
    assert [question[:4] for question in read(text)] == expected


@pytest.mark.parametrize(
    "first", ["type,types,form,forms", "word,words,noun,nouns", "1,one,2,two", "mp3,mp3s,b,bs"]
)
def test_a_first_question_is_not_taken_for_a_header(read, first):
    assert read(f"{first}\n2,two,3,three\n")[0].a == first.split(",")[0]


def test_a_doubtful_first_row_is_kept_and_named(read, caplog):
    caplog.set_level("INFO", "lepage")
    assert len(read("Paris,France,Rome,Italy\ngo,went,see,saw\n")) == 2
    assert "line 1: read as words to ask about" in caplog.text
    assert read("A,B,C,Lösung\ngo,went,see,saw\n")[0].answers == ()
    assert "name a column D" in caplog.text


@pytest.mark.parametrize(
    "text", ["A,B,C,D\ngo,went,see,\ngo,went,eat,\n", "go went see x\ngo went eat\n"]
)
def test_a_blank_answer_is_the_unknown(read, text):
    assert [question[2:4] for question in read(text)] == [("see", ()), ("eat", ())]


def test_an_unknown_is_not_scored_as_the_answer(read):
    with pytest.raises(InputError, match="line 2: no answer"):
        read("go : went :: see : saw\ngo : went :: eat : x\n")
    assert read("a : A :: b : B\na : A :: x : X\n")[1].answers == ("X",)


def test_categories_and_groups(read):
    found = read("a1 b c d\n: family\na2 b c d\n: gram1-plural\na3 b c d\n")
    assert [question[4:] for question in found] == [
        ("mine", "semantic"),
        ("family", "semantic"),
        ("gram1-plural", "syntactic"),
    ]
    assert read("category,a,b,c,d\nverbs,go,went,see,saw\n")[0][4:] == ("verbs", "")


def test_terms_with_spaces_and_questions_without_answers(read):
    expected = ("nehmen zu", "nahm zu", "geben ab", ())
    assert read("nehmen zu\tnahm zu\tgeben ab\n")[0][:4] == expected
    assert read("nehmen zu : nahm zu :: geben ab : x\n")[0][:4] == expected
    assert read("geben ab : ? :: nehmen zu : nahm zu\n")[0][:4] == expected


def test_a_folder_of_pairs(tmp_path):
    (tmp_path / "verbs").mkdir()
    (tmp_path / "verbs" / "past.txt").write_text("dream\tdreamed/dreamt/\ngo\twent\n")
    (tmp_path / "README.txt").write_text("Some words about this set.\n")
    assert read_questions(tmp_path) == [
        ("dream", "dreamed", "go", ("went",), "past", "verbs"),
        ("go", "went", "dream", ("dreamed", "dreamt"), "past", "verbs"),
    ]


def test_a_bad_line_is_named_and_the_rest_is_kept(read):
    text, errors = "go went see saw\nbroken line\ngo went eat ate\n", []
    with pytest.raises(InputError, match=r"mine\.txt, line 2: 2 terms"):
        read(text)
    assert [question.c for question in read(text, on_error=errors.append)] == ["see", "eat"]
    assert len(errors) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no questions"),
        ("type,B,C,D\nv,went,see,saw\n", "must name the columns"),
        ("go went\n", "no questions"),
        ("v go went see saw\n", "add a header"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_too_many_pairs_are_refused_before_they_multiply(read):
    with pytest.raises(LimitError, match=f"{questions.MAX_QUESTIONS:,}"):
        read("".join(f"v{n}\tv{n}s\n" for n in range(5000)))


def test_fuzzed_files_are_read_or_refused(read):
    draw, answered = random.Random(0), 0
    pieces = [
        "a",
        "b",
        "c",
        "d",
        "x",
        "?",
        "go",
        "type",
        " ",
        "\t",
        ",",
        ";",
        ":",
        "::",
        "/",
        '"',
        "\n",
    ]
    for _ in range(1500):
        try:
            found = read("".join(draw.choices(pieces, k=draw.randint(1, 30))), on_error=id)
        except LepageError:
            continue
        answered += 1
        assert all(all(question[:3]) and all(question.answers) for question in found)
    assert answered > 50


def test_the_public_sets(data):
    names = "questions-words.txt", "msr.csv", "BATS_3.0"
    found = [read_questions(data / "word-tests" / name) for name in names]
    assert list(map(len, found)) == [19_544, 8_000, 98_000]
    assert [len({question.category for question in one}) for one in found] == [14, 16, 40]

import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepage import InputError, LepageError, Lexicon
from lepage.morphology.inflection import entries

ROWS = [
    ("machen", "machte", "V;PST;SG"),
    ("hören", "hörte", "V;PST;SG"),
    ("zusagen", "sagte zu", "V;PST;SG"),
    ("sagen", "sagten", "V;PST;PL"),
    ("null", "nan", "N;X;PL"),
    ("x", "1/2", "N;X;SG"),
]


def written(template, rows=ROWS):
    return "".join(template.format(*row) + "\n" for row in rows)


CLEAN = written("{}\t{}\t{}")


@pytest.fixture
def inflect(cli, tmp_path):
    (tmp_path / "verbs.tsv").write_text(CLEAN, "utf-8")
    return lambda *arguments, **more: cli(
        "inflect", "--lexicon", tmp_path / "verbs.tsv", *arguments, **more
    )


def load(tmp_path, text, **options):
    (tmp_path / "saved").write_bytes(text.encode())
    return list(Lexicon.load(tmp_path / "saved", **options).entries)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + written("{}\t{}\t{} \r\n\r"),
        "# verbs\n" + written("{}\t{}\t{}  # checked"),
        unicodedata.normalize("NFD", CLEAN),
        written("{0}\t{2}\t{1}"),
        written("{}\t{}\t{}\tmach|te"),
        written("{},{},{}"),
        written("{}, {}, {},,"),
        written('"{}","{}","{}"'),
        "sep=;\n" + written('{};{};"{}"'),
        "My verbs\t\t\nLemma\tForm\tTags\n" + CLEAN,
        ",features,lemma,inflected form\n" + written("0,{2},{0},{1}"),
        "tag,form,lemma\n" + written("{2},{1},{0}"),
        "Verbs of the week\n" + CLEAN,
    ],
)
def test_lexicons_as_people_save_them(tmp_path, text):
    assert load(tmp_path, text) == ROWS


def test_other_tag_schemes_and_separators(tmp_path):
    rows = [("machen", "machte", "pos=V,tense=PST,num=SG"), ("sagen", "sagt", "pos=V,per=3")]
    assert load(tmp_path, written("{0};{2};{1}", rows)) == rows
    assert load(tmp_path, written("{} {}  {}", ROWS[:2])) == ROWS[:2]
    rows = [("walk", "walked", "past"), ("cat", "cats", "plural")]
    assert load(tmp_path, written("{0}\t{2}\t{1}", rows)) == rows
    rows = [("A", "AS", "N;PL"), ("B", "BS", "N;PL")]
    assert load(tmp_path, written("{}\t{}\t{}", rows)) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("go\twent\tpast\n", "--columns lemma,form,tag"),
        (written("{2}\t{0}\t{1}"), "does not show which column"),
        (written("{};{};{}"), "line 1: too many cells"),
        ("walk\twalked\n", "holds no row"),
        ("lemma\tform\ttag\n", "holds no row"),
        ("", "holds no row"),
    ],
)
def test_unclear_lexicons_name_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_columns_settle_the_order(tmp_path):
    assert load(tmp_path, "past\tgo\twent\n", columns="tag,lemma,form") == [("go", "went", "past")]
    with pytest.raises(InputError, match="once each"):
        load(tmp_path, CLEAN, columns="lemma,form")


def test_a_bad_row_of_a_lexicon_is_named(tmp_path, caplog):
    assert load(tmp_path, CLEAN + "gehen\t\tV;PST\n") == ROWS
    assert "line 7: the form is empty" in caplog.text


def test_too_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_ROWS", 5)
    with pytest.raises(LepageError, match="more than 5 rows"):
        load(tmp_path, CLEAN)


@given(st.text('ab;,\t\n "#N(\x01', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed-lexicon"
    path.write_bytes(text.encode())
    try:
        lines = list(entries.read_questions(path, "utf-8", ["N"]))
        assert all(line.error or (line.entry.lemma and line.entry.tag) for line in lines)
        assert all(map(all, entries.read_entries(path)))
    except LepageError as error:
        assert "fuzzed-lexicon" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "template",
    [
        "{0}\t{2}",
        "{0},{2}",
        "{0} {2}",
        '{0};"{2}"',
        "{0}\t\t{2}",
        "{0}\tsome form\t{2}",
        "{0}\t{2}\t?",
    ],
)
@pytest.mark.parametrize("header", ["", "# questions\n"])
def test_a_line_for_each_question(inflect, template, header):
    rows = [("lachen", "lachte", "V;PST;SG"), ("kaufen", "kauften", "V;PST;PL"), ROWS[4]]
    result = inflect("--file", "-", stdin=header + written(template, rows))
    assert (result.exit_code, result.stdout) == (0, written("{}\t{}\t{}", rows))


@pytest.mark.parametrize(
    "text",
    [
        "V;PST;SG\tlachen\nV;PST;SG\tzusagen\n",
        "Wort,Merkmale\nlachen,V;PST;SG\nzusagen,V;PST;SG\n",
        "tag,lemma\nV;PST;SG,lachen\nV;PST;SG,zusagen\n",
    ],
)
def test_other_headers_and_orders_of_questions(inflect, text):
    assert inflect("-", stdin=text).stdout == written(
        "{}\t{}\tV;PST;SG", [("lachen", "lachte"), ROWS[2]]
    )


def test_a_phrase_between_semicolons(inflect):
    assert inflect("-", stdin='sich freuen;"V;PST;SG"\n').stdout.startswith("sich freuen\t")


def test_tags_of_another_scheme_are_refused(inflect):
    for result in inflect("lachen", "past"), inflect("-", stdin="lachen\tpast\n"):
        assert (result.exit_code, result.stdout, "feature" in result.stderr) == (2, "", True)


def test_a_bad_line_keeps_its_place(inflect):
    result = inflect("-", stdin="lemma\ttag\nlachen\tV;PST;SG\nkaufen\nloben\tV;PST;SG\n")
    assert result.stdout == "lachen\tlachte\tV;PST;SG\nkaufen\t\t\nloben\tlobte\tV;PST;SG\n"
    assert "line 3: the tag is empty" in result.stderr
    assert result.exit_code == 2


def test_a_tag_cut_by_the_separator_is_refused(inflect):
    result = inflect("-", stdin="lachen;V;PST\n")
    assert (result.exit_code, "too many cells" in result.stderr) == (2, True)


def test_one_question(inflect):
    lemma, form, tag, confidence = inflect("lachen", "V;PST;SG").stdout.split("\n")[0].split("\t")
    assert (lemma, form, tag) == ("lachen", "lachte", "V;PST;SG")
    assert 0.5 < float(confidence) < 1
    assert "machen : machte :: lachen : lachte" in inflect("lachen", "V;PST;SG", "--explain").stdout
    first = json.loads(inflect("lachen", "V;PST;SG", "--json").stdout)[0]
    assert (first["form"], first["analogies"][0]["a"]) == ("lachte", "machen")
    assert "has PAST" in inflect("lachen", "V;PAST;SG").stderr


def test_paradigms_analyses_and_scores(inflect):
    expected = "lachen\tlachte\tV;PST;SG\nlachen\tlachten\tV;PST;PL\n"
    assert inflect("--paradigm", "-", stdin="lachen\n").stdout == expected
    assert inflect("--paradigm", "lachen", "V;PL").stdout.startswith("lachen\tlachten\t")
    assert inflect("--analyse", "-", stdin="lachte\nlachten\n").stdout == expected
    gold = expected + "gehen\tging\tV;PST;SG\n"
    assert "accuracy\t66.67" in inflect("--score", "-", stdin=gold).stdout
    misses = json.loads(inflect("--score", "-", "--json", stdin=gold).stdout)["misses"]
    assert misses == [
        {"lemma": "gehen", "tag": "V;PST;SG", "expected": ["ging"], "answer": "gehte"}
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("lachen",),
        ("a", "N", "--file", "f"),
        ("--analyse", "a", "b"),
        ("--paradigm", "--analyse", "a"),
    ],
)
def test_usage(inflect, arguments):
    assert inflect(*arguments).exit_code == 2


def test_another_encoding(cli, tmp_path):
    (tmp_path / "old.tsv").write_text(CLEAN, "cp1252")
    arguments = "inflect", "--lexicon", tmp_path / "old.tsv", "stören", "V;PST;SG"
    assert "--encoding" in cli(*arguments).stderr
    assert "störte" in cli(*arguments, "--encoding", "cp1252").stdout

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepage import InputError
from lepage.cli import clusters, grids
from lepage.morphology.clustering.wordlists import terms_in, text_words

WORDS = ["Bär", "Bären", "null", "nullen", "x", "xen", "1/2", "1/2en", "nahm zu", "nahm zuen"]
VERBS = "walk\nwalks\nwalked\njump\njumps\njumped\nplay\nplays\n"


def table(pattern, heading=""):
    return heading + "".join(
        pattern.format(word=word, count=900 - rank, rank=rank) + "\n"
        for rank, word in enumerate(WORDS, 1)
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# verbs\r\n\r\n" + table("{word}  \r"),
        table("{word} # a note").replace("ä", "a\u0308"),
        table('"{word}"'),
        table("{word},,"),
        table("{word}\t{count}"),
        table("{count}\t{word}", "count\tword\n"),
        table("    {count} {word}"),
        table("{word} {count}", "word frequency\n"),
        table("{rank}. {word} {count}"),
        table("{word}, {count}", "Word, Frequency\n"),
        table('{rank},"{word}","1,{count}"', "My list,,\n,,\nrank,word,count\n"),
        table("{word};0,{count}", "sep=;\nMy list\nWort;Anteil\n"),
    ],
)
def test_lists_as_people_save_them(cli, text):
    result = cli("clusters", "--top", 1, stdin=text)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == (
        "1/2 : 1/2en :: Bär : Bären :: nahm zu : nahm zuen :: null : nullen :: x : xen\n"
    )
    assert terms_in(text.lstrip("\ufeff").replace("\r", ""), "list") == WORDS


def test_numbers_may_be_words_and_counts_may_be_missing():
    for count in "", "n/a":
        assert terms_in(f"word,n\na,{count}\nb,1\nc,2\nd,3\n", "list") == [*"abcd"]
    assert terms_in("1\n12\n3\n", "list") == ["1", "12", "3"]
    assert terms_in("the 90\n1990 7\nof 5\n", "list") == ["the", "1990", "of"]


def test_a_table_of_several_kinds_of_word_needs_a_column(cli):
    text = table("{word}\tN;PL\t{count}")
    assert "--column" in cli("clusters", stdin=text).stderr
    assert "no column 4" in cli("clusters", "--column", 4, stdin=text).stderr
    assert cli("clusters", "--column", 1, stdin=text).stdout.count("::") == 14


def test_running_text(cli):
    text = "He walked; she jumped. They walk,\nand (in 1990) we Jump.\n"
    result = cli("clusters", stdin=text)
    assert result.stdout == "jump : jumped :: walk : walked\njump : walk :: jumped : walked\n"
    assert "running text" in result.stderr
    assert cli("clusters", "--text", "--keep-case", stdin=text).exit_code == 1
    assert text_words("किताबें, l’eau; می\u200cروم") == ["किताबें", "l'eau", "می\u200cروم"]


@given(st.text('ab1 \t\n,;"#.'), st.sampled_from([None, "list", "sentences"]), st.integers(0, 3))
def test_any_file_gives_terms_or_a_message(text, form, column):
    try:
        terms = terms_in(text, "list", form, column=column or None)
    except InputError:
        return
    assert all(set("".join(term)) <= set(text + " ") for term in terms)


def test_sentences(cli):
    text = "the cat runs\nthe cats run\na dog\nthe cat runs home\nthe cats run home\n"
    result = cli(
        "clusters", "--sentences", "--focus", "the cat runs", "--json", "-k", 1, stdin=text
    )
    assert json.loads(result.stdout) == {
        "ratios": [["the cat runs", "the cat runs home"], ["the cats run", "the cats run home"]]
    }


def test_clusters_are_read_back_filtered_and_arranged(cli):
    lines = cli("clusters", stdin=VERBS).stdout
    assert cli("clusters", stdin=lines).stdout == lines
    assert cli("clusters", "-m", 3, "-F", "play", stdin=lines).stdout == (
        "jump : jumps :: play : plays :: walk : walks\n"
    )
    assert cli("grids", stdin=lines).stdout == cli("grids", stdin=VERBS).stdout


def test_the_forms_of_a_grid(cli):
    assert cli("grids", "--fill", stdin=VERBS).stdout == (
        "# grid 1: 3 × 3, saturation 89%\n"
        "jump\tjumps\tjumped\nplay\tplays\t*played\nwalk\twalks\twalked\n"
    )
    line = cli("grids", "--nlg", stdin=VERBS).stdout
    assert line == "jump : jumps : jumped :: play : plays : None :: walk : walks : walked\n"
    assert cli("grids", "--nlg", "--fill", stdin=line).stdout == line.replace("None", "played")
    assert (
        cli("grids", "--propose", stdin=line).stdout
        == "1\tjump\tjumped\tplay\tplayed\texact\t2/2\n"
    )
    record = json.loads(cli("grids", "--json", "--fill", stdin=VERBS).stdout)
    assert (record["rows"][1][2], record["proposals"][0]["value"]) == (None, "played")


def test_a_terminal_gets_tables_and_text_stays_text(cli, monkeypatch):
    text = "".join(f"[red]{chr(0x3B1 + n)}{end}\n" for n in range(15) for end in ("", "s", "ed"))
    for module in (clusters, grids):
        monkeypatch.setattr(module, "on_terminal", lambda: True)
    result = cli("grids", stdin=text)
    assert "│ [red]α │ [red]αs │ [red]αed │" in result.stdout
    assert "3 more rows" in result.stdout
    assert "more rows" not in cli("grids", "--top", 1, stdin=text).stdout
    assert "20 of 108 clusters" in cli("clusters", stdin=text).stderr


@pytest.mark.parametrize(
    ("arguments", "text", "status", "message"),
    [
        (["clusters"], "cat\ndog\n", 1, "no cluster among 2 terms"),
        (["grids"], "cat\ndog\n", 1, "no grid"),
        (["clusters"], "# nothing\n", 2, "no words"),
        (["clusters", "missing.txt"], "", 2, "cannot read missing.txt"),
        (["clusters"], "Bär\n".encode("cp1252"), 2, "--encoding"),
        (["clusters", "--focus", "run"], VERBS, 2, "'run' is not among"),
        (["clusters"], VERBS + "run\tran\n", 2, "line 9"),
        (["grids"], "a : b :: c : d\na : b :: c\n", 2, "line 2"),
        (["clusters"], "a : b : c :: d : e : f\n", 2, "these are grids"),
        (["clusters", "--text", "--list"], VERBS, 2, "one of"),
    ],
)
def test_nothing_found_and_bad_input(cli, arguments, text, status, message):
    result = cli(*arguments, stdin=text)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr

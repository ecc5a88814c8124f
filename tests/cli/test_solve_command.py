import json
import os
import signal
import subprocess
import sys

import pytest

LEPAGE = [sys.executable, "-m", "lepage"]
CLEAN = "setzen\tsetzte\tlachen\tlachte\texact\nBalg\tBälge\tHals\tHälse\texact\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["setzen", "setzte", "lachen"],
        ["setzen", "setzte", "lachen", "x"],
        ["setzen : setzte :: lachen : x"],
        ["setzen", ":", "setzte", "::", "lachen", ":", "x"],
        ["setzen:setzte::lachen:?"],
        ["setzen : setzte = lachen : x"],
        ["setzen : setzte :: lachen"],
        ["x : lachen :: setzte : setzen"],
        ["lachen : ? :: setzen : setzte"],
        ["setzte : setzen :: X : lachen"],
        ["--exact", "setzen", "setzte", "lachen"],
        ["--all", "setzen", "setzte", "lachen"],
    ],
)
def test_ways_to_ask(cli, arguments):
    result = cli("solve", *arguments)
    assert (result.exit_code, result.stdout) == (0, "lachte\texact\n")


@pytest.mark.parametrize(
    "text",
    [
        "setzen\tsetzte\tlachen\nBalg\tBälge\tHals",
        "\ufeff# verbs\r\n\r\nsetzen\tsetzte\tlachen  \r\n \r\nBalg\tBälge\tHals\t\t\r\n\t\t\r\n",
        "setzen : setzte :: lachen : x  # weak\nBalg:Ba\u0308lge::Hals:?\t\n",
        "setzen : setzte = lachen : x\nx : Hals :: Bälge : Balg\n",
        'A,B,C\n"setzen", "setzte", "lachen"\nBalg,Bälge,Hals\n,,\n',
        "My equations;;\nword1;word2;word3\nsetzen;setzte;lachen\nBalg;Bälge;Hals\n",
        "sep=,\nC,B,A\nlachen,setzte,setzen\nHals,Bälge,Balg\n",
        "A,B,D\nsetzte,setzen,lachen\nBälge,Balg,Hals\n",
        ",a,b,c\n0,setzen,setzte,lachen\n1,Balg,Bälge,Hals\n",
        '"setzen"\t"setzte"\t"lachen"\t?\nBalg\tBälge\tHals\tHälse\texact\n',
        '"setzen : setzte :: lachen : x"\n"Balg : Bälge :: Hals : x"\n',
    ],
)
def test_files_as_they_are_saved(cli, tmp_path, text):
    path = tmp_path / "equations.txt"
    path.write_bytes(text.encode())
    for result in cli("solve", "--file", path), cli("solve", "--file", "-", stdin=text.encode()):
        assert (result.exit_code, result.stdout) == (0, CLEAN)


def test_spaces_commas_and_empty_terms(cli):
    text = 'nehmen zu\tnehmt zu\tsehen an\n\ts\tcat\ncat : :: cats : x\n"a,b","a,bs",c\n'
    lines = cli("solve", "--file", "-", stdin=text).stdout.splitlines()
    assert [line.split("\t")[3] for line in lines] == ["seht an", "cats", "s", "cs"]


@pytest.mark.parametrize(
    "text",
    ["x,xs,y", "x,xs,y,", "A,B,C\nx,xs,y", "A,B,C,answer\nx,xs,y,", "a,as,b,bs\nx,xs,y,ys"],
)
def test_x_is_a_word_where_the_answers_have_their_column(cli, text):
    assert cli("solve", "-", stdin=text).stdout.endswith("x\txs\ty\tys\texact\n")


def test_x_among_four_cells_is_the_unknown_with_a_notice(cli):
    done = cli("solve", "-", stdin="x,cats,dog,dogs\n" * 2)
    assert done.stdout == "dogs\tdog\tcats\tcat\texact\n" * 2
    assert done.stderr.count("x is read as the unknown") == 1


def test_arguments_match_files_in_an_ascii_locale(tmp_path):
    (tmp_path / "costs.tsv").write_text("a\tä\t0.5", "utf-8")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*LEPAGE, "distance", "--costs", tmp_path / "costs.tsv", "Balg", "Bälg"]
    assert subprocess.check_output(command, env=environment) == b"0.5\n"


def test_bad_lines_keep_their_places(cli):
    text = f"walk\twalked\tjump\nnonsense\naaaa\tb\tc\n{'a' * 1001}\tb\tc\na,b;c,d;e\nk\tks\tp\n"
    result = cli("solve", "--file", "-", stdin=text)
    kinds = [line.split("\t")[4] for line in result.stdout.splitlines()]
    assert kinds == ["exact", "error", "none", "error", "error", "exact"]
    assert result.exit_code == 2
    for message in "line 2: not an equation", "line 4: a term has 1,001", "line 5: both commas":
        assert message in result.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings(cli, tmp_path, encoding):
    path = tmp_path / "old.tsv"
    path.write_text("setzen\tsetzte\tlachen\nBalg\tBälge\tHals\n", encoding)
    result = cli("solve", "--file", path)
    assert result.exit_code == 2
    assert "old.tsv" in result.stderr
    assert "--encoding" in result.stderr
    assert cli("solve", "--file", path, "--encoding", encoding).stdout == CLEAN


def test_words(cli):
    terms = ["the lamp is on", "is the lamp on", "the signal is off"]
    assert cli("solve", "--words", *terms).stdout.startswith("is the signal off\t")
    result = cli("solve", "--words", "--file", "-", stdin="\t".join(terms))
    assert result.stdout.split("\t")[3] == "is the signal off"


def test_json(cli):
    best = json.loads(cli("solve", "--json", "setzen", "gesetzt", "lachen").stdout)[0]
    assert (best["answer"], best["kind"], best["distances"]["bc"]) == ("gelacht", "proportional", 7)
    assert json.loads(cli("solve", "--json", "--count", "a", "the", "of").stdout) == {"count": 53}
    row = json.loads(cli("solve", "--json", "--file", "-", stdin="aaaa,b,c").stdout)
    assert row == {"a": "aaaa", "b": "b", "c": "c", "answer": None, "kind": "none"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["solve", "aaaa", "b", "c"], 1, "no solution"),
        (["solve", "--count", "aaaa", "b", "c"], 1, "no exact solution"),
        (["solve", "--count", "--budget", "10", "a", "the", "of"], 2, "more than 10 steps"),
        (["solve", "a", "b"], 2, "three terms"),
        (["solve", "a", "b", "c", "d"], 2, "lepage check"),
        (["solve", "x : x :: c : d"], 2, "stands twice"),
        (["solve", "--all", "--count", "a", "b", "c"], 2, "do not go together"),
        (["solve", "--file", "absent.tsv"], 2, "cannot read absent.tsv"),
        (["solve", "--file", "-", "--encoding", "runes"], 2, "not a text encoding"),
        (["solve", "--weights", "1,2,1", "a", "b", "c"], 2, "not a metric"),
        (["distance", "--weights", "1,1", "a", "b"], 2, "three numbers"),
        (["distance", "(S a)", "(S (b"], 2, "bracket"),
        (["check", "a", "b", "c"], 2, "four terms"),
    ],
)
def test_exit_status_and_message(cli, arguments, status, message):
    result = cli(*arguments)
    assert result.exit_code == status
    assert message in result.stderr


def test_check_shows_which_equality_fails(cli):
    result = cli("check", "setzen : gesetzt :: lachen : gelacht")
    assert result.exit_code == 1
    assert [line.split("\t")[1:] for line in result.stdout.splitlines()] == [
        ["4", "4", "holds"],
        ["4", "4", "holds"],
        ["7", "6", "fails"],
    ]
    assert json.loads(cli("check", "--json", "a", "of", "the", "hhh").stdout)["holds"]


@pytest.mark.parametrize(
    "table",
    [
        "a\tä\t0.5\n\te\t0.75\n",
        "from,to,cost\r\na,ä,0.5\r\n,e,0.75\r\n",
        "a;ä;0,5\n;e;0,75",
        "sep=,\nCost,from,to,note\n0.5,a,ä,umlaut\n0.75,,e,",
    ],
)
def test_a_table_of_costs(cli, tmp_path, table):
    path = tmp_path / "costs.tsv"
    path.write_bytes(table.encode())
    assert cli("distance", "--costs", path, "Balg", "Bälge").stdout == "1.25\n"


def test_help_imports_neither_numba_nor_nltk():
    script = (
        "import sys; from lepage.cli.main import COMMANDS, main\n"
        "for name in [[], *zip(COMMANDS)]: main([*name, '--help'], standalone_mode=False)\n"
        "print({'numba', 'nltk', 'numpy'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert output.splitlines()[-1] == b"set()"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["pipe", "interrupt"])
def test_long_work_stops_quietly(stop):
    command = [*LEPAGE, "solve", "--all", "a", "abcdefghijklmn", "opqrstuvwxyz"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().endswith(b"\texact\n")
        if stop == "pipe":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == -(signal.SIGPIPE if stop == "pipe" else signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()


def test_a_workbook_is_not_blamed_on_its_encoding(cli, tmp_path):
    (tmp_path / "sheet.xlsx").write_bytes(b"PK\3\4\x14\0\xff")
    assert "save the sheet as CSV" in cli("solve", "--file", tmp_path / "sheet.xlsx").stderr

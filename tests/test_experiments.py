import re
import threading
import zipfile
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest
from click.testing import CliRunner

from experiments import download
from experiments.__main__ import main
from experiments.tables import measured, pages, tables_in

FIGURE = re.compile(r"\**[-+−]?[\d.,]+\** ?(%|×|[mµn]?s|[MG]B)?\**( ?[/(±][^a-z]*)?")


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.stem)
def test_every_table_of_figures_says_where_they_come_from(page):
    text = page.read_text("utf-8")
    tables = tables_in(text)
    for table in tables:
        cells = [cell for row in table.rows[1:] for cell in row[1:]]
        figures = sum(bool(FIGURE.fullmatch(cell)) for cell in cells)
        is_limits = "limit" in table.header.lower()
        assert table.kind or is_limits or 2 * figures <= len(cells), f"unmarked: {table.header}"
    marks = re.findall(r"^<!-- (?:experiment|quoted)", text, re.MULTILINE)
    assert len(marks) == sum(bool(table.kind) for table in tables), "a mark has no table below it"


def test_every_marked_table_has_its_experiment():
    modules = {f"experiments.{command.split()[0]}" for command in measured()}
    assert modules
    assert [module for module in modules if find_spec(module) is None] == []


PAGE = """Before.

<!-- experiment: toy two -->
| size | time |
| --- | --- |
| small | 9 s |

<!-- quoted: a paper -->
| size | time |
| --- | --- |
| theirs | 7 s |

<!-- experiment: toy two -->
| size | time |
| --- | --- |
| large | 9 s |

<!-- experiment: toy two; needs no_such_peer -->
| ours | peer |
| --- | --- |
| 9 s | 9 s |
"""
TOY = """import sys
print("a remark")
for row in "small | 1 s", "large | 2 s":
    print(f"| size | time |\\n| --- | --- |\\n| {row} |\\n")
print("| ours | peer |\\n| --- | --- |\\n| 1 s | absent |\\n")
sys.exit(sys.argv[1] != "two")
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in {"docs/toy.md": PAGE, "experiments/toy.py": TOY}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    (tmp_path / "experiments/__init__.py").touch()
    monkeypatch.setenv("LEPAGE_DATA", str(tmp_path))
    return lambda *arguments: CliRunner().invoke(main, arguments, obj=tmp_path)


def test_tables_are_printed_and_on_request_rewritten(project, tmp_path):
    page = tmp_path / "docs/toy.md"
    assert project("--list").stdout == "toy two\ttoy.md\n"
    assert "| large | 2 s |" in project().stdout
    assert page.read_text() == PAGE
    result = project("toy.md", "--write")
    assert (result.exit_code, "needs no_such_peer" in result.stderr) == (0, True)
    assert page.read_text() == PAGE.replace("l | 9", "l | 1").replace("e | 9", "e | 2")
    assert project("parsing").exit_code == 2


@pytest.mark.parametrize(
    ("old", "new", "message"), [("toy two", "toy three", "status 1"), ("time", "age", "no table")]
)
def test_a_failed_experiment_changes_nothing(project, tmp_path, old, new, message):
    page = tmp_path / "docs/toy.md"
    page.write_text(PAGE.replace(old, new))
    result = project("--write")
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert page.read_text() == PAGE.replace(old, new)


@pytest.fixture
def server(monkeypatch):
    """Serves `files` on the loopback address, and breaks off those named in `cut`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            body = served.files.get(self.path[1:])
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write((body or b"")[: 5 if self.path[1:] in served.cut else None])

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.cut, served.asked = {}, set(), []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def offer(server, files):
    server.files |= {download.source_of(name): body for name, body in files.items()}
    return {name: sha256(body).hexdigest() for name, body in files.items()}


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def test_a_broken_download_leaves_nothing_and_is_tried_again(server, tmp_path):
    files = {f"conll2018/{name}-dev": f"{name}\tform\tTAG\n".encode() for name in "abcd"}
    wanted = offer(server, files)
    server.cut = {download.source_of("conll2018/a-dev")}
    server.files[download.source_of("conll2018/b-dev")] = b"<html>a login page</html>"
    del server.files[download.source_of("conll2018/c-dev")]
    outcome = download.fill(tmp_path, wanted, server.url)
    assert list(outcome.failures) == outcome.absent == list(files)[:3]
    assert list(contents(tmp_path)) == ["conll2018/d-dev"]
    offer(server, files)
    server.cut, server.asked = set(), []
    assert download.fill(tmp_path, wanted, server.url) == ({}, [], [])
    assert (contents(tmp_path), len(server.asked)) == (files, 3)


def test_a_file_of_the_users_is_kept_and_named(server, tmp_path):
    wanted = offer(server, {"word-tests/BATS_3.0/I01 [a - b].txt": b"cat\tcats\n"})
    assert download.fill(tmp_path, wanted, server.url) == ({}, [], [])
    (tmp_path / next(iter(wanted))).write_text("mine")
    assert download.fill(tmp_path, wanted, server.url).different == list(wanted)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_splits_and_equations_are_made_from_the_sources(server, tmp_path):
    questions = "".join(f"(ROOT\n  (SQ (NP-SBJ (NN q{n})) (? ?)))\n" for n in range(1, 21))
    archive = tmp_path / "treebank.zip"
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("treebank/combined/wsj_0179.mrg", "( (S (NP (-NONE- *)) (VB go)) )")
        files.writestr("treebank/combined/wsj_0180.mrg", f"( (S {'(A a)' * 41}) )( (S (VB be)) )")
    wanted = offer(
        server,
        {
            "nltk_data/corpora/treebank.zip": archive.read_bytes(),
            "sigmorphon2016/toy-task1-train": b"cat\tPL\tcats\ndog\tPL\tdogs\nox\tPL\toxen\n",
        },
    )
    offer(server, {"sources/4000qs.txt": questions.encode()})
    made = {
        "treebanks/penn.train.mrg": "(TOP (S (VB go)))\n",
        "treebanks/penn.test.txt": "be\n",
        "treebanks/questionbank.test.mrg": "".join(
            f"(TOP (SQ (NP (NN q{n})) (. ?)))\n" for n in (10, 20)
        ),
    }
    wanted |= {name: sha256(text.encode()).hexdigest() for name, text in made.items()}
    wanted |= {"equations/toy.formal.tsv": "", "treebanks/atis.test.mrg": "", "scoring/report": ""}
    outcome = download.fill(tmp_path, wanted, server.url)
    assert list(outcome.failures) == ["sources/atis.train.trees"]
    assert outcome.absent == ["scoring/report", "treebanks/atis.test.mrg"]
    assert outcome.different == ["equations/toy.formal.tsv"]
    assert sorted((tmp_path / "equations/toy.formal.tsv").read_text().splitlines()) == [
        "cat\tcats\tdog\tdogs",
        "dog\tdogs\tcat\tcats",
    ]


def test_only_an_explicit_request_downloads(project, server, monkeypatch):
    monkeypatch.setattr(download, "checksums", lambda: {"conll2018/a-dev": "0" * 64})
    assert (project("--mirror", server.url).exit_code, server.asked) == (0, [])
    result = project("--mirror", server.url, "--download")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "could not get conll2018/a-dev" in result.stderr


def test_only_the_documented_files_have_no_source():
    starts = tuple(start for start, _, _ in download._recipes(download.checksums()))
    assert [
        n for n in download.checksums() if not (download.source_of(n) or n.startswith(starts))
    ] == [
        "scoring/penn.test.berkeley.evalb.txt",
        "scoring/penn.test.berkeley.mrg",
        "word-tests/bias/weat.json",
    ]


def test_the_penn_split_is_rebuilt_byte_for_byte(data):
    made = dict(download.penn(data / "nltk_data/corpora/treebank.zip"))
    assert len(made) == 3
    for name, text in made.items():
        assert sha256(text.encode()).hexdigest() == download.checksums()[name]

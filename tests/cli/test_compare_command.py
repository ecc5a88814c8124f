import json
import shutil

import nltk
import pytest
from toy_space import toy_space

from lepage import Vectors

MARKUP = "<img/src=x/onerror=alert(1)>"
QUESTIONS = f""": verbs
balok balokta wuzok wuzokta
vado ixu fero tuli
: </title><script>alert(1)</script>
homu zena rexo dwyn
homu zena {MARKUP} &amp;
"""


@pytest.fixture
def compare(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy_space().save("toy.bin")
    (tmp_path / "asked.txt").write_text(QUESTIONS)
    return lambda *arguments, **options: cli(
        "compare", "--vectors", "toy.bin", *arguments, **options
    )


def cells(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_one_question(compare):
    result = compare("vado", "ixu", "fero", "--top", "1")
    assert result.exit_code == 0
    assert cells(result)[:2] == [["hybrid", "tuli"], ["agree", "no"]]
    assert cells(result)[-1][:2] == ["vector", "tuli"]
    assert compare("fero : x :: vado : ixu", "--top", "1").stdout == result.stdout
    found = json.loads(compare("balok", "balokta", "wuzok", "--json").stdout)
    assert (found["string"], found["vector"], found["unknown"]) == ("wuzokta", None, ["wuzok"])


def test_switches(compare):
    def vector(*arguments):
        return json.loads(compare(*arguments, "--json").stdout)["vector"]

    assert vector("vado", "ixu", "fero", "--method", "only-b", "--keep-question-words") == "fero"
    assert vector("Vado", "ixu", "fero") == "tuli"
    assert vector("Vado", "ixu", "fero", "--exact-case") is None
    assert vector("none", "ixu", "fero", "--method", "3CosAvg", "--pair", "vado", "ixu") == "tuli"


def test_exit_statuses(compare, tmp_path):
    assert compare("aaaa", "b", "c").exit_code == 1
    for arguments in (["a", "b"], ["a", "b", "c", "--answers"], ["--file", "none.txt"]):
        assert compare(*arguments).exit_code == 2
    assert compare("--file", "asked.txt", "--html", "asked.txt").exit_code == 2
    assert (tmp_path / "asked.txt").read_text() == QUESTIONS


def test_without_the_sample_a_message_gives_the_command(cli, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    result = cli("compare", "go", "went", "see")
    assert result.exit_code == 2
    assert "`lepage fetch word2vec`" in result.stderr


def test_scores(compare):
    rows = cells(compare("--file", "asked.txt"))
    assert rows[0][:6] == ["verbs", "2", "1", "50.0", "50.0", "100.0"]
    assert rows[-1][:3] + rows[-1][-4:] == ["all", "4", "2", "0", "1", "2", "1"]
    total = json.loads(compare("--file", "asked.txt", "--json").stdout)["total"]
    assert (total["accuracy"]["vector"], total["accuracy_covered"]["vector"]) == (0.5, 1)


def test_answers_keep_their_order_around_a_bad_line(compare):
    result = compare(stdin="balok balokta wuzok\nbroken line\nvado ixu fero\n")
    assert [row[-1] for row in cells(result)] == ["wuzokta", "", "tuli"]
    assert result.exit_code == 2
    assert "standard input, line 2" in result.stderr


def test_the_encoding_of_the_questions_leaves_the_vectors_alone(compare, tmp_path):
    Vectors(["a", "b", "é", "ü"], [[1, 0], [0, 1], [2, 1], [1, 2]]).save("toy.bin")
    (tmp_path / "asked.txt").write_text("a;b;é\n", "cp1252")
    assert cells(compare("--file", "asked.txt", "--encoding", "cp1252"))[0][4] == "ü"


def test_the_report_keeps_words_as_text(compare):
    page = compare("--file", "asked.txt", "--html", "-").stdout
    assert "&lt;img/src" in page
    assert not any(tag in page for tag in ("<img", "<script", "http:", "https:"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_report_in_a_browser(compare, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    assert compare("--file", "asked.txt", "--html", "report.html").exit_code == 0
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        page, requests, complaints = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address := (tmp_path / "report.html").as_uri())
        assert (requests, complaints) == ([address], [])

        def vector_bar():
            bars = page.locator(".bars:visible").first
            return bars.locator(".vector").bounding_box()["width"] / bars.bounding_box()["width"]

        assert vector_bar() == pytest.approx(0.5, abs=0.01)
        page.get_by_label("covered questions").check()
        assert vector_bar() == pytest.approx(1, abs=0.01)
        page.locator("summary", has_text="<script>").click()
        assert page.get_by_text(MARKUP, exact=True).first.is_visible()
        page.set_viewport_size({"width": 380, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        browser.close()


def test_the_report_needs_a_place_of_its_own(compare, tmp_path):
    (tmp_path / "asked.html").write_text(QUESTIONS)
    for name, message in (("./asked.html", "among the inputs"), ("no/a.html", "no such folder")):
        result = compare("--file", "asked.html", "--html", name)
        assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True)
    assert (tmp_path / "asked.html").read_text() == QUESTIONS


def test_bad_lines_keep_their_places_among_answers(compare):
    result = compare(stdin="p q\nvado ixu fero\nc d\nhomu zena rexo\nvado ixu rexo\ne\n")
    assert [row[0] for row in cells(result)] == ["", "vado", "", "homu", "vado", ""]
    assert (result.exit_code, "line 3" in result.stderr) == (2, True)

"""Runs the examples in the docs: `pycon` blocks as doctests, `console` blocks in a shell."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import lepage
from lepage.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "treebank" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(pycon|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_session(text):
    for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
        # A command goes on over `>` prompts and after a backslash.
        command, expected = re.fullmatch(r"((?:.*\\\n|.*\n(?=> ))*.*)\n([\s\S]*)", example).groups()
        command = command.replace("\n> ", "\n")
        done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr
        assert expected or done.returncode == 0, f"$ {command}\n{done.stderr}"
        same = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert same, f"$ {command}\n{done.stdout}{done.stderr}"


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for bash")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    # The examples are as they look before `lepage fetch penn`.
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    names = {}
    for language, text in blocks(page):
        if language == "console":
            run_session(text)
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize(("page", "names"), [("api", lepage.__all__), ("commands", COMMANDS)])
def test_every_name_is_listed(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    assert [name for name in names if not re.search(rf"`{name}\b", text)] == []


def test_the_table_of_limits_has_every_limit_at_its_value():
    rows = re.findall(
        r"([\d,]+) \| `([\w.]+)\.(\w+)` \|", (ROOT / "docs/limits.md").read_text("utf-8")
    )
    for value, module, name in rows:
        assert f"{getattr(import_module(f'lepage.{module}'), name):,}" == value, name
    for path in (ROOT / "lepage").rglob("*.py"):
        source, module = (
            path.read_text("utf-8"),
            ".".join(path.relative_to(ROOT / "lepage").with_suffix("").parts),
        )
        if re.search("LimitError|BudgetError", source):
            listed = {name for _, owner, name in rows if owner == module}
            assert set(re.findall(r"^MAX_\w+", source, re.M)) <= listed, module


def test_the_notebook_runs(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("HOME", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert {"image/svg+xml", "text/html"} <= {kind for data in shown for kind in data}
    assert any("lachte" in data.get("text/plain", "") for data in shown)

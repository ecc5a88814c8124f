"""Runs the examples in the docs: `pycon` blocks as doctests, `console` blocks in a shell."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

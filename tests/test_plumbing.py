import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lepage
from lepage.files import MAX_LINE, read_lines, write_whole


def test_every_public_name_loads():
    assert {"solve", "Treebank", "LepageError"} <= set(lepage.__all__)
    assert all(callable(getattr(lepage, name)) for name in lepage.__all__)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    write_whole(path, "old")
    with pytest.raises(UnicodeError):
        write_whole(path, "\ud800")
    with pytest.raises(lepage.InputError, match="cannot write"):
        write_whole(tmp_path / "absent" / "out.txt", "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "long").write_text("a\n" + "b" * (MAX_LINE + 1))
    with pytest.raises(lepage.LimitError, match="line 2"):
        list(read_lines(tmp_path / "long"))


def test_compiled_kernels_follow_their_source_and_survive_damage(tmp_path):
    package = tmp_path / "lepage"
    shutil.copytree(Path(lepage.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    script = (
        "import logging, lepage; logging.basicConfig(level='INFO')\n"
        "print(lepage.distance('a', 'b', weights=(2, 2, 3)))"
    )

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
        )
        return done.stdout.strip(), b"compiling" in done.stderr

    assert [run(), run()] == [(b"3", True), (b"3", False)]
    for index in (tmp_path / "cache").rglob("*.nbi"):
        index.write_bytes(b"broken")
    assert run() == (b"3", True)
    # The cached kernel is in another file, and has this one built into it.
    callee = package / "metric" / "weights.py"
    callee.write_text(callee.read_text("utf-8").replace("else cost", "else 0"), "utf-8")
    assert run() == (b"0", True)

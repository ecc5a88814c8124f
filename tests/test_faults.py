"""Killed runs, full disks, damaged and shared caches, and installs that cannot be written to."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lepage
from lepage import cache

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")

LEPAGE = [sys.executable, "-m", "lepage"]
# This compiles one small kernel, which has a kernel of another file built into it.
WEIGHTED = [*LEPAGE, "distance", "--words", "--metric=levenshtein", "--weights=2,2,3", "a", "b"]


def full_disk(command, room=100):
    """The command, unable to write more than `room` bytes to any file."""
    script = (
        f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))\n"
        "os.execv(sys.argv[1], [sys.argv[1], '-B', *sys.argv[2:]])"
    )
    return [sys.executable, "-c", script, *command]


def run(command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, encoding="utf-8", **options)


class Install:
    """A copy of the package with a cache of its own."""

    def __init__(self, folder):
        self.folder, self.package, self.cache = folder, folder / "lepage", folder / "kernels"
        source = Path(lepage.__file__).parent
        shutil.copytree(source, self.package, ignore=lambda *_: ["__pycache__"])
        self.environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache)}

    def run(self, command=WEIGHTED):
        """The answer, and whether the run compiled."""
        done = run(command, cwd=self.folder, env=self.environment)
        self.notices = done.stderr
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "compiling" in done.stderr

    def kernels(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_runs_share_kernels_and_compile_damaged_ones_again(install):
    with ThreadPoolExecutor(2) as pool:
        assert [answer for answer, _ in pool.map(install.run, [WEIGHTED] * 2)] == ["3", "3"]
    assert install.run() == ("3", False)
    (kernel,) = install.kernels()
    sound = kernel.read_bytes()
    code = sound.index(b"ELF" if b"ELF" in sound else b"weighted") + 100
    for damaged in (sound[: len(sound) // 2], sound[:code] + bytes(64) + sound[code + 64 :]):
        kernel.write_bytes(damaged)
        assert install.run() == ("3", True)
    assert install.run() == ("3", False)


@pytest.mark.parametrize("also", ["", "# The kernel's own file changes too."])
def test_an_upgrade_on_a_full_disk_never_runs_the_old_code(install, also):
    assert install.run() == ("3", True)
    callee = install.package / "metric" / "weights.py"
    callee.write_text(callee.read_text("utf-8").replace("else cost", "else 0"), "utf-8")
    with (install.package / "metric" / "strings.py").open("a") as caller:
        caller.write(also)
    # There is room for an index, though not for code.
    assert install.run(full_disk(WEIGHTED, room=4000)) == ("0", True)
    assert "NUMBA_CACHE_DIR" in install.notices
    assert [install.run(), install.run()] == [("0", True), ("0", False)]
    assert len(install.kernels()) == 1


def test_a_read_only_install_uses_the_users_cache_or_none(install):
    # A file in each folder's place stops even the superuser.
    for folder in [path.parent for path in install.package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    home = install.folder / "home"
    del install.environment["NUMBA_CACHE_DIR"]
    install.environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    assert [install.run(), install.run()] == [("3", True), ("3", False)]
    shutil.rmtree(home)
    home.touch()
    assert install.run() == ("3", True)
    assert "NUMBA_CACHE_DIR" in install.notices


def test_a_run_killed_while_it_writes_leaves_the_old_file(tmp_path):
    (tmp_path / "out.txt").write_text("old")
    script = (
        "import os; from lepage.files import open_whole\n"
        "with open_whole('out.txt') as stream:\n"
        "    stream.write(b'new'); stream.flush(); os.kill(os.getpid(), 9)"
    )
    assert run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    assert (tmp_path / "out.txt").read_text() == "old"


def test_a_full_disk_leaves_the_old_picture(tmp_path):
    (tmp_path / "tree.svg").write_text("old")
    done = run(full_disk([*LEPAGE, "draw", "(a (b c))", "--svg", "tree.svg"]), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "lepage: cannot write tree.svg: File too large\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("tree.svg", "old")]


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", [["--help"], ["solve", "--all", "a", "the", "of"]])
def test_a_full_disk_under_standard_output_is_an_error(tmp_path, arguments, unbuffered):
    list(lepage.solutions("a", "the", "of"))
    with (tmp_path / "out").open("w") as output:
        environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        done = run(full_disk([*LEPAGE, *arguments]), stdout=output, env=environment)
    assert done.returncode == 2
    assert done.stderr.endswith("lepage: cannot write the output: File too large\n")
    assert "Error" not in done.stderr


@pytest.mark.parametrize("way", [signal.SIGPIPE, signal.SIGINT])
def test_a_closed_pipe_and_ctrl_c_stop_a_batch_quietly(tmp_path, way):
    lepage.solve("a", "ab", "c")
    (tmp_path / "many.tsv").write_text("walk\twalked\tjump\n" * 100_000)
    command = [*LEPAGE, "solve", "--file", tmp_path / "many.tsv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().endswith(b"jumped\texact\n")
        process.stdout.close() if way == signal.SIGPIPE else process.send_signal(way)
        assert (process.wait(), process.stderr.read()) == (-way, b"")


def test_closed_streams_count_as_empty():
    done = run(["sh", "-c", '"$@" <&- >&-', "sh", *LEPAGE, "draw"])
    assert (done.returncode, done.stderr) == (2, "lepage: there is no tree 1: the input has 0\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")
def test_running_out_of_memory_is_a_message(capped):
    done = capped(
        "import sys; from lepage.cli.main import run\n"
        "with open('bank.mrg', 'w') as file: file.writelines(['(a b)' * 10**5 + '\\n'] * 60)\n"
        "sys.argv[1:] = 'draw', 'bank.mrg'; run()",
        megabytes=300,
    )
    assert done.returncode == 2
    assert done.stderr == "lepage: out of memory; use a smaller input or fewer --workers\n"


class TestTheCacheFolder:
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("LEPAGE_CACHE", str(tmp_path))

    @staticmethod
    def fetch(name, built, most_bytes=1000):
        def build():
            built.append(name)
            return name * 100

        def read(path):
            text = path.read_text()
            assert len(text) == 100
            return text

        path = cache.entry_path("shelf", ".txt", name)
        return cache.cached(path, build, read, lambda v, out: out.write(v.encode()), most_bytes)

    def test_a_damaged_entry_is_built_again(self, tmp_path):
        built = []
        assert self.fetch("a", built) == self.fetch("a", built) == "a" * 100
        cache.entry_path("shelf", ".txt", "a").write_text("aa")
        assert self.fetch("a", built) == self.fetch("a", built) == "a" * 100
        assert built == ["a", "a"]

    def test_runs_that_share_it_and_trim_it_get_their_own_values(self):
        names = list("abcd" * 30)
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda name: self.fetch(name, [], most_bytes=200), names))
        assert found == [name * 100 for name in names]

    def test_trimming_takes_old_entries_and_abandoned_parts_only(self, tmp_path):
        self.fetch("a", [])
        old, shelf = cache.entry_path("shelf", ".txt", "a"), tmp_path / "shelf"
        for path in (shelf / f".{old.name}.0a0a0a0a.part", shelf / "notes.txt", old):
            path.touch()
            os.utime(path, (0, 0))
        self.fetch("b", [], most_bytes=150)
        assert set(shelf.iterdir()) == {shelf / "notes.txt", cache.entry_path("shelf", ".txt", "b")}

    def test_a_full_disk_costs_only_a_warning(self, tmp_path):
        script = (
            "from lepage.cache import *\n"
            "path = entry_path('shelf', '.bin')\n"
            "print(len(cached(path, lambda: bytes(999), Path.read_bytes, lambda v, f: f.write(v))))"
        )
        done = run(full_disk([sys.executable, "-c", script]))
        assert (done.stdout, list((tmp_path / "shelf").iterdir())) == ("999\n", [])
        assert "set LEPAGE_CACHE" in done.stderr

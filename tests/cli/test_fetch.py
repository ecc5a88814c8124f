"""Every test names a mirror of its own: none may reach NLTK's real index."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec

import nltk
import pytest

from lepage import Treebank, Vectors

TREE = "( (S (NP-SBJ (PRP it)) (VP (VBZ works))) )"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder with a one-tree sample, inside an empty NLTK data folder."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "mirror"
    folder.mkdir()
    with zipfile.ZipFile(folder / "treebank.zip", "w") as archive:
        archive.writestr("treebank/combined/wsj_0001.mrg", TREE)
    return folder


def write_index(folder, base, name="treebank", subdir="corpora", text=TREE):
    content = (folder / f"{name}.zip").read_bytes()
    (folder / "index.xml").write_text(
        f'<nltk_data><packages><package id="{name}" subdir="{subdir}" url="{base}/{name}.zip" '
        f'size="{len(content)}" unzipped_size="{len(text)}" unzip="1" license="for tests only" '
        f'checksum="{hashlib.md5(content).hexdigest()}" '
        f'sha256_checksum="{hashlib.sha256(content).hexdigest()}"/></packages></nltk_data>'
    )
    return f"{base}/index.xml"


def test_fetch_shows_the_terms_and_installs_the_default_bank(cli, mirror):
    index = write_index(mirror, mirror.as_uri())
    result = cli("fetch", "penn", "--index", index)
    assert result.stdout.startswith("penn\t1\t")
    assert "non-commercial" in result.stderr
    assert "for tests only" in result.stderr
    assert Treebank.load().sentences == (("it", "works"),)
    (mirror / "index.xml").unlink()
    assert "installed already" in cli("fetch", "penn", "--index", index).stderr


@pytest.mark.parametrize(
    "broken", [None, "word2vec_sample.zip", "word2vec_sample/pruned.word2vec.txt"]
)
def test_fetch_installs_the_default_vectors(cli, mirror, broken):
    text = "2 2\ncat 1 0\ndog 0 1\n"
    with zipfile.ZipFile(mirror / "word2vec_sample.zip", "w") as archive:
        archive.writestr("word2vec_sample/pruned.word2vec.txt", text)
    if broken:
        (path := mirror.parent / "models" / broken).parent.mkdir(parents=True)
        path.write_text(text[:-8])
    index = write_index(mirror, mirror.as_uri(), "word2vec_sample", "models", text)
    assert cli("fetch", "word2vec", "--index", index).stdout.startswith("word2vec\t2\t")
    assert Vectors.load().words == ("cat", "dog")
    (mirror / "index.xml").unlink()
    assert "installed already" in cli("fetch", "word2vec", "--index", index).stderr


def test_fetch_replaces_a_broken_copy(cli, mirror):
    (mirror.parent / "corpora").mkdir()
    (mirror.parent / "corpora" / "treebank.zip").write_text("cut short")
    assert cli("fetch", "penn", "--index", write_index(mirror, mirror.as_uri())).exit_code == 0
    assert len(Treebank.load("penn")) == 1


@pytest.mark.parametrize("spoilt", ["index.xml", "treebank.zip"])
def test_a_spoilt_download_is_explained_and_installs_nothing(cli, mirror, spoilt):
    index = write_index(mirror, mirror.as_uri())
    (mirror / spoilt).write_text("<spoilt")
    result = cli("fetch", "penn", "--index", index)
    assert result.exit_code == 2
    assert "could not fetch" in result.stderr
    assert Treebank.load().digest == Treebank.load("starter").digest


def test_a_server_on_this_machine(cli, mirror):
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=mirror)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        index = write_index(mirror, f"http://127.0.0.1:{server.server_port}")
        result = cli("fetch", "penn", "--index", index)
        server.shutdown()
    if find_spec("nltk.pathsec"):  # these versions of NLTK refuse private addresses
        assert result.exit_code == 2
        assert "127.0.0.1" in result.stderr
    else:
        assert result.stdout.startswith("penn\t1\t")

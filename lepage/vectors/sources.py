"""Where vectors live: plain, compressed and archived files, and NLTK's word2vec sample."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from lepage.errors import InputError
from lepage.files import PathLike, name_of

WORD2VEC = "word2vec"

_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_NEVER_VECTORS = re.compile(r"(?i)(^|/)(\.|__MACOSX/|readme|licen[cs]e|copying)|\.(json|md)$|/$")


class Source(NamedTuple):
    """A file, or `-`; and the name of one file inside it, if it is a zip that holds several."""

    path: str
    member: str | None = None

    def __str__(self) -> str:
        return name_of(self.path) if self.member is None else f"{self.path}/{self.member}"


def sample_location() -> Path | None:
    """The text or zip file of NLTK's word2vec sample, if it is installed."""
    for root in _nltk_folders():
        for name in ("word2vec_sample/pruned.word2vec.txt", "word2vec_sample.zip"):
            if os.path.isfile(path := Path(root, "models", name)):  # noqa: PTH113 (never raises)
                return path
    return None


def _nltk_folders() -> Iterator[str]:
    # NLTK is slow to import, so its first folders are tried without it.
    if "nltk" not in sys.modules:
        named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
        yield from map(os.path.expanduser, (*named, "~/nltk_data"))
    import nltk.data

    yield from nltk.data.path


def locate(source: PathLike) -> Source:
    if source == WORD2VEC:
        if (location := sample_location()) is None:
            raise InputError(
                "the word2vec sample is not installed; `lepage fetch word2vec` installs it, "
                "and --vectors names a file of your own"
            )
        return Source(str(location))
    path = os.fspath(source)
    inside = re.fullmatch(r"(?i)(.*?\.zip)[/\\](.+)", path)
    if inside and os.path.isfile(inside[1]):  # noqa: PTH113 (never raises)
        return Source(inside[1], inside[2])
    return Source(path)


def _member(archive: zipfile.ZipFile, source: Source) -> str:
    names = sorted(name for name in archive.namelist() if not _NEVER_VECTORS.search(name))
    if source.member in archive.namelist():
        return str(source.member)
    if not names:
        raise InputError(f"{source.path} holds no file of vectors")
    # model.bin beside model.txt is one space, saved twice.
    if source.member is None and len({PurePosixPath(name).with_suffix("") for name in names}) == 1:
        return names[0]
    raise InputError(
        f"{source.path} holds {', '.join(names[:6])}{', ...' * (len(names) > 6)}; "
        f"name one, as in {source.path}/{names[0]}"
    )


@contextmanager
def open_source(source: Source) -> Iterator[IO[bytes]]:
    """The bytes of the vectors, unpacked. Content decides how, not the file's name."""
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if source.path == "-" else None
            stream = stream or stack.enter_context(Path(source.path).open("rb"))
            if _start(stream).startswith((b"PK\3\4", b"PK\5\6")):
                if not stream.seekable():
                    raise InputError(f"{source} is a zip, which a pipe cannot carry; name its file")
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = stack.enter_context(archive.open(_member(archive, source)))
            for magic, unpack in _COMPRESSIONS.items():
                if re.match(magic, _start(stream)):
                    stream = stack.enter_context(unpack(stream))
            yield stream
    except EOFError:
        raise InputError(f"{source} ends early; download or copy it again") from None
    # zipfile raises RuntimeError for a password, or a compression that it does not know.
    except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"cannot read {source}: {cause}") from None
        raise InputError(f"cannot unpack {source}, which may be cut short: {error}") from None


def _start(stream: Any) -> bytes:
    return bytes(stream.peek(10)[:10]) if hasattr(stream, "peek") else b""

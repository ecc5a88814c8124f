"""Vectors on disk: the memory-mapped cache, and files in word2vec's formats."""

import gzip
import json
import os
import stat
import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lepage.cache import entry_path, recall, store
from lepage.errors import InputError
from lepage.files import PathLike, open_whole
from lepage.vectors.arrays import Floats, lengths_of
from lepage.vectors.sources import Source

MOST_BYTES = 8 << 30
"""Past this size of the cache, the spaces that were used longest ago are deleted."""

SMALLEST_CACHED = 1 << 20
"""A smaller file is read afresh each time."""

_ALIGNMENT = 4096
_CHECKED_ROWS = 64
_CODE = [Path(__file__).with_name(f"{name}.py") for name in ("decimals", "reading", "storage")]


class Space(NamedTuple):
    """Distinct words in composed form, their finite vectors, and the lengths of those."""

    words: tuple[str, ...]
    matrix: Floats
    norms: Floats


class Entry:
    """The one place in the cache of a source, as read with these options.

    It holds a line of JSON, the matrix, the norms and the words. The line states the size, the
    times and the inode of the source, so a changed source replaces its own entry.
    """

    def __init__(self, source: Source, *options: object) -> None:
        self._file = os.path.realpath(source.path)
        self._stamp = None if source.path == "-" else self._current_stamp()
        self._path = entry_path("vectors", ".space", self._file, source.member, *options)
        self.origin = f"{self._path.stem} {self._stamp}" if self._stamp else None

    def _current_stamp(self) -> list[int] | None:
        try:
            status = Path(self._file).stat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or status.st_size < SMALLEST_CACHED:
            return None
        code = zlib.crc32(b"".join(map(Path.read_bytes, _CODE)))
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, code]

    def recall(self) -> Space | None:
        return recall(self._path, self._read) if self._stamp else None

    def store(self, space: Space) -> None:
        if self._stamp and self._stamp == self._current_stamp():
            store(self._path, partial(self._write, space), MOST_BYTES)

    def _write(self, space: Space, stream: BinaryIO) -> None:
        tail = space.norms.tobytes() + json.dumps(space.words, ensure_ascii=False).encode()
        head = {"stamp": self._stamp, "shape": space.matrix.shape, "check": zlib.crc32(tail)}
        stream.write(json.dumps(head).encode().ljust(_ALIGNMENT))
        stream.write(space.matrix.data)
        stream.write(tail)

    def _read(self, path: Path) -> Space | None:
        with path.open("rb") as stream:
            head = json.loads(stream.read(_ALIGNMENT))
            if head["stamp"] != self._stamp:
                return None
            mapped = np.memmap(stream, np.float32, "r", _ALIGNMENT, tuple(head["shape"]))
            stream.seek(_ALIGNMENT + mapped.nbytes)
            tail = stream.read()
        matrix, norms = np.asarray(mapped), np.frombuffer(tail, np.float32, len(mapped))
        # A checksum of the whole matrix would cost what mapping it saves.
        some = slice(None, None, len(matrix) // _CHECKED_ROWS + 1)
        if zlib.crc32(tail) != head["check"] or not np.allclose(
            lengths_of(matrix[some]), norms[some]
        ):
            return None
        return Space(tuple(json.loads(tail[norms.nbytes :])), matrix, norms)


def save(words: tuple[str, ...], matrix: Floats, path: PathLike) -> None:
    """Write word2vec's binary format if the name ends in .bin, or else text; .gz compresses."""
    name = os.fspath(path).lower()
    binary = name.removesuffix(".gz").endswith(".bin")
    for word in words:
        if "\n" in word or (" " in word if binary else word.strip(" \t\r") != word) or not word:
            raise InputError(
                f"the {'binary' if binary else 'text'} format cannot hold the word {word!r}; "
                "write its white space as _"
            )
    numbers = " %.9g" * matrix.shape[1]
    with ExitStack() as stack:
        stream: Any = stack.enter_context(open_whole(path))
        if name.endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 1, stream, mtime=0))
        stream.write(b"%d %d\n" % matrix.shape)
        for word, row in zip(words, matrix, strict=True):
            vector = b" " + row.astype("<f4").tobytes() if binary else None
            vector = vector or (numbers % tuple(row.tolist())).encode()
            stream.write(word.encode(errors="replace") + vector + b"\n")

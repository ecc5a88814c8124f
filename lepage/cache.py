"""The one cache folder. Its entries are whole or absent, and rebuild themselves when damaged."""

import hashlib
import logging
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import platformdirs

from lepage.errors import LepageError
from lepage.files import open_whole

Value = TypeVar("Value")

MOST_BYTES = 1 << 30
"""Past this size of a shelf, the entries that were used longest ago are deleted."""

_ABANDONED = 3600
"""The age in seconds at which a partly written file has no writer any more."""

_ENTRY = re.compile(r"[0-9a-f]{32}\.\w+")
_PARTIAL = re.compile(rf"\.{_ENTRY.pattern}\.\w+\.part")


def cache_folder(shelf: str) -> Path:
    """The folder for one kind of entry: under LEPAGE_CACHE, or else the user's cache folder."""
    root = os.environ.get("LEPAGE_CACHE") or platformdirs.user_cache_dir("lepage")
    return Path(root).expanduser() / shelf


def entry_path(shelf: str, suffix: str, *facts: object, code: Iterable[Path] = ()) -> Path:
    """Where the entry goes that follows from these facts, by the code in these source files.

    Facts count by their `repr`, so they are strings, numbers and the like.
    """
    digest = hashlib.sha256(ascii(facts).encode())
    for path in sorted(code):
        digest.update(path.read_bytes())
    return cache_folder(shelf) / f"{digest.hexdigest()[:32]}{suffix}"


def recall(path: Path, read: Callable[[Path], Value]) -> Value | None:
    """`read(path)`, or None if it fails: `read` must raise on a damaged entry."""
    try:
        value = read(path)
    except MemoryError:
        raise
    except Exception:  # A damaged file can fail in many ways, and the remedy is always the same.
        return None
    with suppress(OSError):
        os.utime(path)
    return value


def store(path: Path, write: Callable[[BinaryIO], object], most_bytes: int = MOST_BYTES) -> bool:
    """Write an entry and trim its shelf. If the disk will not take it, warn and return False."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open_whole(path) as stream:
            write(stream)
    except (OSError, LepageError):
        logging.getLogger("lepage").warning(
            "cannot write the cache in %s; set LEPAGE_CACHE to another folder", path.parent
        )
        return False
    finally:
        _trim(path, most_bytes)
    return True


def cached(
    path: Path,
    build: Callable[[], Value],
    read: Callable[[Path], Value],
    write: Callable[[Value, BinaryIO], object],
    most_bytes: int = MOST_BYTES,
) -> Value:
    """The entry from disk if it is there and sound; otherwise built, and stored for next time."""
    found = recall(path, read)
    if found is not None:
        return found
    built = build()
    store(path, lambda stream: write(built, stream), most_bytes)
    return built


def _trim(newest: Path, room: int) -> None:
    """Delete old entries and abandoned parts, and nothing else: the folder may be the user's."""
    with suppress(OSError):  # Another process may be trimming too.
        files = [(path.stat(), path) for path in newest.parent.iterdir()]
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            if _ENTRY.fullmatch(path.name):
                room -= status.st_size
                if room < 0 and path != newest:
                    path.unlink()
            elif _PARTIAL.fullmatch(path.name) and status.st_mtime < time.time() - _ABANDONED:
                path.unlink()

"""Text in and files out, with errors that name the file."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from lepage.errors import InputError, LimitError

PathLike = str | os.PathLike[str]

MAX_LINE = 1_000_000
MAX_WHOLE_FILE = 500_000_000
BLOCK = 1 << 17
_NOT_TEXT = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "save the sheet as CSV in UTF-8"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".pdf"), "save it as plain text in UTF-8"),
    **dict.fromkeys((".zip", ".gz", ".bz2", ".xz"), "unpack it first"),
}


def name_of(path: PathLike) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a file, or standard input for `-`, with any line ending read as a newline."""
    try:
        if path == "-":
            stream = io.TextIOWrapper(sys.stdin.buffer, encoding)
            try:
                yield stream
            finally:
                stream.detach()
        else:
            with Path(path).open(encoding=encoding) as stream:
                yield stream
    except UnicodeError:
        raise _wrong_encoding(path, encoding) from None
    except LookupError:
        raise InputError(f"{encoding!r} is not a text encoding; check --encoding") from None
    except OSError as error:
        raise InputError(f"cannot read {name_of(path)}: {error.strerror}") from None


def _wrong_encoding(path: PathLike, encoding: str) -> InputError:
    if way_out := _NOT_TEXT.get(Path(path).suffix.lower()):
        return InputError(f"{name_of(path)} is not a text file; {way_out}")
    return InputError(
        f"{name_of(path)} is not {encoding.upper()} text; name its encoding with --encoding, "
        "such as cp1252 or utf-16"
    )


def _too_large(path: PathLike) -> LimitError:
    return LimitError(
        f"{name_of(path)} is larger than {MAX_WHOLE_FILE // 10**6} MB, which is the limit for a "
        "file that is read whole; split it"
    )


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The whole file without byte-order marks, which `cat` can leave anywhere in it."""
    blocks, size = [], 0
    with open_text(path, encoding) as stream:
        if path != "-" and Path(path).stat().st_size > MAX_WHOLE_FILE:
            raise _too_large(path)
        while block := stream.read(1 << 20):
            if "\0" in block:
                raise _wrong_encoding(path, encoding)
            if (size := size + len(block)) > MAX_WHOLE_FILE:
                raise _too_large(path)
            blocks.append(block.replace("\ufeff", ""))
    return "".join(blocks)


def read_blocks(
    path: PathLike, encoding: str = "utf-8", size: int = BLOCK
) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with its first line's number and without its last line's ending.

    A run has `size` characters and then the rest of a line. No line has a byte-order mark.
    """
    number = 1
    with open_text(path, encoding) as stream:
        while block := stream.read(size) + stream.readline(MAX_LINE + 1):
            block = block.removesuffix("\n")
            if "\0" in block:
                raise _wrong_encoding(path, encoding)
            breaks = block.count("\n")
            if len(block) - block.rfind("\n") - 1 > MAX_LINE:
                if breaks:
                    yield number, _unmarked(block.rpartition("\n")[0])
                raise LimitError(
                    f"{name_of(path)}, line {number + breaks}: longer than {MAX_LINE:,} characters"
                )
            yield number, _unmarked(block)
            number += breaks + 1


def _unmarked(lines: str) -> str:
    return lines.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Each line in turn, blank ones too, without its ending or a byte-order mark."""
    # A pipe's next block may be long in coming, while its next line is wanted now.
    size = BLOCK if path != "-" and os.path.isfile(path) else 0  # noqa: PTH113 (never raises)
    for _, block in read_blocks(path, encoding, size):
        yield from block.split("\n")


@contextmanager
def open_whole(path: PathLike) -> Iterator[BinaryIO]:
    """A stream that replaces the file in one step when the block ends without an error.

    Until then, and after any failure, the old file stays as it was.
    """
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {os.fspath(path)}: it is not a plain file")
        partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
        stream = partial.open("xb")
        try:
            with stream:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from None


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    with open_whole(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)

"""The word2vec formats, text and binary, which GloVe and fastText's .vec files follow."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile

import numpy as np

from lepage.errors import InputError, LimitError
from lepage.vectors.arrays import Floats
from lepage.vectors.sources import Source, open_source

MAX_DIMENSION = 100_000
MAX_RECORD = 4_000_000
"""The bytes of one word with its vector."""

_BLOCK = 1 << 20
_FLOAT32 = float(np.finfo(np.float32).max)
_CUT_WORD = 48
"""The word2vec tool cuts words of this many bytes or more, even inside a character."""

_NOT_TYPED = 1000
"""A file of this many words is a program's, and programs end their last line."""

_END = b" \n"
_FIELD = re.compile(rb"[^ \t\r]+")
_NUMBER = re.compile(rb"(?i)[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)")
_HEADER = re.compile(rb"\s*(\d{1,15})[ \t]+(\d{1,15})[ \t\r]*(?:\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_COLUMN_NUMBERS = re.compile(rb"(?i)(?:words?|tokens?|terms?)?((?:[ \t]\d+){3,})[ \t\r]*\n")
_DECIMAL = re.compile(rb"(?i)-?\d\.\d+(e[-+]?\d+)?")
_OTHER_FORMATS = {
    rb"\x80[\x02-\x05]": "a pickle, which can run code when opened. If it is a gensim model that "
    "you trust, load it there, and pass it to Vectors.load or call save_word2vec_format",
    rb"\xba\x16\x4f\x2f": "a fastText model; use the .vec file that comes with it",
    rb"\x93NUMPY": "an array without words; in Python, use Vectors(words, array)",
    rb"(?s).{257}ustar(\x0000|  \x00)": "a tar archive; unpack it, and name the file of vectors",
}


def read_vectors(source: Source, encoding: str, limit: int | None) -> tuple[list[str], Floats]:
    """The words and the matrix of a file, or its first `limit` rows."""
    try:
        like_ascii = "a 1\n".encode(encoding) == b"a 1\n"
    except (LookupError, UnicodeError):
        raise InputError(f"{encoding!r} is not a text encoding; check --encoding") from None
    with open_source(source) as stream:
        blocks: Iterator[bytes] = iter(lambda: stream.read(_BLOCK), b"")
        if not like_ascii and codecs.lookup(encoding).name != "utf-8-sig":
            blocks = map(str.encode, codecs.iterdecode(blocks, encoding))
        reader = _Reader(str(source), encoding if like_ascii else "utf-8", limit)
        try:
            return reader.read(blocks)
        except UnicodeError:
            raise _wrong_encoding(str(source), encoding) from None


def _wrong_encoding(place: str, encoding: str) -> InputError:
    return InputError(
        f"{place} is not {encoding.upper()} text; name its encoding with --encoding, such as cp1252"
    )


def _numbers_at_end(fields: list[bytes]) -> int:
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


def _usual_dimension(text: bytes) -> int:
    """How many numbers follow the word on most of the first lines."""
    lines = [line for line in text.split(b"\n", 20)[:20] if line.strip()]
    if len(lines) > 1 and len(text) >= _BLOCK:
        lines.pop()
    counts = Counter(_numbers_at_end(_FIELD.findall(line)[1:]) for line in lines)
    return max(counts, key=counts.__getitem__, default=0)


def _column_numbers(text: bytes) -> int:
    """The length of a first line that only numbers the columns, as pandas writes it; or 0."""
    # Among whole numbers, as in a toy space, such a line may well be a vector.
    if (found := _COLUMN_NUMBERS.match(text)) and b"." in text[found.end() :][:200]:
        names = found[1].split()
        if any(names == [b"%d" % (n + first) for n in range(len(names))] for first in (0, 1)):
            return found.end()
    return 0


def _lacks_words(text: bytes) -> bool:
    """Whether each of the first lines starts with a decimal, as in a bare matrix."""
    firsts = [fields[0] for line in text.split(b"\n", 20)[:20] if (fields := line.split(None, 1))]
    return len(firsts) > 1 and all(map(_DECIMAL.fullmatch, firsts))


def _is_binary(body: bytes, dimension: int) -> bool:
    """Whether what follows a header is neither a line of numbers nor any other text."""
    first = body.lstrip(b"\r\n").partition(b"\n")[0]
    if _numbers_at_end(_FIELD.findall(first)) >= min(dimension, 4):
        return False
    start = body[body.find(b" ") + 1 :][:4096]
    with suppress(UnicodeError):
        codecs.getincrementaldecoder("utf-8")().decode(start, len(start) < 4096)
        return bool(_CONTROL.search(start))
    return True


class _Reader:
    """One pass over a file. The matrix grows in place, so a header cannot make it claim memory."""

    def __init__(self, name: str, encoding: str, limit: int | None) -> None:
        self.name, self.encoding, self.limit = name, encoding, limit
        self.words: list[str] = []
        self.numbers = bytearray()
        self.dimension = self.line = self.cut = 0
        self.unfinished = False

    def read(self, blocks: Iterator[bytes]) -> tuple[list[str], Floats]:
        head = next(blocks, b"")
        while head.count(b"\n", 0, _BLOCK) < 3 and len(head) <= MAX_RECORD:
            if not (more := next(blocks, b"")):
                break
            head += more
        head = head.removeprefix(codecs.BOM_UTF8)
        if b"\n" not in head and b"\r" in head:
            head = head.replace(b"\r", b"\n")
            blocks = (block.replace(b"\r", b"\n") for block in blocks)
        count, body = self._start(head)
        binary = count is not None and _is_binary(body, self.dimension)
        (self._records if binary else self._lines)(chain([body], blocks))
        self._check_count(count)
        if count is None and self.unfinished and len(self.words) >= _NOT_TYPED:
            logging.getLogger("lepage").warning(
                "%s has no header and no final line break, so it may end early; it holds %s words",
                *(self.name, f"{len(self.words):,}"),
            )
        if self.cut:
            logging.getLogger("lepage").warning(
                "%s: %d of the words end inside a character, which is read as \ufffd",
                *(self.name, self.cut),
            )
        matrix = np.frombuffer(self.numbers, "<f4").reshape(-1, self.dimension)
        return self.words[: self.limit], matrix[: self.limit]

    def _start(self, head: bytes) -> tuple[int | None, bytes]:
        """Find the dimension. Returns the count that a header states, and what follows that."""
        for magic, what in _OTHER_FORMATS.items():
            if re.match(magic, head):
                raise InputError(f"{self.name} is {what}")
        count, header = None, _HEADER.match(head)
        # In one dimension, two whole numbers may also be a word and its vector.
        if header and (int(header[2]) == 1 or not self._is_single_column(head[header.end() :])):
            count, self.dimension = int(header[1]), int(header[2])
            self.line, head = header[0].count(b"\n"), head[header.end() :]
        elif b"\0" in head[:100]:
            raise InputError(
                f"{self.name} is neither text nor binary word2vec; if it is UTF-16, "
                "say so with --encoding"
            )
        else:
            if end := _column_numbers(head):
                logging.getLogger("lepage").info("%s, line 1: read as a heading", self.name)
                self.line, head = 1, head[end:]
            if _lacks_words(head):
                raise InputError(
                    f"{self.name} has numbers and no words; start each line with its word or, "
                    "in Python, use Vectors(words, array)"
                )
            self.dimension = _usual_dimension(head)
        if self.dimension > MAX_DIMENSION:
            raise LimitError(
                f"{self.name} has {self.dimension:,} dimensions; the limit is {MAX_DIMENSION:,}"
            )
        if not self.dimension:
            raise InputError(
                f"{self.name} holds no vectors; each line needs a word and then its numbers, "
                "with spaces or tabs between them and a point as the decimal mark"
            )
        return count, head

    @staticmethod
    def _is_single_column(body: bytes) -> bool:
        return re.fullmatch(rb"(?:\S+[ \t]+[-\d.e]+\s*\n){2,}", body[:4096] + b"\n") is not None

    def _check_count(self, count: int | None) -> None:
        found = len(self.words)
        if count is not None and found != count and not self._full:
            cause = "ends early" if found < count else "goes on past its end"
            raise InputError(
                f"{self.name} {cause}: the header promises {count:,} words, and there are "
                f"{found:,}. Copy the file again or, if you edited it, correct the header"
            )

    @property
    def _full(self) -> bool:
        return self.limit is not None and len(self.words) >= self.limit

    def _check_length(self, rest: bytes) -> None:
        if len(rest) > MAX_RECORD:
            raise LimitError(
                f"{self.name}: word {len(self.words) + 1:,} and its vector take more than "
                f"{MAX_RECORD:,} bytes"
            )

    def _add_word(self, word: bytes, binary: bool = False) -> None:
        try:
            self.words.append(word.decode(self.encoding))
        except UnicodeDecodeError as error:
            if error.reason != "unexpected end of data" or not (binary or len(word) >= _CUT_WORD):
                place = f"word {len(self.words) + 1:,}" if binary else f"line {self.line}"
                raise _wrong_encoding(f"{self.name}, {place},", self.encoding) from None
            self.cut += 1
            self.words.append(word.decode(self.encoding, "replace"))

    def _records(self, blocks: Iterator[bytes]) -> None:
        record = re.compile(rb"(?s)[\r\n]*+([^ ]*+) (.{%d})|(.+)" % (4 * self.dimension))
        rest = b""
        for block in blocks:
            found = record.findall(rest + block)
            rest = found.pop()[2] if found and found[-1][2] else b""
            words = [word for word, _, _ in found]
            self.numbers += b"".join([vector for _, vector, _ in found])
            try:
                self.words += b" ".join(words).decode(self.encoding).split(" ") if words else []
            except UnicodeError:
                for word in words:
                    self._add_word(word, binary=True)
            if self._full:
                return
            self._check_length(rest)
        if rest.strip():
            raise InputError(
                f"{self.name} ends early, inside word {len(self.words) + 1:,}; copy it again"
            )

    def _lines(self, blocks: Iterator[bytes]) -> None:
        from lepage.vectors.decimals import POWERS, read_plain_lines

        out = np.empty((_BLOCK // 4 // self.dimension + 1, self.dimension), "<f4")
        spans, rest = np.empty((len(out), 2), np.int64), b""
        for block in chain(blocks, [_END]):
            text, at = rest + block, 0
            self.unfinished = block is _END and bool(rest.strip())
            whole = np.frombuffer(text, np.uint8, text.rfind(b"\n") + 1)
            while at < len(whole) and not self._full:
                count, at = read_plain_lines(whole, at, POWERS, out, spans)
                self.numbers += out[:count].data
                for start, end in spans[:count].tolist():
                    self.line += 1
                    self._add_word(text[start:end])
                if at < len(whole) and not self._full:
                    end = text.index(b"\n", at)
                    self._any_line(text[at:end], last=block is _END)
                    at = end + 1
            if self._full:
                return
            self._check_length(rest := text[at:])

    def _any_line(self, line: bytes, last: bool) -> None:
        """The last `dimension` fields are the vector, and all before them is the word."""
        self.line += 1
        fields, place = _FIELD.findall(line), f"{self.name}, line {self.line}"
        if not fields:
            return
        # A line that starts with a blank and has only numbers is the vector of a space.
        named = fields if line[:1] in b" \t" and len(fields) == self.dimension else fields[1:]
        found = _numbers_at_end(named)
        # A word may end in a whole number, as "Route 66" does; a decimal there is a mistake.
        if found < self.dimension or b"." in b"".join(named[-found : -self.dimension]):
            if last and len(named) <= self.dimension:
                raise InputError(f"{self.name} ends early, inside line {self.line}; copy it again")
            if found < self.dimension <= len(named):
                field = named[-found - 1].decode(errors="replace")
                hint = "; the decimal mark must be a point" if "," in field else ""
                raise InputError(f"{place}: {field!r:.40} is not a number{hint}")
            raise InputError(f"{place}: {found} numbers follow the word, not {self.dimension}")
        values = np.array([float(field) for field in fields[-self.dimension :]])
        if not (np.abs(values) <= _FLOAT32).all():
            raise InputError(f"{place}: a number is NaN, infinite or too large for 32 bits")
        start = list(_FIELD.finditer(line))[-self.dimension].start()
        self._add_word(line[:start].strip(b" \t\r") or b" ")
        self.numbers += values.astype("<f4").data

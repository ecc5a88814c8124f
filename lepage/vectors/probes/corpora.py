"""A corpus as an array of word numbers, from files, folders and zip archives of text."""

from __future__ import annotations

import gzip
import io
import logging
import os
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TextIO

import numpy as np
import regex
from numpy.typing import NDArray

from lepage.errors import InputError, LimitError, require_count
from lepage.files import MAX_LINE, PathLike, name_of, open_text
from lepage.vectors.probes.lookup import Words, listed, some

MAX_TOKENS = 500_000_000

BREAK = 0
"""The token between two sentences. Its word is the empty string."""

_NOT_TEXTS = re.compile(r"(?i)(^|[/\\])(\.|__MACOSX|(readme|licen[cs]e|copying)(\.\w+)?$)")
_YEAR = re.compile(r"(?<!\d)(1\d|20)\d\d(?!\d)")
_TAIL = re.compile(r"\S*\s*")
# A word, or an empty group at the end of a sentence or a paragraph. The \w of Python's re leaves
# out the marks with which Indic scripts write their vowels.
_RAW_TOKEN = regex.compile(r"([\p{L}\p{N}]\w*(?:['.-]\w+)*)|[.!?](?!\w)|[。！？।؟]|\n[^\S\n]*\n")
_CHARACTERS_AT_ONCE = 1 << 20


class Text(NamedTuple):
    """A text of a corpus: its name, the year in that name, and where its tokens end."""

    name: str
    year: int | None
    end: int


def _tokens(text: str, tokenized: bool) -> list[str]:
    text = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
    if tokenized:
        return re.findall(r"([^ \t\n]+)|\n", text)
    tokens: list[str] = _RAW_TOKEN.findall(text.lower().replace("’", "'").replace("\xad", ""))
    return tokens


def _chunks(stream: TextIO, name: str) -> Iterator[str]:
    """The text in parts that end at the end of a word, however long its lines are."""
    rest = ""
    while text := stream.read(_CHARACTERS_AT_ONCE):
        if "\0" in text:
            raise UnicodeError
        text = rest + text
        cut = len(text) - next(_TAIL.finditer(text[::-1])).end()
        yield text[:cut]
        rest = text[cut:]
        if len(rest) > MAX_LINE:
            raise LimitError(f"{name}: more than {MAX_LINE:,} characters without a space or word")
    yield rest


def _members(source: PathLike) -> Iterator[tuple[str, Any]]:
    """The name of each text of a source, and its path on disk or in an archive."""
    name = name_of(source)
    if name and os.path.isdir(source):  # noqa: PTH112 (never raises)
        for path in sorted(Path(source).rglob("*")):
            if path.is_file() and not _NOT_TEXTS.search(str(path.relative_to(source))):
                yield from _members(path)
    elif name.lower().endswith(".zip"):
        with _reading(name), zipfile.ZipFile(source) as archive:
            for member in sorted(archive.namelist()):
                if not member.endswith("/") and not _NOT_TEXTS.search(member):
                    yield f"{name}/{member}", zipfile.Path(archive, member)
    else:
        yield name, source


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name}: {reason}") from None


@contextmanager
def _opened(name: str, place: Any, encoding: str, errors: str) -> Iterator[TextIO]:
    with _reading(name), place.open("rb") if hasattr(place, "at") else open_text(place) as stream:
        source: Any = getattr(stream, "buffer", stream)
        source = gzip.GzipFile(fileobj=source) if name.lower().endswith(".gz") else source
        try:
            text = io.TextIOWrapper(source, encoding, errors)
        except LookupError:
            raise InputError(f"{encoding!r} is not a text encoding; check --encoding") from None
        try:
            yield text
        finally:
            text.detach()


def year_of(name: str) -> int | None:
    """The first year in a file's name, or else in the name of its folder.

    >>> year_of("speeches/1961-Kennedy.txt"), year_of("1900s/a.txt"), year_of("12345.txt")
    (1961, 1900, None)
    """
    found = filter(None, map(_YEAR.search, PurePath(name).parts[:-3:-1]))
    return next((int(year[0]) for year in found), None)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Texts as `tokens`, which number its `words`. Every sentence ends with a 0.

    >>> corpus = Corpus.of(["The cat sat. The dog didn't!"])
    >>> list(corpus.sentences()), corpus
    ([['the', 'cat', 'sat'], ['the', 'dog', "didn't"]], <Corpus of 6 words in 1 text>)
    """

    words: Words
    tokens: NDArray[np.int32]
    texts: tuple[Text, ...]

    @classmethod
    def of(cls, texts: Iterable[str | Sequence[str]]) -> Corpus:
        """A corpus of raw texts, or of sentences that are lists of words."""
        builder = _Builder()
        for text in listed(texts, "the texts"):
            tokens = _tokens(text, False) if isinstance(text, str) else listed(text, "a sentence")
            if not all(isinstance(token, str) for token in tokens):
                raise InputError("a text is a string or a list of words")
            builder.add("", [tokens])
        return builder.corpus("the corpus")

    @classmethod
    def load(
        cls,
        *sources: PathLike,
        encoding: str = "utf-8",
        tokenized: bool = False,
        skip_bad_bytes: bool = False,
    ) -> Corpus:
        """Read files, folders and zip archives of plain text; a file may be gzipped.

        Raw text is put in lower case and loses its punctuation. `tokenized` text has a sentence a
        line and spaces between its words, and is taken as it is. `skip_bad_bytes` is for a corpus
        of mixed encodings: bytes that are not text in `encoding` divide words.
        """
        if not all(isinstance(source, str | os.PathLike) for source in sources):
            raise InputError("Corpus.load takes the names of files; Corpus.of takes texts")
        builder, undecoded, damaged = _Builder(), [], {}

        def parts(stream: TextIO, name: str) -> Iterator[list[str]]:
            for text in _chunks(stream, name):
                if skip_bad_bytes and "\ufffd" in text:
                    damaged[PurePath(name).name], text = True, text.replace("\ufffd", " ")
                yield _tokens(text, tokenized)

        for name, place in (member for source in sources for member in _members(source)):
            with _opened(name, place, encoding, "replace" if skip_bad_bytes else "strict") as text:
                try:
                    builder.add(name, parts(text, name))
                except UnicodeError:
                    undecoded.append(PurePath(name).name)
        if undecoded:
            raise InputError(
                f"not {encoding.upper()} text: {some(undecoded)}; name the encoding with "
                "--encoding, such as cp1252 or utf-16, or for a mixed corpus use --skip-bad-bytes"
            )
        if damaged:
            logging.getLogger("lepage").warning("bad bytes skipped in %s", some(list(damaged)))
        return builder.corpus(", ".join(map(name_of, sources)) or "the corpus")

    def __len__(self) -> int:
        return int(np.count_nonzero(self.tokens))

    def __repr__(self) -> str:
        texts = f"{len(self.texts):,} text" + "s" * (len(self.texts) != 1)
        return f"<Corpus of {len(self):,} words in {texts}>"

    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs; 0 for the break."""
        counts = np.zeros(len(self.words), np.int64)
        for part in np.array_split(self.tokens, 1 + len(self.tokens) // _CHARACTERS_AT_ONCE):
            counts += np.bincount(part, minlength=len(counts))
        counts[BREAK] = 0
        return counts

    def sentences(self) -> Iterator[list[str]]:
        for before, end in pairwise([-1, *np.flatnonzero(self.tokens == BREAK).tolist()]):
            if end > before + 1:
                yield [self.words[token] for token in self.tokens[before + 1 : end].tolist()]

    def _years(self) -> NDArray[np.int64]:
        if undated := [PurePath(text.name).name for text in self.texts if text.year is None]:
            raise InputError(
                f"no year in the name of {some(undated)}; name each text like 1961-Kennedy.txt, "
                "or put it in a folder named for its year"
            )
        return np.array([text.year for text in self.texts], np.int64)

    def between(self, first: int, last: int) -> Corpus:
        """The texts of these years, both included."""
        years = self._years()
        chosen = (years >= first) & (years <= last)
        if not chosen.any():
            raise InputError(
                f"no text is from {first} to {last}; they are from {years.min()} to {years.max()}"
            )
        sizes = np.diff([0, *(text.end for text in self.texts)])
        kept = zip(np.flatnonzero(chosen).tolist(), sizes[chosen].cumsum().tolist(), strict=True)
        texts = tuple(self.texts[number]._replace(end=end) for number, end in kept)
        return replace(self, tokens=self.tokens[np.repeat(chosen, sizes)], texts=texts)

    def periods(self, parts: int | Sequence[int] = 2) -> dict[str, Corpus]:
        """The corpus by its years: in so many parts of like size, or cut before the given years."""
        years = self._years()
        if isinstance(parts, Iterable):
            cuts = listed(parts, "the years")
            for cut in cuts:
                require_count("a year", cut)
        else:
            require_count("periods", parts, 2)
            distinct, year = np.unique(years, return_inverse=True)
            sizes = np.bincount(year, np.diff([0, *(text.end for text in self.texts)]))
            middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
            cuts = distinct[1:][np.diff((middles * min(parts, 10**6)).astype(int)) > 0].tolist()
            if len(cuts) + 1 < parts:
                raise InputError(
                    f"the texts' years do not divide into {parts} periods of like size"
                )
        bounds = [min(years.min(), *cuts) - 1, *sorted(set(cuts)), max(years.max(), *cuts) + 1]
        found = [self.between(first, after - 1) for first, after in pairwise(bounds)]
        return {f"{part._years().min()}-{part._years().max()}": part for part in found}


class _Builder:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count(1).__next__, {"": BREAK})
        self._parts: list[NDArray[np.int32]] = []
        self._texts: list[Text] = []
        self._size = 0

    def add(self, name: str, parts: Iterable[list[str]]) -> None:
        for tokens in parts:
            self._append(tokens)
        self._append([""])
        self._texts.append(Text(name, year_of(name), self._size))

    def _append(self, tokens: list[str]) -> None:
        self._size += len(tokens)
        if self._size > MAX_TOKENS:
            raise LimitError(f"the corpus has more than {MAX_TOKENS:,} words, which is the limit")
        numbers = map(self._numbers.__getitem__, tokens)
        self._parts.append(np.fromiter(numbers, np.int32, len(tokens)))

    def corpus(self, name: str) -> Corpus:
        if len(self._numbers) == 1:
            raise InputError(f"{name} holds no words")
        return Corpus(tuple(self._numbers), np.concatenate(self._parts), tuple(self._texts))

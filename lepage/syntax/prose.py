"""Sentences from running text as people paste it: paragraphs, wrapped lines, headings and lists.

NLTK's splitter needs a download, and knows nothing of lines or of the bank's abbreviations.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise

from lepage.syntax.entries import split_words
from lepage.syntax.sentences import vocabulary_of
from lepage.syntax.treebank import Treebank

_CLOSERS, _OPENERS = "\"'”’»)]」』", "\"'`“‘«„([¿¡「『"
_END = re.compile(rf"([.!?…।؟。！？])[{re.escape(_CLOSERS)}]*(?:\[\d+\])*$")
_WIDE_END = re.compile(rf"([。！？][{re.escape(_CLOSERS)}]*+)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.){2,}|[^\W\d]\.")
_ITEM = re.compile(r"\s*(?:[•◦▪‣·*–#>-]+|\d{1,2}[.)])\s+")
_TITLES = frozenset(
    re.findall(r"\S+", "Mr. Mrs. Ms. Messrs. Dr. Prof. Rev. Gen. Col. Lt. Capt. Sen. Rep. Gov. vs.")
)
_ABBREVIATIONS = frozenset(
    re.findall(
        r"\S+",
        """St. Mt. Jr. Sr. Inc. Corp. Co. Cos. Ltd. Bros. Ave. Dept. etc. cf. al. approx. Jan. Feb.
        Mar. Apr. Aug. Sep. Sept. Oct. Nov. Dec.""",
    )
)
_BEFORE_NUMBERS = frozenset(("no.", "nos.", "fig.", "vol.", "pp.", "ch.", "sec.", "art.", "ca."))

_COMMONEST, _SHORT_SHARE, _WIDEST_WRAP, _LINES_BACK = 100, 0.7, 200, 20
_WRAPPED_SHARE, _PARAGRAPH_SHARE = 0.1, 1 / 3
"""In running text, at least this share of the lines has the end of a sentence inside it."""


class Splitter:
    """Splits text with English habits, and with the abbreviations and openers of a bank."""

    def __init__(self, bank: Treebank) -> None:
        self._bank, self._vocabulary = bank, vocabulary_of(bank)

    @cached_property
    def _openers(self) -> frozenset[str]:
        """The commonest words, whose capital shows that a sentence begins."""
        common = Counter(chain.from_iterable(self._bank.sentences)).most_common(_COMMONEST)
        return frozenset(word.capitalize() for word, _ in common if word.isalpha())

    def _runs(self, line: str) -> list[str]:
        """What lies between spaces. A no-break space is one, except in a word of the bank."""
        chunks = split_words(_WIDE_END.sub(r"\1 ", line))
        return [run for c in chunks for run in ([c] if c in self._vocabulary else c.split())]

    def _ends(self, last: str, following: str) -> bool:
        """Whether a sentence ends between these two runs of characters."""
        end, opening = _END.search(last[-40:]), following.lstrip(_OPENERS)
        if end is None or opening[:1].islower():
            return False
        if not opening[:1].isalnum():
            return bool(following) and not opening and following[0] not in _CLOSERS
        word = last.lstrip(_OPENERS)
        if end[1] != "." or not word.endswith("."):
            return True
        if word in _TITLES or (opening[0].isdigit() and word.lower() in _BEFORE_NUMBERS):
            return False
        known = word in _ABBREVIATIONS or (word in self._vocabulary and word[0].isalpha())
        return opening.rstrip(",") in self._openers if known or _INITIALS.fullmatch(word) else True

    def _mended(self, start: str, rest: str) -> str:
        """A word that a line end broke after a hyphen. The hyphen stays between whole words."""
        left, right = (re.sub(r"^\W+|\W+$", "", part).lower() for part in (start, rest))
        known = self._vocabulary
        whole = f"{left}-{right}" in known or ({left, right} <= known and left + right not in known)
        return (start if whole and start[-1] == "-" else start[:-1]) + rest

    def split(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Each sentence, with the number of the line on which it starts.

        A blank line or the mark of a list item ends a sentence; so does a line that stops short
        before a capital, as a heading does. The marks of list items are dropped.

        >>> text = ["Dogs", "Dr. Lee has a dog. It never", "barks."]
        >>> list(Splitter(Treebank(["(X (A a))"])).split(text))
        [(1, 'Dogs'), (2, 'Dr. Lee has a dog.'), (2, 'It never barks.')]
        """
        words: list[str] = []
        widths: deque[int] = deque([0], _LINES_BACK)
        first = 0
        for number, line in enumerate(chain(lines, [""]), 1):
            item = _ITEM.match(line)
            # A wrapped line may well begin with a dash or a number.
            if item and words and not self._may_end(words[-1], widths, line, item[0]):
                item = None
            runs = self._runs(line[item.end() if item else 0 :])
            if words and (item or not runs or _stops_short(widths, line, runs[0])):
                yield first, " ".join(words)
                words = []
            elif words and runs[0][0].islower() and re.search(r"[^\W\d][-\xad]$", words[-1][-2:]):
                words[-1] = self._mended(words[-1], runs.pop(0))
            for run in runs:
                # A closing quotation mark may stand apart, as it does in French.
                tail = words[-2:] if words and not words[-1].strip(_CLOSERS) else words[-1:]
                if words and self._ends("".join(tail), run):
                    yield first, " ".join(words)
                    words = []
                first = first if words else number
                words.append(run)
            widths.append(len(line.rstrip()))

    @staticmethod
    def _may_end(last: str, widths: deque[int], line: str, mark: str) -> bool:
        is_bullet = mark.strip()[0] in "•◦▪‣·*#"
        return is_bullet or last[-1] in ".:;!?" or _stops_short(widths, line, "A")

    def boundaries(self, line: str) -> int:
        """How many sentences surely end inside a line: after a word, and outside quotations."""
        count, quoted = 0, False
        for last, following in pairwise(self._runs(line)):
            quoted ^= sum(map(last.count, '"“”«»')) % 2 == 1
            plain = last[-1] in "。！？" or re.search(
                r"[^\W\d]{2}[.!?।؟]\W?(\[\d+\])*$", last[-40:]
            )
            count += bool(plain and not quoted and self._ends(last, following))
        return count

    def is_running(self, lines: Iterable[str], whole: bool = True) -> bool:
        """Whether these lines are running text, rather than a sentence each.

        They are the `whole` input or its first lines, and not merely all that has come so far.
        """
        filled = [line.strip() for line in lines if line.strip()]
        counts = list(map(self.boundaries, filled))
        if len(counts) == 1:
            return counts[0] >= (1 if whole else 3)
        carried = sum(b[0].islower() and not _END.search(a[-40:]) for a, b in pairwise(filled))
        share = _WRAPPED_SHARE if carried >= _WRAPPED_SHARE * len(filled) else _PARAGRAPH_SHARE
        return sum(map(bool, counts)) >= max(2, share * len(filled))


def _stops_short(widths: deque[int], line: str, word: str) -> bool:
    """Whether the last line ended before this one's first word by choice, not for lack of room."""
    if word.lstrip(_OPENERS)[:1].islower():
        return False
    width = max(*widths, len(line.rstrip()))
    return width > _WIDEST_WRAP or widths[-1] + len(word) < _SHORT_SHARE * width

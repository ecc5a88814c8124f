"""The tables of the docs, the comments that say what makes each, and their replacement."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lepage.files import write_whole

ROOT = Path(__file__).parents[1]

_TABLE = re.compile(
    r"^(?:<!-- (?P<kind>experiment|quoted): (?P<note>.*?) -->\n)?"
    r"(?P<text>\|.*\|\n\|[-:| ]+\|\n(?:\|.*\|(?:\n|\Z))*)",
    re.MULTILINE,
)


class Table(NamedTuple):
    """A Markdown table. `kind` and `note` are from the comment on the line above it, if any."""

    text: str
    kind: str | None
    note: str
    span: tuple[int, int]

    @property
    def rows(self) -> list[list[str]]:
        lines = self.text.splitlines()
        return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines[:1] + lines[2:]]

    @property
    def header(self) -> str:
        return " | ".join(self.rows[0])

    @property
    def command(self) -> str:
        """What follows `python -m experiments.`."""
        return self.note.partition("; needs ")[0].strip()

    @property
    def needs(self) -> list[str]:
        """The modules of the peers without which the table would not be whole."""
        return self.note.partition("; needs ")[2].replace(",", " ").split()


def tables_in(text: str) -> list[Table]:
    return [
        Table(found["text"], found["kind"], found["note"] or "", found.span("text"))
        for found in _TABLE.finditer(text)
    ]


def pages(root: Path = ROOT) -> list[Path]:
    return [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]


def measured(root: Path = ROOT) -> dict[str, list[tuple[Path, Table]]]:
    """For each experiment's command, the tables that it makes and their pages."""
    found = defaultdict(list)
    for page in pages(root):
        for table in tables_in(page.read_text("utf-8")):
            if table.kind == "experiment":
                found[table.command].append((page, table))
    return dict(found)


def matched(old: Iterable[Table], output: str) -> list[Table | None]:
    """For each old table, the next table of the output that has its header."""
    printed: defaultdict[str, deque[Table]] = defaultdict(deque)
    for table in tables_in(output):
        printed[table.header].append(table)
    return [printed[table.header].popleft() if printed[table.header] else None for table in old]


def rewrite(page: Path, replacements: Iterable[tuple[Table, Table]]) -> None:
    """Replace tables of one command. The page is read anew, as it may have been edited since."""
    text, pairs, done = page.read_text("utf-8"), list(replacements), 0
    parts = []
    for table in tables_in(text):
        for place, (old, new) in enumerate(pairs):
            if (table.note, table.header) == (old.note, old.header):
                parts += [text[done : table.span[0]], new.text]
                done = table.span[1]
                del pairs[place]
                break
    write_whole(page, "".join(parts) + text[done:])

"""A `Report` as one HTML page, which has no script and loads nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path

from lepage.printable import printable
from lepage.vectors.comparison import Answers
from lepage.vectors.scoring import BASELINES, OUTCOMES, Example, Report, Tally

_MAIN = Answers._fields
_MOST_EXPECTED = 3
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _text(words: str) -> str:
    return f"<bdi>{escape(printable(words))}</bdi>"


def _style(name: str) -> str:
    return name.replace(" ", "-")


def _cells(values: Iterable[object]) -> str:
    return "".join(f"<td>{value}</td>" for value in values)


def _heads(names: tuple[str, ...], keyed: bool = False) -> str:
    return "".join(f'<th class="{"key " * keyed}{_style(name)}">{name}</th>' for name in names)


def _table(report: Report, heads: str, cells: Callable[[Tally], str], style: str = "") -> str:
    """A row for each category, then for its group, and last for all."""
    rows = []
    for group in dict.fromkeys(tally.group for tally in report.categories):
        rows += [(tally, "") for tally in report.categories if tally.group == group]
        rows += [(tally, "sum") for tally in report.groups if tally.name == group]
    body = "\n".join(
        f'<tr class="{kind}"><th scope="row">{_text(tally.name)}</th>{cells(tally)}</tr>'
        for tally, kind in [*rows, (report.total, "sum")]
    )
    return (
        f'<div class="wide {style}"><table><thead><tr><th>category</th>{heads}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )


def _both_ways(report: Report, heads: str, cells: Callable[[Tally, bool], str]) -> str:
    """Over all questions and over the covered ones; the radio buttons show one of the two."""
    return _table(report, heads, lambda tally: cells(tally, False), "of-all") + _table(
        report, heads, lambda tally: cells(tally, True), "of-covered"
    )


def _accuracy(tally: Tally, covered: bool) -> str:
    shares = [tally.accuracy(system, covered) for system in _MAIN]
    bars = "".join(
        f'<i class="{system}" style="width:{share or 0:.1%}"></i>'
        for system, share in zip(_MAIN, shares, strict=True)
    )
    count = f"{tally.covered if covered else tally.questions:,}"
    numbers = _cells([count, percent(tally.covered / tally.questions), *map(percent, shares)])
    return f'{numbers}<td class="chart"><div class="bars">{bars}</div></td>'


def _baselines(tally: Tally, covered: bool) -> str:
    return _cells(percent(tally.accuracy(system, covered)) for system in ("vector", *BASELINES))


def _outcomes(tally: Tally) -> str:
    stack = "".join(
        f'<i class="{_style(outcome)}" style="flex:{count}"></i>'
        for outcome, count in tally.outcomes.items()
    )
    numbers = _cells(f"{count:,}" for count in tally.outcomes.values())
    return f'{numbers}<td class="chart"><div class="stack">{stack}</div></td>'


def _example(example: Example) -> str:
    a, b, c = map(_text, example.question[:3])
    answers = example.question.answers
    expected = ", ".join(map(_text, answers[:_MOST_EXPECTED]))
    marks = example.outcome == "string only", example.outcome == "vector only", example.hybrid_right
    given = "".join(
        f'<td class="{"right" if right else "wrong"}">{"–" if word is None else _text(word)}</td>'
        for word, right in zip(example.answers, marks, strict=True)
    )
    more = ", …" * (len(answers) > _MOST_EXPECTED)
    return f"<tr>{_cells([f'{a} : {b} :: {c}', expected + more])}{given}</tr>"


def _examples(report: Report) -> str:
    heads = _heads(("question", "expected")) + _heads(_MAIN, keyed=True)
    shown = [tally for tally in report.categories if tally.examples]
    sections = (
        f"<details{' open' * (place == 0)}><summary>{_text(tally.name)}</summary>"
        f'<div class="wide"><table class="examples"><thead><tr>{heads}</tr></thead>\n'
        f"<tbody>{''.join(map(_example, tally.examples))}</tbody></table></div></details>"
        for place, tally in enumerate(shown)
    )
    return "\n".join(sections) or "<p>There are none.</p>"


def _cards(total: Tally) -> str:
    cards = (
        f'<div class="{system}">{system}<b>{percent(total.accuracy(system))}%</b>'
        f"<small>{percent(total.accuracy(system, True))}% of covered</small></div>"
        for system in _MAIN
    )
    return (
        f'<div class="cards">{"".join(cards)}<div>covered'
        f"<b>{percent(total.covered / total.questions)}%</b>"
        f"<small>{total.covered:,} of {total.questions:,}</small></div></div>"
    )


def html_report(report: Report, title: str = "Questions") -> str:
    """The page for a report of `score_questions`: charts, tables and examples.

    >>> from lepage import Vectors, score_questions
    >>> report = score_questions([("a", "ab", "c", "<b>")], Vectors(["a"], [[1]]))
    >>> "&lt;b&gt;" in html_report(report)
    True
    """
    title = escape(printable(title))
    scale = "<th>0 to 100%</th>"
    accuracy = _heads(("questions", "% covered")) + _heads(_MAIN, keyed=True) + scale
    outcomes = _heads(OUTCOMES, keyed=True) + "<th>share</th>"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: strings and vectors</title>
<style>
{Path(__file__).with_suffix(".css").read_text("utf-8")}</style>
</head>
<body>
<h1>Strings and vectors</h1>
<p>{title}. Vectors: {report.words:,} words in {report.dimension:,} dimensions, by {report.method},
with the question's words {"left out" if report.exclude else "kept"}
and {"exact case only" if report.exact_case else "exact case first"}.</p>
{_cards(report.total)}
<h2>Accuracy</h2>
<p>The percentage of right answers. A question is covered if the vectors have its three words and
its answer; they get the others wrong.</p>
<input type="radio" name="over" id="all" checked> <label for="all">all questions</label>
<input type="radio" name="over" id="covered"> <label for="covered">covered questions</label>
{_both_ways(report, accuracy, _accuracy)}
<h2>Baselines</h2>
<p>For A : B :: C, only-b takes the word nearest to C, ignore-a the nearest to B + C, and
add-opposite the nearest to A − B + C. Reversed asks B : A :: D for C (Linzen 2016). Where the first
three come close to the vectors' score, the offset adds little.</p>
{_both_ways(report, _heads(("vector", *BASELINES)), _baselines)}
<h2>Which side is right</h2>
<p>The number of questions, of all, that the strings and the vectors get right.</p>
{_table(report, outcomes, _outcomes)}
<h2>Where they disagree</h2>
<p>A sample from each category: only the strings right, only the vectors right, and neither.</p>
{_examples(report)}
</body>
</html>
"""

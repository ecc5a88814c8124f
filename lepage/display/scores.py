"""A score laid out as evalb's report."""

from collections.abc import Iterator

from lepage.syntax.scoring import COLUMNS, Score

CUTOFF_LENGTH = 40
_FAILED = 2
_RULE = "=" * 76
_HEADER = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
)
_SUMMARY = {
    "Bracketing Recall": "recall",
    "Bracketing Precision": "precision",
    "Bracketing FMeasure": "f1",
    "Complete match": "exact_match",
    "Average crossing": "crossing",
    "No crossing": "no_crossing",
    "2 or less crossing": "two_or_fewer_crossing",
    "Tagging accuracy": "tag_accuracy",
}


def _percent(part: int, whole: int) -> float:
    return 100 * part / max(whole, 1)


def evalb_report(score: Score) -> Iterator[str]:
    """The lines of the report, which scripts written for evalb can read."""
    yield from (*_HEADER, _RULE)
    for number, row in enumerate(score.counts.tolist(), 1):
        length, parsed, matched, gold, test, crossing, words, tags, _ = row
        yield (
            f"{number:4}  {length:3}    {0 if parsed else _FAILED}  "
            f"{_percent(matched, gold):6.2f} {_percent(matched, test):6.2f}   "
            f"{matched:3}    {gold:3}  {test:3}    {crossing:3}   {words:4}  {tags:4}   "
            f"{_percent(tags, words):6.2f}"
        )
    total = dict(zip(COLUMNS, score.counts.sum(axis=0).tolist(), strict=True))
    yield _RULE
    yield (
        f"{score.recall:22.2f} {score.precision:6.2f} {total['matched']:6} {total['gold']:5} "
        f"{total['test']:5}  {total['crossing']:5}  {total['words']:5} {total['tags']:5}   "
        f"{score.tag_accuracy:6.2f}"
    )
    yield "=== Summary ==="
    for title, part in (("All", score), (f"len<={CUTOFF_LENGTH}", score.up_to(CUTOFF_LENGTH))):
        yield f"\n-- {title} --"
        # No sentence is left out of the figures, so none is an error or skipped.
        for kind, count in (("", len(part)), ("Error ", 0), ("Skip  ", 0), ("Valid ", len(part))):
            yield f"{f'Number of {kind}sentence':26}= {count:6}"
        for name, measure in _SUMMARY.items():
            yield f"{name:26}= {getattr(part, measure):6.2f}"

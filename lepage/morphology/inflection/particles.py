"""Words whose first part moves to the end: aufmachen, machte auf.

The solver cannot move a piece. So such a form is kept with the part in its old place and a mark
after it, `auf|machte`, and every lemma that begins with such a part has the mark too.
"""

from collections.abc import Iterable, Iterator

from lepage.metric.symbols import nfc
from lepage.morphology.inflection.letters import PARTICLE_END, loosen

_SHORTEST_STEM = 2


def _endings(form: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the form at a space, the longest last part first."""
    words = form.split(" ")
    return ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words)))


def _moved_front(lemma: str, form: str) -> str:
    """The lemma's first part, with any space after it, if the form has it last instead."""
    for rest, part in _endings(form):
        front = part + " " * lemma.startswith(part + " ")
        same_stem = lemma[len(front) :][:1] == rest[:1]
        if len(part) > 1 and lemma.startswith(part) and not rest.startswith(part) and same_stem:
            return front
    return ""


class Particles:
    """The parts that the rows of a lexicon show to move."""

    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self._of_lemma = {
            lemma: front
            for lemma, form in rows
            if " " in form and (front := _moved_front(lemma, form))
        }
        self._known = set(self._of_lemma.values())
        self._lengths = sorted(set(map(len, self._known)), reverse=True)

    def _front(self, lemma: str) -> str:
        fronts = (lemma[:n] for n in self._lengths if n + _SHORTEST_STEM <= len(lemma))
        return self._of_lemma.get(lemma) or next(filter(self._known.__contains__, fronts), "")

    def lemma(self, lemma: str) -> str:
        """The lemma as the solver sees it."""
        if self._known and (front := self._front(lemma)):
            lemma = front + PARTICLE_END + lemma.removeprefix(front)
        return loosen(lemma)

    def form(self, form: str, lemma: str | None = None) -> str:
        """The form as the solver sees it. Without its lemma, any known part may have moved."""
        if self._known and " " in form:
            fronts = self._known if lemma is None else {self._front(lemma)}
            for rest, part in _endings(form):
                for front in filter(fronts.__contains__, (part, part + " ")):
                    return loosen(front + PARTICLE_END + rest)
        return loosen(form)


def written_lemma(term: str) -> str:
    return nfc(term.replace(PARTICLE_END, "").strip())


def written_form(term: str) -> str:
    """The form as it is written.

    >>> written_form(f"auf{PARTICLE_END}machte")
    'machte auf'
    """
    part, _, rest = term.rpartition(PARTICLE_END)
    return written_lemma(f"{rest.strip()} {part}")

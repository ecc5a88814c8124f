import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import TreebankWordDetokenizer

from lepage import InputError, Treebank
from lepage.syntax.prose import Splitter

BANK = Treebank(["(X (A the) (A it) (A well) (A known) (A Calif.) (A re-elect))"])
SENTENCES = [
    "Dr. J. A. Lee left the U.S. on Jan. 5, e.g. by ship.",
    "“Why?” she asked.",
    "He said “No.”",
    "See Fig. 2 (it shows 3.5 m).",
    "1,200 people live in Davis, Calif. Most of them cycle.",
    "They work for Acme Inc.",
    "The town is old.[12]",
    "« Est-ce vrai ? »",
    "Élise ne sait pas!",
]


def split(text):
    return [sentence for _, sentence in Splitter(BANK).split(text.splitlines())]


@pytest.mark.parametrize("width", [*range(30, 90, 7), 9999])
def test_wrapping_changes_no_sentence(width):
    lines = textwrap.wrap(" ".join(SENTENCES), width, break_on_hyphens=False)
    assert split("\n".join(lines)) == SENTENCES


def test_a_sentence_a_line_is_kept_and_is_not_taken_for_running_text():
    assert split("\n".join(SENTENCES)) == SENTENCES
    assert not Splitter(BANK).is_running([*SENTENCES, 'He said "Stop. Go home." and left.'])
    assert not Splitter(BANK).is_running([*SENTENCES, "It is on. It is off.", "Go on. Do it."])


@pytest.mark.parametrize("name", ["penn", "questionbank", "atis"])
def test_no_stretch_of_a_real_file_of_sentences_is_taken_for_running_text(data, name):
    bank = Treebank.load(data / "treebanks" / f"{name}.train.mrg")
    lines = list(map(TreebankWordDetokenizer().detokenize, bank.sentences))
    stretches = (lines[start : start + 10] for start in range(0, len(lines), 10))
    assert not any(map(Splitter(BANK).is_running, stretches))


def test_headings_lists_and_broken_words():
    text = """A short heading
        It is, as all the town agrees, a well-
        known fact that no one would ever re-
        elect the man in this rather long exam-
        ple, for these two reasons:
        • he is old
        • he is late
        1. Vote early.
        2) vote once"""
    assert split(text.replace("\n        ", "\n")) == [
        "A short heading",
        "It is, as all the town agrees, a well-known fact that no one would ever re-elect the "
        "man in this rather long example, for these two reasons:",
        "he is old",
        "he is late",
        "Vote early.",
        "vote once",
    ]


def test_no_break_spaces_divide_sentences_too():
    assert split("It\xa0is on.\xa0 It is off.\xa0Go.") == ["It is on.", "It is off.", "Go."]


def test_other_scripts():
    assert split("猫が寝る。犬が走る！") == ["猫が寝る。", "犬が走る！"]
    assert split("वह सोता है। वह जाता है।") == ["वह सोता है।", "वह जाता है।"]


@given(st.text('aA .!?"”(\n-•\xa0。\xad', max_size=40))
def test_no_letter_is_lost_and_no_sentence_is_empty(text):
    found = split(text)
    assert [c for c in "".join(found) if c.isalpha()] == [c for c in text if c.isalpha()]
    assert all(sentence.strip() for sentence in found)


def test_parse_many_splits_a_string():
    found = BANK.parse_many("It is known. It is\nwell known.", cache=False)
    assert [len(analyses[0].tree.leaves()) for analyses in found] == [4, 5]
    with pytest.raises(InputError, match="only raw text"):
        BANK.parse_many("it/A", form="tagged")

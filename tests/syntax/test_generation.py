import json
import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_trees import any_trees, chain, tagged_trees
from nltk import Tree

from lepage import InputError, LepageError, LimitError, Treebank
from lepage.display.analogies import explain_generation
from lepage.metric.brackets import write_tree
from lepage.syntax.generation.votes import Votes, fit
from lepage.syntax.paper import analyse

NOUNS = [("an", "owl"), ("an", "ant"), ("an", "egg"), ("a", "cat"), ("a", "dog"), ("a", "cow")]
PHRASES = [f"(NP (DT {article}) (NN {noun}))" for article, noun in NOUNS]
MEANINGS = [
    ("the cat sleeps", "(sleep (agent cat) (present))"),
    ("the cat slept", "(sleep (agent cat) (past))"),
    ("the dog sleeps", "(sleep (agent dog) (present))"),
    ("the cats walked", "(walk (agent cat plural) (past))"),
]


def best(bank, tree):
    return bank.generate(tree)[0]


def test_a_full_tree_gives_its_own_words():
    found = best(Treebank(PHRASES), "(TOP (NP-SBJ (DT the) (NN yak)))")
    assert (str(found), found.words, found.source) == ("the yak", ("the", "yak"), "tree")


@pytest.mark.parametrize("gap", ["(DT)", "(DT )", "(DT _)", "DT"])
def test_every_way_to_leave_a_word_out(gap):
    bank = Treebank(PHRASES)
    assert best(bank, f"(NP {gap} (NN ox))").sentence == "an ox"
    assert best(bank, f"(NP {gap} (NN cub))").sentence == "a cub"


def test_repeated_sentences_do_not_hide_the_words_after_a_gap():
    bank = Treebank(PHRASES * 5)
    found = [best(bank, f"(NP (DT) (NN {noun}))").sentence for noun in ("ox", "cub")]
    assert found == ["an ox", "a cub"]


def test_a_word_that_looks_like_a_gap_is_kept():
    bank = Treebank(["(S (SYM _) (NN cat) (. .))", "(S (SYM +) (NN dog) (. !))"])
    assert best(bank, "(S (SYM _) (NN NN) (. .))").sentence == "_ NN ."


def test_a_tree_with_no_words_gets_the_banks_sentences():
    found = Treebank(PHRASES).generate("(NP DT NN)", top=6)
    assert [(one.words, one.source) for one in found] == [(words, "bank") for words in NOUNS]


def test_a_whole_tree_analogy_fills_gaps():
    bank = Treebank(
        [
            "(S (NP (D the) (N cat)) (V sleeps))",
            "(S (NP (D the) (A old) (N cat)) (V sleeps))",
            "(S (NP (D the) (N cat)) (V sleeps) (R now))",
        ]
    )
    tree = "(S (NP (D) (A) (N)) (V) (R))"
    found = best(bank, tree)
    assert (found.sentence, found.source) == ("the old cat sleeps now", "analogy")
    assert explain_generation(bank, tree, found).count("╳") == 2


def test_meaning_trees_in_both_directions():
    bank, tree = Treebank(MEANINGS), "(sleep (agent dog) (past))"
    found = best(bank, tree)
    assert (found.sentence, found.source, found.examples) == ("the dog slept", "analogy", (0, 1, 2))
    assert write_tree(analyse(bank, found.words)[0].tree) == tree
    assert best(bank, MEANINGS[1][1]).source == "bank"


def test_new_names_in_a_meaning_tree_become_new_words():
    assert (
        best(Treebank(MEANINGS), "(jump (agent frog plural) (past))").sentence == "the frogs jumped"
    )


@pytest.mark.parametrize("tree", ["(rain)", "(sleep (agent dog) (future))"])
def test_a_meaning_that_no_example_shows_gets_no_sentence(tree):
    assert Treebank(MEANINGS).generate(tree) == []


def test_each_cell_of_a_paradigm_follows_from_the_others():
    nouns = {"(cat)": "the cat", "(dog)": "the dog", "(dog (old))": "the old dog"}
    tenses = {"(past)": "{}ed", "(now)": "{}s", "(past (not))": "did not {}"}
    pairs = [
        (
            f"{nouns[noun]} {tenses[tense].format(verb)}",
            f"(event (act {verb}) (agent {noun}) {tense})",
        )
        for noun, verb, tense in product(nouns, ("walk", "jump"), tenses)
    ]
    for at, (sentence, tree) in enumerate(pairs):
        assert best(Treebank(pairs[:at] + pairs[at + 1 :]), tree).sentence == sentence


def test_base_forms_are_inflected_and_agree():
    def tree(tag, noun, verb):
        return f"(S (NP (D the) ({tag} {noun})) (V {verb}))"

    pairs = [("The mice eat", tree("NS", "mouse", "eat"))]
    for noun, verb in (("cat", "run"), ("dog", "sing"), ("bird", "eat"), ("cow", "sleep")):
        pairs.append((f"The {noun} {verb}s", tree("N", noun, verb)))
        pairs.append((f"The {noun}s {verb}", tree("NS", noun, verb)))
    bank = Treebank(pairs)
    assert best(bank, tree("N", "frog", "jump")).sentence == "The frog jumps"
    assert best(bank, tree("NS", "frog", "jump")).sentence == "The frogs jump"
    assert best(bank, tree("NS", "mouse", "sing")).sentence == "The mice sing"


def test_added_trees_count():
    bank = Treebank(PHRASES)
    with pytest.raises(InputError, match="no word under JJ"):
        bank.generate("(NP (JJ) (NN cat))")
    bank.add("(NP (JJ old) (NN dog))")
    assert best(bank, "(NP (JJ) (NN cat))").sentence == "old cat"


def test_limits():
    for tree, top in ((chain(5000), 1), ("(NP (DT))", 101)):
        with pytest.raises(LimitError):
            Treebank(PHRASES).generate(tree, top)


@settings(max_examples=50)
@given(st.lists(tagged_trees(), min_size=1, max_size=8), st.data())
def test_given_words_stay_and_gaps_get_bank_words(trees, data):
    tree = data.draw(st.sampled_from(trees)).copy(deep=True)
    wanted = []
    for node in list(tree.subtrees(lambda node: node.height() == 2)):
        word = data.draw(st.sampled_from([None, node[0], "new"]))
        node[:] = [word] if word else []
        wanted.append(
            {word} if word else {w for t in trees for w, tag in t.pos() if tag == node.label()}
        )
    found = Treebank(trees).generate(tree, top=4)
    confidences = [one.confidence for one in found]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 < sum(confidences) <= 1 + 1e-9
    assert len({one.words for one in found}) == len(found)
    for one in found:
        assert all(word in options for word, options in zip(one.words, wanted, strict=True))


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from("abc"), min_size=1), any_trees(max_leaves=3)),
        min_size=1,
        max_size=6,
    ),
    any_trees(max_leaves=3),
)
def test_any_pair_bank_answers_its_own_trees_and_survives_others(pairs, other):
    bank = Treebank(pairs)
    assert tuple(pairs[0][0]) in [one.words for one in bank.generate(pairs[0][1], top=9)]
    try:
        for one in bank.generate(other, top=3):
            assert explain_generation(bank, other, one)
    except LepageError as error:
        assert "no word under" in str(error)  # noqa: PT017 (the one allowed refusal)


@given(
    st.lists(st.tuples(st.sets(st.integers(0, 5), min_size=1), st.sampled_from("xyz")), min_size=1),
    st.sets(st.integers(0, 6)),
)
def test_shares_sum_to_one_and_the_witness_shares_the_most(examples, asked):
    lists, answers = [list(parts) for parts, _ in examples], [answer for _, answer in examples]
    votes = Votes(answers, lambda numbers: fit(lists, numbers))
    assert np.sum(votes.shares(list(asked))) == pytest.approx(1)
    for outcome, answer in enumerate(votes.outcomes):
        shared = [len(parts & asked) if own == answer else -1 for parts, own in examples]
        assert votes.witness(list(asked), outcome) == shared.index(max(shared))


def test_cached_votes_serve_another_process_and_rebuild_when_damaged(tmp_path):
    (tmp_path / "bank.mrg").write_text("\n".join(PHRASES * 40))

    def generated(seed, *options):
        command = [sys.executable, "-m", "lepage", "generate", "--bank", "bank.mrg", "--confidence"]
        environment = os.environ | {"LEPAGE_CACHE": "cache", "PYTHONHASHSEED": str(seed)}
        command += [*options, "(NP (DT) (NN ox))"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    expected = generated(1, "--no-cache")
    assert expected.endswith("\tan ox\n")
    assert not (tmp_path / "cache").exists()
    assert generated(2) == expected
    (kept,) = (tmp_path / "cache" / "votes").iterdir()
    written, sound = kept.stat().st_ino, kept.read_bytes()
    assert generated(3) == expected
    assert kept.stat().st_ino == written
    kept.write_bytes(sound[:200] + bytes(64) + sound[264:])
    assert generated(4) == expected
    assert kept.read_bytes()[200:264] == sound[200:264]


@pytest.fixture
def run(cli, tmp_path):
    (tmp_path / "bank.mrg").write_text("\n".join(PHRASES))
    return lambda *more, **options: cli(
        "generate", "--bank", tmp_path / "bank.mrg", *more, **options
    )


@pytest.mark.parametrize(
    "text",
    [
        "(NP (DT) (NN ox))\n(NP (DT) (NN cub))\n",
        "\ufeff(NP (DT) (NN ox))  \r\n(NP (DT) (NN cub))",
        "(NP (DT) (NN ox)) (NP (DT)(NN cub))",
        "( (NP\n(DT)\n\n(NN ox)) )\n\n( (NP\n  (DT) (NN cub)) )\n",
        "an ox\t(NP (DT) (NN ox))\na cub\t(NP (DT) (NN cub))\n",
        "# my trees\n(NP (DT) (NN ox))\n(NP (DT) (NN cub))\n\n",
    ],
)
def test_layouts_of_a_file(run, text):
    result = run("--file", "-", stdin=text.encode())
    assert (result.stdout, result.exit_code) == ("an ox\na cub\n", 0)


@pytest.mark.parametrize(
    "bad", ["(NP (DT) (NN ox)", "(NP (DT)))", "just words", "(())", "(NP (XX))"]
)
def test_a_bad_line_keeps_its_place(run, bad):
    result = run(stdin=f"(NP (DT) (NN ox))\n{bad}\n\n(NP (DT) (NN cub))\n")
    assert (result.stdout, result.exit_code) == ("an ox\n\n\na cub\n", 2)
    assert "standard input, line 2: " in result.stderr


def test_json_top_and_explain(run):
    (found, _) = json.loads(run("--json", "--top", 2, "(NP (DT) (NN ox))").stdout)["sentences"]
    assert (found["sentence"], found["source"]) == ("an ox", "parts")
    assert "tree 1: an owl" in run("--explain", "(NP (DT) (NN ox))").stdout


def test_no_analogy_is_status_one(cli, tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join(f"{words}\t{tree}\n" for words, tree in MEANINGS))
    result = cli("generate", "--bank", tmp_path / "pairs.tsv", "(rain)")
    assert (result.stdout, result.exit_code) == ("", 1)
    assert "no analogy" in result.stderr


def test_a_tree_object_is_not_changed():
    tree = Tree("NP", [Tree("DT", []), Tree("NN", ["ox"])])
    assert best(Treebank(PHRASES), tree).sentence == "an ox"
    assert tree[0] == Tree("DT", [])

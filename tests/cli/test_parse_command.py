import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from lepage.metric.brackets import read_tree

GREEN_LAMP = "(S (NP (DT the) (JJ green) (NN lamp)) (VP (VBZ turns) (RP off)))"


@pytest.fixture
def parse(cli, tmp_path):
    bank = tmp_path / "bank.mrg"
    bank.write_text(
        "(S (NP (DT the) (NN lamp)) (VP (VBZ turns) (RP on)))\n"
        "(S (NP (DT the) (JJ green) (NN signal)) (VP (VBZ is) (RP on)))\n"
        "(S (NP (DT the) (NN signal)) (VP (VBZ is) (RP off)))\n"
    )
    return lambda *arguments, stdin=None: cli("parse", "--bank", bank, *arguments, stdin=stdin)


@pytest.mark.parametrize("method", ["chart", "paper"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["the green lamp turns off"],
        ["the", "green", "lamp", "turns", "off", "--tokenized"],
        ["--tagged", "the/DT green/JJ lamp/NN turns/VBZ off/RP"],
    ],
)
def test_each_method_reads_each_form(parse, method, arguments):
    result = parse("--method", method, *arguments)
    assert (result.exit_code, result.stdout) == (0, GREEN_LAMP + "\n")


@pytest.mark.parametrize("workers", [1, 2])
def test_lines_keep_their_places(parse, workers):
    lines = ["\ufeffthe/DT lamp/NN", "  ", "untagged", "a/DT " * 301, "Acme(r)/NN"]
    result = parse("--tagged", "--workers", workers, stdin="\r\n".join(lines))
    first, *middle, last = result.stdout.splitlines()
    assert middle == ["", "(())", "(())"]
    assert read_tree(first).leaves() + read_tree(last).leaves() == [
        "the",
        "lamp",
        "Acme-LRB-r-RRB-",
    ]
    assert "line 3: 'untagged' has no tag" in result.stderr
    assert "line 4: the sentence has 301 words" in result.stderr
    assert result.exit_code == 2


def test_a_line_without_an_analogy_keeps_its_place(parse):
    result = parse(
        "--method", "paper", "--file", "-", stdin="who knows\nthe green lamp turns off\n"
    )
    assert (result.exit_code, result.stdout) == (1, f"(())\n{GREEN_LAMP}\n")
    assert "line 1: no analogy" in result.stderr


def test_several_trees_come_in_blocks_with_falling_confidence(parse):
    text = "the red lamp is on\nthe big fan is off\n"
    result = parse("--bank", "starter", "--top", 2, "--confidence", stdin=text)
    *blocks, rest = result.stdout.split("\n\n")
    assert (len(blocks), rest) == (2, "")
    for block in blocks:
        first, second = (float(line.split("\t")[0]) for line in block.splitlines())
        assert first > second


def test_json_has_a_line_for_each_line(parse):
    result = parse("--json", "--explain", stdin="the green lamp turns off\n\n" + "a " * 301)
    good, blank, bad = map(json.loads, result.stdout.splitlines())
    (analysis,) = good["analyses"]
    assert analysis["tree"] == GREEN_LAMP
    assert [bracket["label"] for bracket in analysis["brackets"]] == ["S", "NP", "VP"]
    assert analysis["brackets"][1]["support"][0]["sentence"] == "the green signal is on"
    assert (blank["line"], blank["analyses"], blank["error"]) == (2, [], None)
    assert "301 words" in bad["error"]


def test_explain_shows_a_bank_sentence_for_each_bracket(parse):
    shown = parse("--explain", "the green lamp turns off").stdout
    assert "shares (NP (DT the) (JJ green) NN)\n    tree 2: [the green signal] is on" in shown
    assert "shares (VP (VBZ turns) RP)\n    tree 1: the lamp [turns on]" in shown


def test_the_paper_explains_with_its_three_sentences(parse):
    shown = parse("--explain", "--method", "paper", "the green lamp turns off").stdout
    assert all(s in shown for s in ("the lamp turns on", "the signal is off", "green signal is on"))


def test_pictures_hold_the_words_as_text(parse, tmp_path):
    result = parse("--tokenized", "--svg", tmp_path / "tree.svg", stdin="the <b>&\n\nthe lamp\n")
    assert len(result.stdout.splitlines()) == 3
    assert sorted(path.name for path in tmp_path.glob("*.svg")) == ["tree-1.svg", "tree-3.svg"]
    assert "<b>&" in ElementTree.parse(tmp_path / "tree-1.svg").getroot().itertext()
    assert "lamp" in ElementTree.fromstring(parse("--svg", "-", "the lamp").stdout).itertext()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "no words"),
        (["a", "--file", "b"], "not both"),
        (["--file", "missing.txt"], "cannot read missing.txt"),
        (["a", "--split", "--tagged"], "takes raw text"),
        (["a", "--vectors", "missing.vec"], "missing.vec"),
        (["a", "--vectors", "word2vec", "--method", "paper"], "chart only"),
        (["a", "--top", 5000], "limit"),
        (["a", "--svg", "-", "--top", 2], "one picture"),
    ],
)
def test_bad_requests_print_no_tree(parse, arguments, message):
    result = parse(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_picture_cannot_replace_the_bank(cli, tmp_path):
    path, trees = tmp_path / "own.mrg", "(NP (DT a) (NN cat))\n"
    path.write_text(trees)
    result = cli("parse", "--bank", path, "--svg", path, "a cat")
    assert (result.exit_code, path.read_text()) == (2, trees)
    assert "must end in .svg" in result.stderr


PAGE = "The lamps\n\nThe lamp turns on. The green\nsignal is off. The signal\nis on.\n"


def leaves(output):
    return [" ".join(read_tree(line).leaves()) if line else "" for line in output.splitlines()]


def test_running_text_gets_a_tree_for_each_sentence_unless_lines_are_asked_for(parse):
    result = parse(stdin=PAGE)
    assert leaves(result.stdout) == [
        "The lamps",
        "The lamp turns on .",
        "The green signal is off .",
        "The signal is on .",
    ]
    assert "--lines" in result.stderr
    described = map(json.loads, parse("--json", stdin=PAGE).stdout.splitlines())
    assert [sentence["line"] for sentence in described] == [1, 3, 3, 4]
    for option in ("--lines", "--tokenized"):
        assert len(parse(option, stdin=PAGE).stdout.splitlines()) == 5
    assert len(parse("The lamp is on. The signal is off.").stdout.splitlines()) == 2


def test_one_doubtful_line_does_not_shift_the_others(parse):
    text = "The lamp is on.\n\nIt is on. It is off.\nThe signal is on.\n"
    result = parse(stdin=text)
    assert leaves(result.stdout)[1:3] == ["", "It is on. It is off ."]
    assert "line 3: seems to hold several sentences" in result.stderr
    assert leaves(parse("--split", stdin=text).stdout)[1:3] == ["It is on .", "It is off ."]


def test_a_pipe_may_bring_a_page_or_wait_for_each_answer(parse, tmp_path):
    parse("the lamp")
    command = [sys.executable, "-m", "lepage", "parse", "--bank", tmp_path / "bank.mrg"]
    pasted = subprocess.run(command, input=PAGE, capture_output=True, text=True)
    assert len(pasted.stdout.splitlines()) == 4
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        for line in ("It is on. It is off", "the lamp"):
            print(line, file=process.stdin)
            assert leaves(process.stdout.readline()) == [line]


def test_vectors_tell_the_tag_of_an_unseen_word(cli, tmp_path):
    nouns, verbs = ([f"{a}{b}o" for a in start for b in "lmnr"] for start in ("abcde", "fghij"))
    trees = [f"(X (N {word}))" for word in nouns] + [f"(X (V {word}))" for word in verbs]
    rows = [f"{w} 1 0" for w in [*nouns, "zzo"]] + [f"{w} 0 1" for w in [*verbs, "zzzo"]]
    (tmp_path / "bank").write_text("\n".join(trees))
    (tmp_path / "v.txt").write_text("\n".join(rows))
    result = cli(
        "parse", "--bank", tmp_path / "bank", "--vectors", tmp_path / "v.txt", stdin="zzo\nzzzo"
    )
    assert result.stdout == "(X (N zzo))\n(X (V zzzo))\n"

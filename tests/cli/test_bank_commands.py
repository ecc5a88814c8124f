import json

import pytest

TREES = [
    "(TOP (S (NP (DT the) (NN lamp)) (VP (VBZ glows))))",
    "(TOP (S (NP (DT the) (JJ red) (NN lamp)) (VP (VBZ glows))))",
    "(TOP (S (NP (DT the) (NN bell)) (VP (VBZ glows))))",
    "(TOP (S (NP (DT the) (JJ red) (NN bell)) (VP (VBZ glows))))",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank.mrg").write_text("\n".join(TREES))
    (tmp_path / "train.mrg").write_text("\n".join(TREES[:3]))
    (tmp_path / "test.mrg").write_text(TREES[3])
    return tmp_path


def test_match_prints_distance_number_and_sentence(cli):
    result = cli("match", "--bank", "bank.mrg", "the lamp glows", "-d", 1)
    assert result.stdout == "0\t1\tthe lamp glows\n1\t2\tthe red lamp glows\n1\t3\tthe bell glows\n"
    assert cli("match", "--bank", "bank.mrg", "no such thing", "-d", 1).exit_code == 1


def test_match_parts_as_json(cli):
    result = cli(
        "match", "--bank", "-", "--tags", "--part", "JJ NN", "-k", 1, "--json", stdin=TREES[1]
    )
    found = json.loads(result.stdout)
    assert (found["part"], found["span"], found["tree"]) == ("red lamp", [1, 3], TREES[1])
    assert found["source"] == "standard input, line 1"


def test_a_bad_query_leaves_the_others_their_answers(cli):
    queries = "the bell glows\n\n(S (NP (DT the)\n" + TREES[0].replace(" (VP", "\n  (VP")
    result = cli("match", "--bank", "bank.mrg", "--file", "-", "-d", 0, stdin=queries)
    assert result.stdout == f"1\t0\t3\tthe bell glows\n4\t0\t1\t{TREES[0]}\n"
    assert "line 3: unbalanced" in result.stderr
    assert result.exit_code == 2


def test_a_file_of_queries_holds_trees_in_any_layout_among_sentences(cli):
    queries = "a ( b\nc ) d\n# remark\n\n(S\n(NP (N a))\n) (S (N b))\n#tag\n"
    done = cli("match", "--bank", "(S (N b))", "--file", "-", stdin=queries)
    found = [line.split("\t")[:2] for line in done.stdout.splitlines()]
    assert found == [["1", "2"], ["2", "3"], ["5", "3"], ["5", "0"], ["8", "1"]]


def test_evaluate_two_files(cli):
    result = cli("evaluate", "bank.mrg", "-", stdin="\n".join(["(())", *TREES[1:]]))
    rows = {name: rest for name, *rest in map(str.split, result.stdout.splitlines())}
    assert (rows["sentences"], rows["recall"][0], rows["precision"][0]) == (
        ["4"],
        "75.00",
        "100.00",
    )


def test_evaluate_reports_each_sentence(cli):
    lines = cli("evaluate", "bank.mrg", "bank.mrg", "--sentences").stdout.splitlines()
    assert " ".join(lines[4].split()) == "2 4 0 100.00 100.00 3 3 3 0 4 4 100.00"
    report = json.loads(cli("evaluate", "bank.mrg", "bank.mrg", "--sentences", "--json").stdout)
    assert [row["length"] for row in report["rows"]] == [3, 4, 3, 4]


@pytest.mark.parametrize("options", [[], ["--tagged"], ["--method", "paper"]])
def test_evaluate_parses_a_test_file(cli, folder, options):
    arguments = ["test.mrg", "--bank", "train.mrg", "--output", "parsed.mrg", "--json", *options]
    assert json.loads(cli("evaluate", *arguments).stdout)["f1"] == 100
    assert (folder / "parsed.mrg").read_text() == TREES[3] + "\n"


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--folds", 4], 4),
        (["--folds", 2, "--shuffle", "--max-length", 3], 2),
        (["--split", 0.25], 1),
    ],
)
def test_evaluate_divides_a_bank(cli, options, count):
    report = json.loads(cli("evaluate", "--bank", "bank.mrg", "--json", *options).stdout)
    assert (report["sentences"], report["coverage"]) == (count, 100)


def test_evaluate_hands_vectors_to_the_parser(cli, folder, monkeypatch):
    (folder / "tiny.vec").write_text("lamp 1 0\nbell 0 1\n")
    given = []
    monkeypatch.setattr(
        "lepage.Treebank.parse_many",
        lambda _, sentences, **options: given.append(options) or [[] for _ in sentences],
    )
    assert cli("evaluate", "--bank", "starter", "--split", 0.1, "--vectors", "tiny.vec").stdout
    assert given[0]["vectors"].words == ("lamp", "bell")


def test_evaluate_runs_the_experiment_of_the_paper(cli):
    arguments = ["evaluate", "--bank", "bank.mrg", "--method", "paper"]
    assert list(json.loads(cli(*arguments, "--json").stdout)) == ["paper", "ours"]
    assert "recall" in cli(*arguments).stdout.lower()


def test_draw_text_and_pictures(cli, folder):
    assert cli("draw", "(NP (DT) (NN cat))", "--outline").stdout == "NP\n├── DT\n└── NN cat\n"
    assert cli("draw", stdin=TREES[0]).stdout.split()[-3:] == ["the", "lamp", "glows"]
    assert (
        cli("draw", "bank.mrg", "-n", 2, "-n", 4, "--svg", "t.svg").stdout == "t-2.svg\nt-4.svg\n"
    )
    assert cli("draw", "test.mrg", "--svg", "-").stdout == (folder / "t-4.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match --bank bank.mrg", "give one query"),
        ("match --bank - --file -", "only one input"),
        ("match --bank nowhere a", "cannot read nowhere"),
        ("evaluate", "give gold trees"),
        ("evaluate - -", "only one input"),
        ("evaluate bank.mrg test.mrg", "4 gold trees but 1 parses"),
        ("evaluate bank.mrg bank.mrg --folds 2", "--folds has no use"),
        ("evaluate --bank bank.mrg --folds 2 --split 0.5", "--split has no use"),
        ("evaluate test.mrg --bank train.mrg --output test.mrg", "into the input"),
        ("evaluate test.mrg --bank train.mrg --output no/such", "cannot write"),
        ("evaluate bank.mrg bank.mrg --max-length 1", "--max-length"),
        ("evaluate test.mrg --bank train.mrg --max-length 1", "--max-length"),
        ("draw bank.mrg -n 5", "no tree 5"),
        ("draw bank.mrg --svg -", "--number"),
        ("draw test.mrg --svg test.mrg", "end in .svg"),
        ("draw (S", "unbalanced"),
    ],
)
def test_bad_input_is_explained(cli, folder, arguments, message):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert (folder / "test.mrg").read_text() == TREES[3]

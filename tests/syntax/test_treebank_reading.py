import copy
import io
import logging
import pickle
import zipfile

import nltk
import pytest
from nltk import Tree
from nltk.corpus.reader import BracketParseCorpusReader

from lepage import InputError, LimitError, Treebank
from lepage.metric.brackets import write_tree

CAT = "(S (NP (DT a) (NN cat)) (VP (VBZ naps)))"
DOG = "(S (NP (NNS dogs)) (VP (VBP bark)))"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "bank.mrg").write_bytes(text.encode())
        return Treebank.load(tmp_path / "bank.mrg", **options)

    return load


@pytest.fixture
def corpora(tmp_path, monkeypatch):
    """An empty folder as the only place where NLTK looks."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    (tmp_path / "corpora").mkdir()
    return tmp_path / "corpora"


def bare(bank):
    return list(map(write_tree, bank.bare_trees))


@pytest.mark.parametrize(
    ("form", "wrapper"),
    [
        ("{}", None),
        ("( {} )", "TOP"),
        ("(TOP {})", "TOP"),
        ("(ROOT {})", "ROOT"),
        ("((TOP {}))", "TOP"),
    ],
)
def test_wrappers_change_nothing_and_come_back(load, form, wrapper):
    bank = load(form.format(CAT))
    assert bare(bank) == [CAT]
    assert bank.digest == Treebank([CAT]).digest
    assert write_tree(bank[0]) == (f"({wrapper} {CAT})" if wrapper else CAT)
    assert list(bank) == list(bank.trees) == [bank[0]]


@pytest.mark.parametrize("label", ["", "TOP", "ROOT"])
def test_a_wrapper_with_several_children_is_one_tree(load, label):
    bank = load(f"({label} {CAT} (. .))")
    assert bare(bank) == [f"(TOP {CAT} (. .))"]
    assert write_tree(bank[0]) == f"({label or 'TOP'} {CAT} (. .))"


@pytest.mark.parametrize(
    "text",
    [
        f"{CAT} {DOG}",
        f"{CAT}{DOG}".replace(" (", "("),
        f"{CAT}\n{DOG}".replace(" (", "\n("),
        f"{CAT}\n{DOG}".replace(" (", "\n\n("),
        f"{CAT}\n{DOG}".replace(" ", "\n"),
        f"{CAT}\n{DOG}".replace(" ", "\t"),
        f"{CAT}\t{DOG}\t\n",
        f"{CAT}\n{DOG}".replace(" (", "\n\t\t("),
        f"{CAT}\n{DOG}".replace(" (", "\n\xa0\xa0 \xa0("),
        f"{CAT}\n{DOG}".replace("(", "( ").replace(")", " )"),
        f"\ufeff{CAT}  \r\n\r\n\ufeff{DOG}\r\n",
        f"# one (of two\n{CAT}\n; two)\n%% more\n*x* notice *x*\n{DOG}\n# {CAT}\n#\t{CAT}",
        f'<DOC>\n<S ID="1">\n{CAT}\n</S>\n<S ID="2">\n{DOG}\n</S>\n</DOC>',
        f"s1\t{CAT}\ns2\t{DOG}",
    ],
)
def test_brackets_decide_and_not_layout(load, text):
    assert load(text).digest == Treebank([CAT, DOG]).digest


def test_a_hash_inside_a_tree_is_a_word(load):
    assert load("(NP (#\n#)\n(CD 5))\n(NP\n# 5\n)").sentences == (("#", "5"), ("#", "5"))


def test_words_without_tags_are_kept(load):
    bank = load("(S (NP Ada Byron) wrote (NP (NNS notes)))")
    assert bank.sentences == (("Ada", "Byron", "wrote", "notes"),)
    assert bank.tags == (("NP", "NP", "S", "NNS"),)


ANNOTATED = (
    "(S (NP-SBJ-1 (-LRB- -LRB-) (NN x-RAY) (-RRB- -RRB-)) "
    "(VP (VBZ hums) (S (NP=2 (-NONE- *T*-1))) (NP=2 (NN now))))"
)


def test_traces_and_function_tags_are_stripped_by_default(load):
    plain = "(S (NP (-LRB- -LRB-) (NN x-RAY) (-RRB- -RRB-)) (VP (VBZ hums) (NP (NN now))))"
    assert bare(load(ANNOTATED)) == [plain]
    assert write_tree(load(CAT).flatten(f"( {ANNOTATED} )").trees()[0]) == plain
    assert bare(load(ANNOTATED, strip=False)) == [ANNOTATED]


@pytest.mark.parametrize(
    "text",
    [
        "(frase (sintagma-nominal (pron-pers ela)) (v-fin dorme))",
        "(IP (NP (N-NOM köttur)) (NP (N-ACC fisk)))",
        "(文 (名詞-一般 猫) (空白 \u3000) (助詞 が))",
        "(S (NNFS1-----A---- kočka) (S[dcl]\\NP spí))",
    ],
)
def test_no_language_or_label_set_is_assumed(load, text):
    assert bare(load(text)) == [text]


def test_slashes_and_no_break_spaces_stay_in_one_word(load):
    assert load("(QP (CD 1\\/2) (CD 3\xa01/4))").sentences == (("1\\/2", "3\xa01/4"),)


def test_words_are_composed(load):
    assert load("(N Ba\u0308lge)").sentences == (("Bälge",),)


def test_brackets_in_a_sentence_to_parse_read_back():
    tree = Treebank([CAT, DOG]).parse(["Acme(r)", "(", "naps"])[0].tree
    assert len(Tree.fromstring(write_tree(tree)).leaves()) == 3


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("(NP (NN x) (HYPH ))", r"line 2: \(HYPH \) has no word"),
        ("(NP\n(NN x)\n(HYPH ))", r"line 4: \(HYPH \) has no word"),
        ("(NP (NN x)", "line 2: unbalanced brackets"),
        ("(NP (NN x)))", "line 2: unbalanced brackets"),
        ("(NP (NN x)) stray", "line 2: 'stray' stands outside"),
        ("A title", "line 2: 'A' stands outside"),
        ("(TOP (NP (NN x))\n(TOP (NP (NN y))))", "line 3: .* a new tree opens"),
        ("( (NP (NN x))\n( (NP (NN y))))", "line 3: a bracket has no label"),
        ("two trees\t(A a) (B b)", "line 2: a sentence has two trees"),
    ],
)
def test_a_broken_tree_is_named_by_file_and_line(load, bad, message):
    with pytest.raises(InputError, match=f"bank.mrg, {message}"):
        load(f"{CAT}\n{bad}\n{DOG}\n")


def test_a_deep_tree_is_named_by_file_and_line(load):
    with pytest.raises(LimitError, match=r"bank\.mrg, line 2: .* levels"):
        load(CAT + "\n" + "(X " * 5000 + "a" + ")" * 5000)


def test_failed_parses_are_left_out_of_a_bank_with_a_notice(load, caplog):
    assert bare(load(f"{CAT}\n(())\n(S (-NONE- *))\n{DOG}")) == [CAT, DOG]
    assert "left out: 2" in caplog.text
    assert "line 2" in caplog.text


def test_pairs_keep_their_sentences_and_their_trees_as_written(load):
    bank = load(
        "sentence\ttree\nit rains\t(rain (ARG-0))\n"
        "( a ) is first :)\t(be\n\t(a) (first))\n#1 wins\t(win (one))\n"
    )
    assert bank.sentences == (("it", "rains"), ("(", "a", ")", "is", "first", ":)"), ("#1", "wins"))
    assert bare(bank) == ["(rain (ARG-0))", "(be (a) (first))", "(win (one))"]
    assert bank.flatten("(rain (ARG-0))").trees()[0] == bank.bare_trees[0]


def test_a_paired_sentence_in_brackets_is_no_tree(load):
    bank = load("( see above )\t(see (above))\n(see below)\t(see (below))")
    assert bank.sentences == (("(", "see", "above", ")"), ("(see", "below)"))


def test_pairs_as_a_spreadsheet_saves_them(load):
    bank = load('\t"say ""no"" , Ada"\t\t"(say ("") (no))"\t\n" yes "\t(yes)')
    assert bank.sentences == (("say", '"no"', ",", "Ada"), ('"', "yes", '"'))
    assert bare(bank) == ['(say (") (no))', "(yes)"]


def test_pairs_that_spell_their_sentences_are_stripped(load):
    assert bare(load("it is\t(S (NP-SBJ (N it)) (V is) (-NONE- *))")) == ["(S (NP (N it)) (V is))"]


def test_a_folder_is_read_in_order_and_without_its_other_files(tmp_path, caplog):
    (tmp_path / "part").mkdir()
    files = {
        "10.mrg": DOG,
        "2.txt": CAT,
        "10.prd": "(S dogs bark)",
        "part/3": "(X (Y y))",
        "raw.txt": "Dogs bark (often).",
        "README": "(S (A b))",
        ".hidden.mrg": "(",
        "10.mrg~": DOG,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with caplog.at_level(logging.INFO, "lepage"):
        bank = Treebank.load(tmp_path)
    assert bare(bank) == [CAT, DOG, "(X (Y y))"]
    assert bank.entries.place(1) == f"{tmp_path / '10.mrg'}, line 1"
    assert "10.prd, raw.txt" in caplog.text


def test_trees_from_python_and_streams(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    (tmp_path / "a.mrg").write_text(f"( {CAT} )\n( {DOG} )\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{CAT}{DOG}".encode())))
    reader = BracketParseCorpusReader(str(tmp_path), r".*\.mrg")
    trees = map(Tree.fromstring, (CAT, DOG))
    for source in ("-", reader, reader.parsed_sents(), trees, io.StringIO(CAT + DOG), CAT + DOG):
        assert bare(Treebank.load(source)) == [CAT, DOG]
    assert len(Treebank.load([tmp_path / "a.mrg"] * 2)) == 4
    assert bare(Treebank.load(Tree.fromstring(CAT))) == [CAT]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("no-such.mrg", "cannot read no-such.mrg"),
        (7, "not int"),
        ([], "holds no trees"),
        ([CAT, 7], "tree 2: expected an nltk.Tree"),
        ([CAT, Tree("NP", [])], r"tree 2: \(NP \) has no word"),
        ([Tree("NP", [""])], "tree 1: a word is empty"),
        (["(A (B", "(C c)))"], "tree 1: unbalanced"),
        ([CAT, CAT + DOG], "tree 2: expected one"),
        ([(7, CAT)], "tree 1: "),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(InputError, match=message):
        Treebank.load(source)


def test_another_encoding_needs_naming(tmp_path):
    (tmp_path / "old.txt").write_text("(NP (N Bälge))", "utf-16")
    with pytest.raises(InputError, match=r"old\.txt.*--encoding"):
        Treebank.load(tmp_path)
    assert Treebank.load(tmp_path, encoding="utf-16").sentences == (("Bälge",),)


def test_adding_a_tree_renews_what_was_derived():
    bank = Treebank([f"(TOP {CAT})"])
    assert bank.derived("size", lambda: len(bank)) == 1
    clones = [copy.copy(bank), copy.deepcopy(bank), pickle.loads(pickle.dumps(bank))]
    bank.add(DOG.replace("NP", "NP-SBJ"))
    assert bank.derived("size", lambda: len(bank)) == 2
    assert bank.digest == Treebank([CAT, DOG]).digest != Treebank([DOG, CAT]).digest
    assert write_tree(bank[-1]) == f"(TOP {DOG})"
    assert bare(bank.subset([1])) == [DOG]
    assert [bare(clone) for clone in clones] == [[CAT]] * 3


def test_changing_a_tree_does_not_change_the_bank():
    tree = Tree.fromstring(CAT)
    bank = Treebank([tree])
    tree.clear()
    bank[0].clear()
    assert write_tree(bank[0]) == CAT


def test_without_penn_the_default_is_the_starter_bank(corpora, caplog):
    with caplog.at_level(logging.INFO, "lepage"):
        assert Treebank.load().digest == Treebank.load("starter").digest
    assert "starter" in caplog.text
    assert "lepage fetch penn" in caplog.text
    with pytest.raises(InputError, match="lepage fetch penn"):
        Treebank.load("penn")


@pytest.mark.parametrize("zipped", [True, False])
def test_penn_is_the_default_zipped_or_not(corpora, caplog, zipped):
    with zipfile.ZipFile(corpora / "treebank.zip", "w") as archive:
        archive.writestr("treebank/combined/wsj_0002.mrg", DOG)
        archive.writestr("treebank/combined/wsj_0001.mrg", CAT)
        archive.writestr("treebank/parsed/wsj_0001.prd", "(S a cat naps)")
        if not zipped:
            archive.extractall(corpora)
    if not zipped:
        (corpora / "treebank.zip").unlink()
    with caplog.at_level(logging.INFO, "lepage"):
        assert bare(Treebank.load()) == [CAT, DOG]
    assert "using the penn bank" in caplog.text


def test_a_broken_penn_archive_is_explained(corpora):
    (corpora / "treebank.zip").write_text("cut short")
    with pytest.raises(InputError, match=r"treebank\.zip.*lepage fetch penn"):
        Treebank.load("penn")


def test_the_real_penn_sample(data, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(data / "nltk_data")])
    penn, train = Treebank.load("penn"), Treebank.load(data / "treebanks" / "penn.train.mrg")
    assert len(penn) == 3914
    assert penn.sentences[: len(train)] == train.sentences
    # The prepared file reads the one label ADVP|PRT as ADVP.
    assert [
        a for a, b in zip(bare(penn), bare(train), strict=False) if a.replace("|PRT", "") != b
    ] == []

"""Similarity, bias and layouts, against planted effects, definitions and published values."""

import naive_probes as naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform

from lepage.errors import InputError, LimitError
from lepage.vectors import probes
from lepage.vectors.probes import association, debiasing, layouts
from lepage.vectors.space import Vectors

seeds = st.integers(0, 10**6)


def name(number):
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")


def space(matrix):
    return Vectors(map(name, range(len(matrix))), matrix)


def noise(seed, words=40, dimensions=12):
    return np.random.default_rng(seed).normal(size=(words, dimensions))


def names(*bounds):
    return [name(number) for number in range(*bounds)]


@pytest.fixture(scope="module")
def sample(data):
    return Vectors.load(data / "nltk_data" / "models" / "word2vec_sample.zip")


@settings(max_examples=20)
@given(seeds)
def test_similarity_is_scipys_on_the_covered_pairs(seed):
    vectors, random = space(noise(seed)), np.random.default_rng(seed)
    ratings = [(name(n), name(n + 1), int(random.integers(4))) for n in range(30)]
    cosines = [naive.cosine(vectors[a], vectors[b]) for a, b, _ in ratings]
    found = probes.similarity(vectors, [("aaa", "absent", 3), *ratings])
    scores = [score for *_, score in ratings]
    assert found.spearman == pytest.approx(stats.spearmanr(cosines, scores).statistic)
    assert found.pearson == pytest.approx(stats.pearsonr(cosines, scores).statistic, abs=1e-5)
    assert found.interval[0] < found.spearman < found.interval[1]
    assert (found.covered, found.pairs, found.missing) == (30, 31, ("absent",))


@pytest.mark.parametrize(("file", "rho"), [("wordsim353.tsv", 0.694), ("simlex999.txt", 0.443)])
def test_the_sample_gives_the_known_correlations(data, sample, file, rho):
    ratings = probes.read_ratings(data / "word-tests" / file)
    assert round(probes.similarity(sample, ratings, exact_case=True).spearman, 3) == rho


def test_planted_synonyms_are_chosen_and_a_tie_is_wrong():
    matrix = noise(0)
    matrix[10:20], matrix[39] = matrix[:10] + 0.1 * noise(1, 10), matrix[10]
    questions = [(name(n), name(10 + n), name(20 + n), name(21 + n)) for n in range(10)]
    odd = [(name(0), name(10), name(39)), (name(0), name(20), name(10)), ("x", "aaa", "aab")]
    found = probes.synonyms(space(matrix), questions + odd)
    assert (found.right, found.covered, found.questions) == (10, 12, 13)
    assert found.answers[-3:] == (None, name(10), None)
    assert found.chance == pytest.approx((10 / 3 + 1) / 12)


def test_phrases_and_case_are_found_as_the_vectors_spell_them():
    vectors = Vectors(["New_York", "city", "red"], [[9, 1], [8, 2], [0, 1]])
    questions = [("new york", "City", "red"), ("New York", "city", "red")]
    assert probes.synonyms(vectors, questions).right == 2
    assert probes.synonyms(vectors, questions, exact_case=True).missing == ("new york", "City")


@settings(max_examples=20)
@given(seeds, st.integers(2, 5), st.integers(2, 5))
def test_weat_is_its_definition(seed, xs, ys):
    vectors = space(noise(seed))
    lists = names(xs), names(10, 10 + ys), names(20, 23), names(30, 34)
    found = probes.weat(vectors, *lists)
    expected = naive.weat(vectors, *lists)
    assert (found.effect_size, found.p, found.statistic) == pytest.approx(expected, abs=1e-4)
    assert found.exact


def test_weat_finds_a_planted_association_and_samples_repeatably():
    matrix, lists = noise(2), (names(15), names(15, 30), names(30, 35), names(35, 40))
    plain = [probes.weat(space(matrix), *lists, permutations=999, seed=s) for s in (0, 0, 1)]
    assert plain[0] == plain[1] != plain[2]
    assert plain[0].p > 0.05
    matrix[[*range(15), *range(30, 35)], 0] += 6
    planted = probes.weat(space(matrix), *lists, permutations=999)
    assert (planted.effect_size > 1.5, planted.p, planted.exact) == (True, 0.001, False)


def test_the_sample_is_near_the_published_bias(data, sample):
    """The papers used all of Google News, of which the sample lacks some words."""
    folder = data / "word-tests" / "bias"
    career, maths = probes.read_weat(folder / "weat.json")[5:7]
    assert probes.weat(sample, *career.lists).effect_size == pytest.approx(1.89, abs=0.05)
    assert probes.weat(sample, *maths.lists).effect_size == pytest.approx(0.97, abs=0.05)
    pairs = probes.read_pairs(folder / "definitional_pairs.json")
    found = probes.direction(sample, pairs, probes.read_words(folder / "professions.json"))
    assert round(found.direct_bias, 2) == 0.08
    lists = ("occupations1950", "female_pairs", "male_pairs")
    words = [probes.read_words(folder / f"garg_{each}.txt") for each in lists]
    shares = probes.read_shares(next(folder.glob("garg_*.csv")), column="Female", year=2015)
    assert probes.relative_norms(sample, *words, shares).fit.r ** 2 == pytest.approx(0.46, abs=0.05)


@pytest.fixture
def gendered():
    """Five pairs that differ in dimension 0, and words that lean on it."""
    matrix = noise(3, 300)
    matrix[1:10:2] = matrix[:10:2] + 0.05 * noise(4, 5)
    matrix[:10, 0] = [3, -2] * 5
    matrix[10:, 0] = np.linspace(-4, 4, 290)
    return matrix, list(zip(names(0, 10, 2), names(1, 10, 2), strict=True))


def test_the_planted_direction_is_found_with_its_sign(gendered):
    matrix, pairs = gendered
    found = probes.direction(space(matrix), pairs, [name(10), name(299)])
    assert found.vector[0] > 0.98
    assert found.explained > 0.95
    assert list(found.leanings) == [name(299), name(10)]
    assert probes.direction(space(matrix), [pair[::-1] for pair in pairs]).vector[0] < -0.98


def test_debiasing_neutralises_keeps_and_equalises(gendered):
    before, pairs, kept = space(gendered[0]), gendered[1], name(299)
    after = probes.debias(before, pairs, keep=[kept, "absent"])
    neutral = after.matrix[10:299]
    assert after.norms == pytest.approx(1, abs=1e-5)
    assert neutral @ probes.direction(before, pairs).vector == pytest.approx(0, abs=1e-5)
    assert naive.cosine(after[kept], before[kept]) == pytest.approx(1)
    for first, second in pairs:
        assert neutral @ after[first] == pytest.approx(neutral @ after[second], abs=1e-5)
        assert after[first][0] > 0 > after[second][0]


def test_a_word_along_the_direction_becomes_unknown_and_not_noise():
    vectors = Vectors(["she", "he", "along", "zero"], [[1, 1], [-1, 1], [3, 0], [0, 0]])
    after = probes.debias(vectors, [("she", "he")])
    assert ("along" in after, "zero" in after, "she" in after) == (False, False, True)


@pytest.mark.parametrize("hidden", [False, True])
def test_bias_remains_only_if_it_lies_in_other_dimensions_too(gendered, hidden):
    matrix, pairs = gendered
    matrix[10:, 1] += hidden * matrix[10:, 0]
    before = space(matrix)
    after = probes.debias(before, pairs)
    reordered = Vectors(after.words[::-1], after.matrix[::-1])
    found = probes.remaining_bias(before, reordered, pairs, size=60)
    assert found.projection[0] > 0.4 > 1e-5 > found.projection[1]
    for old, new in (found.clustering, found.classifier, found.neighbours):
        assert old > 0.85
        assert new > 0.8 if hidden else new < 0.65


def test_relative_norms_follow_planted_shares(gendered):
    vectors, words = space(gendered[0]), names(10, 300, 5)
    first, second = zip(*gendered[1], strict=True)
    shares = {word.upper(): place for place, word in enumerate(words[:-1])}
    found = probes.relative_norms(vectors, words, first, second, shares)
    assert (found.fit.r > 0.9, found.fit.p < 1e-9, found.fit.words) == (True, True, len(words) - 1)
    word, *groups = (
        vectors.unit(vectors.rows(each)).mean(0) for each in (words[:1], first, second)
    )
    near, far = (np.linalg.norm(word - group) for group in groups)
    assert found.differences[words[0]] == pytest.approx(far - near, abs=1e-6)


def test_a_planted_offset_gives_parallel_arrows_and_noise_does_not():
    matrix, pairs = noise(5, 20, 50), list(zip(names(10), names(10, 20), strict=True))
    assert abs(probes.offsets(space(matrix), pairs).agreement) < 0.1
    matrix[10:] = matrix[:10]
    matrix[:10, 0], matrix[10:, 0] = -4, 4
    found = probes.offsets(space(matrix), pairs)
    arrows = found.points[:, 1] - found.points[:, 0]
    assert found.agreement == pytest.approx(1)
    assert all(naive.cosine(arrow, arrows[0]) > 0.999 for arrow in arrows)


@settings(max_examples=20)
@given(seeds, st.integers(2, 12))
def test_the_joins_of_a_dendrogram_spell_out_scipys_tree(seed, size):
    vectors = space(noise(seed, size))
    found = probes.dendrogram(vectors, vectors.words)
    expected = cophenet(linkage(pdist([vectors[w] for w in found.words], "cosine"), "average"))
    assert cophenet(found.linkage) == pytest.approx(expected, abs=1e-5)
    for last in range(1, size):
        assert max(found.joins[: last + 1]) == pytest.approx(
            squareform(expected)[0, last], abs=1e-5
        )


def test_planted_groups_stay_together_on_the_map():
    matrix = noise(6, 24) + 4 * np.repeat(noise(7, 3), 8, axis=0)
    groups = {"one": names(8), "two": names(8, 16), "three": [*names(16, 24), "absent"]}
    found = probes.word_map(space(matrix), groups)
    nearest = (squareform(pdist(found.points)) + 1e9 * np.eye(24)).argmin(axis=1)
    assert [found.groups[other] for other in nearest] == list(found.groups)
    assert np.array_equal(found.points, probes.word_map(space(matrix), groups).points)


@pytest.mark.parametrize(
    ("probe", "arguments", "message"),
    [
        (probes.similarity, [[("aaa", "aab", float("nan"))]], "two words and a number"),
        (probes.similarity, [[("aaa", "zz", 1)]], "they lack 'zz'"),
        (probes.similarity, [[("aaa", word, 1) for word in names(5)]], "all the same"),
        (probes.synonyms, [[("aaa", "aab")]], "two or more choices"),
        (probes.weat, ["aaa", names(2), names(2), names(2)], "must be a list"),
        (probes.weat, [names(2), names(2, 4), ["aaf"], ["aaf"]], "leans the same way"),
        (probes.weat, [names(2), ["zz"], names(2), names(2)], "0 of the second targets"),
        (probes.direction, [[("aaa", "aab", "aac")]], "two words"),
        (probes.direction, [[("aaa", "AAA")]], "0 of the pairs"),
        (probes.direction, [[("aaa", 7)]], "string"),
        (probes.relative_norms, [names(5), ["aaa"], ["aab"], {"aaa": 1}], "needs 3"),
        (probes.relative_norms, [names(5), ["aaa"], ["aab"], {"aaa": "1"}], "a number"),
        (probes.word_map, [names(3)], "needs 4"),
        (probes.remaining_bias, [space(noise(0)), [("aaa", "aab")]], "lower --size"),
    ],
)
def test_bad_input_is_named(probe, arguments, message):
    with pytest.raises(InputError, match=message):
        probe(space(noise(0)), *arguments)


def test_work_past_a_limit_is_refused():
    vectors, many = space(noise(0)), ["aaa"] * (layouts.MAX_WORDS + 1)
    for probe, items in (
        (probes.dendrogram, many),
        (probes.word_map, many),
        (probes.offsets, [("aaa", "aab")] * len(many)),
    ):
        with pytest.raises(LimitError, match="5,000"):
            probe(vectors, items)
    with pytest.raises(LimitError, match="permutations"):
        probes.weat(vectors, [], [], [], [], permutations=association.MAX_PERMUTATIONS + 1)
    with pytest.raises(LimitError, match="each end"):
        probes.remaining_bias(vectors, vectors, [], size=debiasing.MAX_BIASED + 1)

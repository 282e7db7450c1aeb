import numpy as np
import pytest

from crosshead.corpus.examples import Pair
from crosshead.evaluation import clustering
from crosshead.evaluation.analysis import Targets, analyse, measure_targets
from crosshead.runtime.folder import BUNDLED, ModelFolder


def test_targets_are_measured_in_lower_case_word_pieces_of_the_whole_source():
    pairs = [
        Pair("1", "word " * 2000 + "History", ("Early HISTORY", "ignored")),
        Pair("2", "They hold embeddings.", ("Embeddings",)),  # em ##bed ##ding ##s
        Pair("3", "", ("Plot",)),
    ]
    targets = measure_targets(pairs, ModelFolder(BUNDLED).tokenizer())
    assert targets.lengths.tolist() == [2, 4, 1]
    assert targets.extractive.tolist() == [0.5, 1, 0]


def test_each_item_falls_in_one_band():
    targets = Targets(np.array([1, 4, 5, 9, 5, 15, 40]), np.array([0, 1, 0.6, 1, 1, 0, 1]), "")
    found = analyse({"rougeL": np.array([10, 20, 30, 40, 80, 0, 100.0])}, targets)
    assert [(band.band, band.count, band.scores) for band in found.by_length] == [
        ("1-5", 2, {"rougeL": 15}),
        ("5-10", 3, {"rougeL": 50}),
        ("10-15", 0, {}),
        ("15+", 2, {"rougeL": 50}),
    ]
    plotted = {band.band: band.scores["rougeL"] for band in found.by_extractive_score if band.count}
    assert plotted == {"0.6-0.7": 30, "0.9-1.0": 60}
    assert found.partial_correlation.r > 0


def test_rare_titles_are_left_out_of_the_gold_groups():
    titles = ["Early life", "Plot", "early  Life"]
    pairs = [Pair("", str(number), (title,)) for number, title in enumerate(titles)]
    assert clustering.gold_groups(pairs, 2) == (["0", "2"], ["early life"] * 2)


def test_splitting_a_group_costs_completeness_and_not_homogeneity():
    scores = clustering.score_groups(list("aabb"), [0, 1, 2, 2])
    assert scores == pytest.approx((1, 2 / 3, 0.8, 4 / 7))


def test_vectors_that_say_nothing_score_nothing():
    assert clustering.score_vectors(np.ones((6, 3)), list("aaabbb")).v_measure == 0


def test_tfidf_keeps_a_thousand_terms_and_separates_vocabularies():
    texts = ["cat dog", "dog cat cat", "банка заем", "заем банка банка"]
    assert clustering.score_vectors(clustering.tfidf_vectors(texts), list("aabb")).ari == 1
    assert clustering.tfidf_vectors([" ".join(map(str, range(1500))), ""]).shape == (2, 1000)


def test_doc2vec_puts_like_texts_together_and_repeats_itself():
    choose = np.random.default_rng(0).choice
    topics = [[f"{topic}{number}" for number in range(200)] for topic in "ab"]
    training, texts = ([" ".join(choose(t, 200)) for t in topics * size] for size in (15, 4))
    vectors = clustering.doc2vec_vectors(texts, training)
    assert vectors.shape == (8, 768)
    assert clustering.score_vectors(vectors, list("ab" * 4)).ari == 1
    assert np.array_equal(vectors, clustering.doc2vec_vectors(texts, training))

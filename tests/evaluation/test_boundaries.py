import random
import re
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import segmentation as nltk

from crosshead.corpus.examples import Article, Part
from crosshead.errors import CrossheadError
from crosshead.evaluation.baselines import cosine_dips, even_cuts, text_tiling
from crosshead.evaluation.boundaries import LAYOUTS, lay_out, score_boundaries
from crosshead.evaluation.segmentation import boundary_f1, pk, window_diff


def article(*texts):
    return Article("a", "", tuple(Part("Heading", 2, text) for text in texts))


PROSE = article("It's cold. Snow\nfalls.\n\nIce forms.", "", "Trains run. Buses, too!")


@st.composite
def two_divisions(draw):
    size = draw(st.integers(3, 40))
    cuts = st.sets(st.integers(1, size - 1))
    true, found = (
        [end - start for start, end in pairwise([0, *sorted(draw(cuts)), size])] for _ in "ab"
    )
    return true, found, draw(st.integers(1, size - 1))


def gaps(lengths):
    """nltk's form: a character for each gap between two sentences."""
    cuts = set(accumulate(lengths))
    return "".join(str(int(gap in cuts)) for gap in range(1, sum(lengths)))


@given(two_divisions())
def test_pk_and_window_diff_agree_with_nltk(case):
    true, found, k = case
    assert pk(true, found, k) == pytest.approx(nltk.pk(gaps(true), gaps(found), k))
    assert window_diff(true, found, k) == pytest.approx(nltk.windowdiff(gaps(true), gaps(found), k))


def test_k_is_half_the_mean_true_length():
    assert pk([8, 8], [16]) == pk([8, 8], [16], k=4) == pytest.approx(4 / 12)


def test_f1_counts_exact_cuts_only():
    assert boundary_f1([2, 2, 2], [2, 3, 1]) == 0.5
    assert boundary_f1([6], [6]) == 1
    assert boundary_f1([3, 3], [6]) == 0


def test_divisions_of_different_texts_are_refused():
    with pytest.raises(ValueError, match="4 true sentences, but 5"):
        pk([2, 2], [5])


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("joined", "It's cold. Snow falls. Ice forms. Trains run. Buses, too!"),
        ("paragraphs", "It's cold. Snow falls.\n\nIce forms.\n\nTrains run. Buses, too!"),
        ("unpunctuated", "its cold snow falls ice forms trains run buses too"),
    ],
)
def test_layouts(layout, text):
    document = lay_out(PROSE, layout)
    assert (document.text, document.lengths) == (text, (3, 2))
    assert [text[start].lower() for start in document.starts] == list("isitb")


def test_a_line_is_a_sentence_where_no_blank_line_divides_paragraphs():
    lines = article("He got a B.A.\nfrom York. Then he left.", "He died.")
    assert lay_out(lines).lengths == (2, 1)
    assert lay_out(lines, "paragraphs").text.count("\n\n") == 2


def test_a_cut_moves_to_the_nearest_sentence():
    document = lay_out(PROSE)
    start = document.starts[3]
    assert document.lengths_from([0, start - 2, start + 2]) == [3, 2]


@given(st.lists(st.text(), max_size=4), st.sampled_from(LAYOUTS))
def test_the_true_cuts_give_the_true_sections(texts, layout):
    document = lay_out(article("One. Two.", *texts), layout)
    cuts = [document.starts[index] for index in accumulate(document.lengths[:-1])]
    assert tuple(document.lengths_from(cuts)) == document.lengths


def test_documents_are_averaged_and_not_their_sentences():
    missed = article("Aa bb.\n" * 8, "Cc dd.\n" * 8)
    scores = score_boundaries(
        [PROSE, missed, article("Alone.")], lambda text: [max(0, text.find("Trains"))]
    )
    assert scores == pytest.approx((100 / 6, 100 / 6, 50))


def test_nothing_to_divide_is_an_error():
    with pytest.raises(CrossheadError, match="two sentences"):
        score_boundaries([article("Alone.")], text_tiling)


def test_even_cuts_fall_between_paragraphs_where_there_are_any():
    assert even_cuts("x" * 90, 30) == [30, 60]
    assert even_cuts("x" * 20, 30) == []
    assert even_cuts("x" * 38 + "\n\n" + "x" * 20, 30) == [40]


def test_text_tiling_cuts_where_the_vocabulary_changes():
    choose = random.Random(0).choices
    topics = [[f"{topic}{number}" for number in range(15)] for topic in "xyz"]
    text = " ".join(word for topic in topics for word in choose(topic, k=400))
    assert text_tiling(text) == [re.search(topic, text).start() for topic in "yz"]


def test_cosine_dips_cut_where_the_meaning_changes(model):
    first, second = "Bees store honey in the hive. " * 20, "Trains leave the station at noon. " * 20
    assert len(first) in cosine_dips(first + second, model.embed)
    assert cosine_dips("Too short.", model.embed) == []


@pytest.mark.parametrize("text", ["", "Too short to tile.", "the " * 500, "same " * 500])
def test_text_tiling_leaves_one_topic_whole(text):
    assert text_tiling(text) == []

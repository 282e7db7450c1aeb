"""ABS's words, post-processing and decoding, and the tuning of ABS+."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crosshead.corpus.examples import Pair
from crosshead.evaluation.rouge import rouge
from crosshead.networks.abs import Abs, AbsStep, Shape
from crosshead.runtime.abs import PLAIN, Decoder, matches
from crosshead.runtime.abs_words import END, SPECIALS, UNKNOWN, Vocabulary, find_words, split_words
from crosshead.runtime.postprocess import postprocess
from crosshead.training.abs_plus import tune_weights
from crosshead.training.graphs import as_graph

WORDS = [f"é{a}{b}xyz" for a in "bcdfghjk" for b in "bcdfghjk"]


def decoder(likeliest=()):
    torch.manual_seed(0)
    network = Abs(Shape(len(WORDS) + 3, 8, 8, 3, 1, 12, "none"))
    network.output.bias.data[list(likeliest)] = 9
    graph = as_graph(AbsStep(network), AbsStep.OUTPUTS)
    return Decoder(graph, Vocabulary([*SPECIALS, *WORDS]), (), 3, 12, 8, beams=4)


def test_plain_text_is_split_as_gigaword_is():
    text = "Japan’s NEC Corp. (No. 2) didn't pay $1,200.50 to the U.S., O'Neil said."
    prepared = (
        "japan 's nec corp. -lrb- no. # -rrb- did n't pay $ #,###.## to the u.s. , o'neil said ."
    )
    assert split_words(text, 99) == prepared.split()
    assert split_words(prepared, 99) == prepared.split()
    assert split_words("UNK <unk> `` ##-year-old", 3) == ["<unk>", "<unk>", "``"]


@given(st.text("aZé1# .,'’-(nt\n", max_size=30))
def test_words_cover_all_but_the_spaces(text):
    spans = [span for _, span in find_words(text, 99)]
    assert "".join(text[start:end] for start, end in spans) == "".join(text.split())


@pytest.mark.parametrize(
    ("written", "tidy"),
    [
        ("the sky was blue was blue on monday", "the sky was blue on monday"),
        ("the sky was blue on the", "the sky was blue"),
        ("a b c a b c a b c d d", "a b c d"),
        ("new zealand has new pm in may", "new zealand has new pm in may"),
    ],
)
def test_the_papers_postprocessing(written, tidy):
    steps = ["drop_repeated_phrases", "drop_dangling_links"]
    assert postprocess(written.split(), steps) == tidy.split()


@given(st.lists(st.integers(0, 6), min_size=1, max_size=8), st.integers(0, 6), st.integers(0, 6))
def test_indicators_follow_their_definitions(source, second_last, last):
    def holds(*words):
        runs = (tuple(source[i : i + len(words)]) for i in range(len(source)))
        return min(words) > UNKNOWN and words in runs

    found = matches(np.array([source]), np.array([[[second_last, last]]]))[0, 0]
    for word, indicators in zip(source, found.tolist(), strict=True):
        reordered = holds(word) and holds(last) and last in source[source.index(word) + 1 :]
        expected = [holds(word), holds(last, word), holds(second_last, last, word), reordered]
        assert indicators == expected


def test_a_score_is_the_weighted_sum_of_its_features():
    plus = replace(decoder([END]), weights=(0.7, 3.0, 2.0, 1.0, -0.5))
    source = plus.encode([" ".join(WORDS[i] for i in (1, 2, 3, 1, 9))])
    for hypothesis in plus.search(source, duc=True)[0]:
        written = np.array([0, 0, 0, *hypothesis.tokens])
        contexts = np.lib.stride_tricks.sliding_window_view(written[:-1], 3)
        scores = plus.graph(source=source, contexts=contexts[None].copy())["scores"][0]
        features = plus.features(source[0], hypothesis)
        assert features[0] == pytest.approx(scores[range(16), written[3:]].sum(), abs=1e-3)
        assert features[1:4].min() > 0


def test_for_duc_a_line_cannot_end_and_is_cut_at_75_bytes():
    eager = decoder([END, UNKNOWN])
    (short,), (long,) = eager.write([WORDS[0]]), eager.write([WORDS[0]], duc=True)
    assert short in WORDS
    assert len(long.encode()) in (73, 74, 75)
    assert "<" not in long


def test_tuning_finds_that_copying_pays():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(WORDS, 10, replace=False)) for _ in range(16)]
    plain = decoder()
    weights = tune_weights(plain, [Pair("", text, (text,)) for text in texts], rounds=4)

    def recall(chosen):
        lines = replace(plain, weights=chosen).write(texts, duc=True, batch=16)
        return np.mean([rouge(a, [b], "duc").rouge1 for a, b in zip(lines, texts, strict=True)])

    assert recall(weights) > recall(PLAIN) + 0.1

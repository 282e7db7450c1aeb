from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosshead.runtime.search import beam_search

END, WORDS, LENGTH = 0, 3, 3


def chain(seed, items=1):
    """Log-probabilities [item, last token, next token]; the last row is the start."""
    chances = np.random.default_rng(seed).dirichlet(np.ones(WORDS), (items, WORDS + 1))
    return np.log(chances).astype(np.float32)


def search(table, width, **options):
    def step(rows, history, state):
        last = history[:, :, -1] if history.shape[2] else np.full((len(rows), 1), WORDS)
        return table[rows[:, None], last], state

    return beam_search(step, {}, len(table), width=width, max_length=LENGTH, end=END, **options)


@given(st.integers(0, 10**6))
def test_a_wide_beam_finds_the_best_of_all_sequences(seed):
    table = chain(seed)
    scores = {}
    for length in range(LENGTH + 1):
        for tokens in product(range(1, WORDS), repeat=length):
            path = [WORDS, *tokens, END][: LENGTH + 1]
            scores[tokens] = sum(table[0, a, b] for a, b in zip(path, path[1:], strict=False))  # noqa: RUF007
    best = search(table, 20)[0][0]
    assert best.tokens == max(scores, key=scores.get)
    assert best.score == pytest.approx(scores[best.tokens], abs=1e-5)


@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from([0, 1]))
def test_no_item_depends_on_its_batch(seed, width, penalty):
    table = chain(seed, items=5)
    alone = [search(table[i : i + 1], width, length_penalty=penalty)[0] for i in range(5)]
    assert search(table, width, length_penalty=penalty) == alone


def test_a_title_that_never_ends_is_marked():
    table = chain(0)
    table[:, :, END] = -np.inf
    found = search(table, 2)[0]
    assert [(len(one.tokens), one.ended) for one in found] == [(LENGTH, False)] * 2

import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshead.training.store import TokenStore, shuffled_rows

FIELD = st.lists(st.integers(0, 9), max_size=5)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(FIELD, FIELD), max_size=8))
def test_examples_come_back_as_they_went_in(examples):
    with tempfile.TemporaryDirectory() as folder:
        TokenStore(Path(folder, "store"), 2, lambda: examples)
        store = TokenStore(Path(folder, "store"), 2, lambda: pytest.fail("read twice"))
        assert [tuple(field.tolist() for field in example) for example in store] == examples
        counts = Counter(token for _, title in examples for token in title)
        assert store.counts(1, 10).tolist() == [counts[token] for token in range(10)]


def test_a_store_that_was_cut_short_is_written_again(tmp_path):
    def failing():
        yield [[1]]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        TokenStore(tmp_path / "store", 1, failing)
    assert len(TokenStore(tmp_path / "store", 1, lambda: [[[1]], [[2]]])) == 2


def test_a_store_larger_than_its_buffer(tmp_path):
    store = TokenStore(tmp_path / "store", 2, lambda: ([[n] * 100, [n % 3]] for n in range(12_000)))
    assert store[11_999][0].tolist() == [11_999] * 100
    assert store.counts(1, 3).tolist() == [4000] * 3


def test_each_epoch_holds_every_row_in_a_new_order():
    rows = shuffled_rows(50, 7, 0, 100).tolist()
    assert sorted(rows[:50]) == sorted(rows[50:]) == list(range(50))
    assert rows[:50] != rows[50:]
    assert shuffled_rows(50, 7, 45, 10).tolist() == rows[45:55]

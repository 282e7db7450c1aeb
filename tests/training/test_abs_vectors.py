import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tiny_bert import save_encoder

from crosshead.errors import InputError
from crosshead.training.abs_vectors import load_vectors, read_vectors

ROWS = {"Rain": [9, 9, 9], "rain": [0.5, -1, 2], "Café": [1, 0, 0.25], "other": [3, 3, 3]}
WORDS = ["café", "absent", "rain"]
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS.items())


def binary(rows, end=b"\n"):
    packed = (word.encode() + b" " + np.array(row, "<f4").tobytes() + end for word, row in rows)
    return f"{len(rows)} {len(rows[0][1])}\n".encode() + b"".join(packed)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"

    def read(data, words=WORDS):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_vectors(path, words)

    return read


@pytest.mark.parametrize(
    "data",
    [
        GLOVE,
        "4 3\n" + GLOVE.replace("\n", " \n"),
        "\ufeff\n" + GLOVE.replace("\n", "\r\n\r\n").replace(" ", "\t"),
        GLOVE + ". . . 1 2 3\n",
        ("4 3\n" + GLOVE).encode("utf-16"),
        gzip.compress(GLOVE.encode(), mtime=0),
        binary(list(ROWS.items())),
        gzip.compress(binary(list(ROWS.items()), end=b""), mtime=0),
    ],
    ids=range(8),
)
def test_every_form_gives_the_same_vectors(read, data):
    assert read(data).tolist() == [[1, 0, 0.25], [0, 0, 0], [0.5, -1, 2]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "has no vectors"),
        (GLOVE + "cut 1 2", "line 5: has 2 numbers, not 3"),
        (GLOVE + "wide 0.1 2 3 4", "line 5: has 4 numbers, not 3"),
        ("some words of prose", "line 1: could not convert"),
        ("rain nan 1", "not finite"),
        ("9 3\n" + GLOVE, "ends after 4 of its 9"),
        (binary(list(ROWS.items()))[:-5], "ends after 3 of its 4"),
        ("1 99999\n", "the limit is 4096"),
        (b"PK\x03\x04", "zip archive"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_binary_floats_are_never_taken_for_text(read, seed, width):
    matrix = np.random.default_rng(seed).normal(size=(9, width)).astype(np.float32)
    words = list("abcdefghi")
    assert np.array_equal(read(binary(list(zip(words, matrix, strict=True))), words), matrix)


def test_a_missing_or_unrelated_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"glove\.txt: cannot be read"):
        load_vectors(str(tmp_path / "glove.txt"), WORDS, 3)
    (tmp_path / "glove.txt").write_text("andere 1 2 3")
    with pytest.raises(InputError, match="none of the data's words"):
        load_vectors(str(tmp_path / "glove.txt"), WORDS, 3)


def test_an_encoders_table_is_narrowed_and_keeps_its_distances(tmp_path):
    words = ["town", "river", "summers", "coast", "☃"]
    encoder = str(save_encoder(tmp_path))
    whole, narrow = load_vectors(encoder, words, 200), load_vectors(encoder, words, 4)
    assert (whole.shape, narrow.shape) == ((5, 32), (5, 4))
    assert narrow.any(1).tolist() == [True] * 4 + [False]
    np.testing.assert_allclose(narrow @ narrow.T, whole @ whole.T, atol=1e-6)

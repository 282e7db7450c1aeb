import pickle
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support.tickets import TEXTS

from crosshead.integrations.sklearn import SectionEmbedder


def test_a_pipeline_learns_from_two_labels_a_class_and_survives_a_pickle():
    labels = np.repeat(["billing", "garden", "space"], 6)
    pipeline = clone(make_pipeline(SectionEmbedder("topic"), LogisticRegression()))
    pipeline.fit(TEXTS[::3], labels[::3])
    assert pickle.loads(pickle.dumps(pipeline)).score(TEXTS[1::3], labels[1::3]) == 1


def test_both_spaces_side_by_side_in_unit_rows(model):
    embedder = SectionEmbedder(model=model.folder)
    vectors = embedder.transform(iter(TEXTS[:2]))
    expected = np.hstack([model.embed(TEXTS[:2], space) for space in ("role", "topic")])
    np.testing.assert_allclose(vectors * 2**0.5, expected, atol=1e-6)
    assert len(embedder.get_feature_names_out()) == vectors.shape[1]


def test_a_column_with_missing_values(model):
    table = pd.DataFrame({"text": ["nan", None], "size": [1, 2]})
    vectors = make_column_transformer((SectionEmbedder("topic"), ["text"])).fit_transform(table)
    np.testing.assert_array_equal(vectors, model.embed(["nan", ""]))


@pytest.mark.parametrize(
    ("space", "texts", "message"),
    [
        ("colour", ["a"], "space must be"),
        ("role", "a text", "not one string"),
        ("role", [["a", "b"]], "one column"),
        ("role", [3], "not int"),
    ],
)
def test_wrong_input(space, texts, message):
    with pytest.raises(ValueError, match=message):
        SectionEmbedder(space).fit_transform(texts)


def test_the_example_labels_its_sections(capsys):
    example = Path(__file__).parents[2] / "examples" / "classify_sections.py"
    runpy.run_path(str(example), run_name="__main__")
    labels = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert labels == ["plot", "reception", "production"]

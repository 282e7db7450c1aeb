"""From a preset to a folder, and from the folder to titles."""

import functools
import json

import numpy as np
import pytest
import torch
import transformers
from support.tiny_bert import PAIRS, TEXTS, TITLES, quick, save_encoder, save_pairs

from crosshead.errors import CrossheadError, ModelError
from crosshead.runtime.folder import ModelFolder
from crosshead.runtime.writer import Request, open_writer
from crosshead.training import run

train = functools.partial(run.train, threads=1)

SMALL = ["trans-small", "rnn-small", "rnn-sc-small", "rnn-attn-small"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    save_encoder(folder / "encoder")
    save_pairs(folder / "pairs.jsonl")
    return folder


@functools.cache
def trained(home, preset):
    overrides = quick(home / "encoder")
    train(preset, [home / "pairs.jsonl"], home / preset, overrides=overrides)
    return open_writer(ModelFolder(home / preset))


def best(writer, texts):
    return [titles[0].text for titles in writer.suggest([Request(text) for text in texts], 1)]


@pytest.mark.parametrize("preset", SMALL)
def test_each_model_learns_a_tiny_set_by_heart(home, preset):
    assert best(trained(home, preset), TEXTS) == TITLES


@pytest.mark.parametrize("preset", SMALL)
def test_no_result_depends_on_its_batch(home, preset):
    writer, requests = trained(home, preset), [Request(text) for text in TEXTS * 3]
    together = writer.suggest(requests, 6)
    assert together == [writer.suggest([request], 6)[0] for request in requests]
    assert all(len({title.text for title in titles}) == len(titles) > 1 for titles in together)


def test_the_constraint_falls_once_it_has_weight(home):
    trained(home, "rnn-sc-small")
    rows = json.loads((home / "rnn-sc-small/learning-curve.json").read_text())["train"]
    assert rows[0]["loss"] == rows[0]["cross_entropy"]
    assert rows[-1]["state_constraint"] < rows[0]["state_constraint"] / 2


def test_odd_texts_and_limits(home):
    writer = trained(home, "rnn-attn-small")
    odd = ["", " \n", "...", "river \ud800 [SEP]", "river " * 100_000, "x" * 100_000]
    assert [len(t) for t in writer.suggest([Request(text) for text in odd], 1)] == [
        0,
        0,
        0,
        1,
        1,
        1,
    ]
    assert np.isfinite(writer.embed(odd, "role")).all()
    assert all(len(t.text) <= 8 for t in writer.suggest([Request(TEXTS[0], max_chars=8)], 4)[0])
    [[title]] = writer.suggest([Request(TEXTS[2])], 1)
    assert [TEXTS[2][start:end] for start, end in title.evidence] == ["medals", "Zürich"]


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "albert", "electra", "mpnet"])
def test_any_encoder_of_the_family_gives_its_cls_state_and_can_be_gone_on_from(
    home, tmp_path, kind
):
    encoder, data = save_encoder(tmp_path / kind, kind), [home / "pairs.jsonl"]
    still = quick(encoder, steps=1, learning_rate=0.0, int8=False)
    train("rnn-attn-small", data, tmp_path / "first", overrides=still)
    train("rnn-attn-small", data, tmp_path / "next", start=tmp_path / "first", overrides=still)
    writer = open_writer(ModelFolder(tmp_path / "next"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    with torch.no_grad():
        batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
        expected = transformers.AutoModel.from_pretrained(encoder)(**batch)[0][:, 0]
    np.testing.assert_allclose(writer.embed(TEXTS, "role"), expected, atol=1e-4)


def test_going_on_learns_new_pieces_and_keeps_what_was_known(home, tmp_path):
    trained(home, "trans-small")
    data = save_pairs(tmp_path / "more.jsonl", [*PAIRS, ("The river is dry.", "The river")])
    start, overrides = home / "trans-small", quick("unused", validate_first=True, batch_size=7)
    history = train("trans-small", [data], tmp_path / "m", start=start, overrides=overrides)
    assert history.milestones[0].validation.scores["exact"] == pytest.approx(600 / 7)
    assert best(open_writer(ModelFolder(tmp_path / "m")), ["The river is dry."]) == ["The river"]
    with pytest.raises(ModelError, match="trans-small, which has another network"):
        train("rnn-small", [data], tmp_path / "other", start=start, overrides=overrides)


def test_a_start_that_is_not_bettered_is_handed_back(home, tmp_path, caplog):
    trained(home, "rnn-small")
    start, harmful = home / "rnn-small", quick("", validate_first=True, steps=3, learning_rate=1e3)
    train("rnn-small", [home / "pairs.jsonl"], tmp_path, start=start, overrides=harmful)
    assert ModelFolder(tmp_path).fingerprint == ModelFolder(start).fingerprint
    assert best(open_writer(ModelFolder(tmp_path)), TEXTS) == TITLES
    assert "did not better the starting model" in caplog.text


@pytest.mark.parametrize("preset", ["rnn-sc", "rnn-attn-gigaword"])
def test_the_papers_presets_take_steps_in_mixed_precision(home, tmp_path, preset):
    overrides = {"encoder": str(home / "encoder"), "steps": 2, "validations": 1}
    overrides |= {"precision": "bf16", "device": "cpu"}
    history = train(preset, [home / "pairs.jsonl"], tmp_path, overrides=overrides)
    assert 0 < history.losses[-1]["learning_rate"] < 1e-7
    assert ModelFolder(tmp_path).config["postprocess"] == []


def test_an_encoder_that_loses_accents_is_pointed_out(home, tmp_path, caplog):
    overrides = quick(save_encoder(tmp_path / "uncased", lowercase=True), steps=1)
    train("rnn-small", [home / "pairs.jsonl"], tmp_path / "m", overrides=overrides)
    assert "multilingual" in caplog.text


def test_examples_are_held_aside_once_there_are_enough(home, tmp_path, caplog):
    caplog.set_level("INFO", "crosshead")
    data = save_pairs(tmp_path / "many.jsonl", PAIRS * 50)
    train("rnn-small", [data], tmp_path / "m", overrides=quick(home / "encoder", steps=1))
    assert "285 examples to learn from, and 15 to validate on" in caplog.text


@pytest.mark.parametrize(
    ("pairs", "changes", "cause"),
    [
        ([("A text.", " ")], {}, "holds no text with a title"),
        (PAIRS, {"source_tokens": 500}, "130 or less"),
        (PAIRS, {"encoder": "./no-such-folder"}, "cannot be loaded"),
    ],
)
def test_a_run_that_cannot_start_says_why_and_leaves_nothing(home, tmp_path, pairs, changes, cause):
    data = save_pairs(tmp_path / "data.jsonl", pairs)
    with pytest.raises(CrossheadError, match=cause):
        train("rnn-small", [data], tmp_path / "m", overrides=quick(home / "encoder") | changes)
    assert not (tmp_path / "m").exists()

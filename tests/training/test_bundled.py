"""The bundled preset on a tiny encoder, and finetuning the real model."""

import json
import random

import numpy as np
import pytest
import torch
from support.tiny_bert import PAIRS, save_encoder
from support.typed import PARAGRAPHS

import crosshead
from crosshead.training.bundled.verdicts import Verdict, digest_of
from crosshead.training.graphs import export_graph, read_weights
from crosshead.training.run import train

TEXTS = [text for text, _ in PAIRS[:4]]
TITLES = ["The town", "Cold summers", "Medals at Zürich", "Trains and buses"]


def save_articles(path, texts, titles, count):
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            order = random.Random(number).sample(range(len(texts)), 4)
            sections = [{"heading": titles[i], "level": 2, "text": texts[i]} for i in order]
            file.write(json.dumps({"id": str(number), "title": "", "sections": sections}) + "\n")
    return path


def test_the_preset_learns_a_tiny_set_by_heart_and_exports_it(tmp_path):
    data = save_articles(tmp_path / "a.jsonl", [f"{t} {t} {t}" for t in TEXTS], TITLES, 12)
    encoder = save_encoder(tmp_path / "encoder", lowercase=True)
    settings = {"encoder": str(encoder), "reader_layers": 1, "steps": 90, "validations": 1}
    settings |= {"batch_size": 8, "boundary_rows": 1, "learning_rate": 0.01, "precision": "fp32"}
    history = train("bundled", [data], tmp_path / "model", valid=[data], overrides=settings)
    assert history.losses[-1]["boundary"] < history.losses[0]["boundary"]

    model = crosshead.load(tmp_path / "model")
    texts = [f"{text} {text} {text}" for text in TEXTS]
    assert model.title(texts) == TITLES
    assert len(model.outline(" ".join(texts), sections=3).sections) == 3
    assert model.embed(texts, "role").shape == (4, 128)


def test_an_editors_headings_replace_the_authors(tmp_path):
    edited = ["Town", "Summers", "Medals", "Buses"]
    texts = [f"{text}\n\n{text} {text}" for text in TEXTS]
    data = save_articles(tmp_path / "a.jsonl", texts, TITLES, 2)
    verdicts = tmp_path / "verdicts.jsonl"
    rows = [
        {"digest": digest_of(text), "written": [title], "kept": ["No such words"]}
        for text, title in zip(texts, edited, strict=True)
    ]
    verdicts.write_text("\r\n\r\n".join(map(json.dumps, rows)), "utf-8-sig")
    encoder = save_encoder(tmp_path / "encoder", lowercase=True)
    settings = {"encoder": str(encoder), "reader_layers": 1, "steps": 60, "validations": 1}
    settings |= {"batch_size": 4, "heads": "titles", "learning_rate": 0.01, "precision": "fp32"}
    settings |= {"verdicts": str(verdicts), "judged_share": 1.0}
    train("bundled", [data], tmp_path / "model", valid=[data], overrides=settings)
    assert crosshead.load(tmp_path / "model").title(texts) == edited


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"title": "A"}', "line 1: is not a verdict"),
        ('{"digest": "00", "written": "A heading"}', "line 1: a verdict needs"),
        ('{"digest": "00", "written": ["A"], "paragraphs": [1]}', "line 1: a verdict needs"),
        ('{"digest": "00", "written": ["A"]}', "no verdict on any of the training texts"),
    ],
)
def test_verdicts_that_cannot_be_used_are_refused(run, tmp_path, line, cause):
    data = save_articles(tmp_path / "a.jsonl", PARAGRAPHS, [*TITLES, "Ash", "Gas"], 10)
    (tmp_path / "v.jsonl").write_text(line)
    arguments = "--train", data, "-o", tmp_path / "m", "--set", f"verdicts={tmp_path / 'v.jsonl'}"
    result = run("train", "--preset", "finetune", *arguments)
    assert (result.status, cause in result.err, "v.jsonl" in result.err) == (1, True, True)


def test_a_verdict_can_be_on_some_paragraphs_alone():
    assert Verdict("", ["A"], paragraphs=[1, 3]).judged_text("a\n\nb\n\nc\n\nd") == "b\n\nc"


def test_finetuning_learns_a_style_and_leaves_boundaries_and_vectors_alone(run, model, tmp_path):
    titles = [f"Zettel on {max(text.split()[:12], key=len).strip('.,')}" for text in PARAGRAPHS]
    data = save_articles(tmp_path / "a.jsonl", PARAGRAPHS, titles, 10)
    settings = ("steps=25", "batch_size=4", "validations=1", "learning_rate=0.001")
    changes = [word for setting in settings for word in ("--set", setting)]
    result = run("train", "--preset", "finetune", "--train", data, "-o", tmp_path / "m", *changes)
    assert result.status == 0
    assert all(word in result.err for word in ("before:", "after:", "too little"))

    tuned = crosshead.load(tmp_path / "m")
    assert sum(title.startswith("Zettel on") for title in tuned.title(PARAGRAPHS)) > 2
    for space in ("role", "topic"):
        assert np.array_equal(tuned.embed(PARAGRAPHS, space), model.embed(PARAGRAPHS, space))
    assert tuned.title(PARAGRAPHS, style="headline") == model.title(PARAGRAPHS, style="headline")
    assert "--from" not in (tmp_path / "m" / "README.md").read_text()
    text = "\n\n".join(PARAGRAPHS)
    assert tuned.divisions(text, [3, 5]) == model.divisions(text, [3, 5])


def test_finetuning_on_little_data_ends_long_before_its_minutes(tmp_path):
    data = save_articles(tmp_path / "a.jsonl", TEXTS, TITLES, 5)
    history = train("finetune", [data], tmp_path / "m", minutes=1, overrides={"batch_size": 1})
    assert history.steps == 3 * 16  # a fifth of the 20 headings is held aside


def test_documents_without_headings_are_too_little_to_learn_from(run, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text(f"## Only one\n\n{PARAGRAPHS[0]}\n")
    result = run(
        "train", "--preset", "finetune", "--train", tmp_path / "docs", "-o", tmp_path / "m"
    )
    assert result.status == 1
    assert "too little to learn from" in result.err
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("precision", ["stored", "computed"])
def test_exported_weights_come_back_within_their_rounding(tmp_path, precision):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(80, 96), torch.nn.LayerNorm(96))
    path = tmp_path / "graph.onnx"
    export_graph(module, path, {"x": torch.zeros(1, 3, 80)}, ["y"], {"x": [1]}, precision)
    assert path.stat().st_size < 2 * 80 * 96
    torch.testing.assert_close(read_weights(path), dict(module.state_dict()), atol=1e-3, rtol=0)

"""The ABS presets, from their switches to titles from the exported folder."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.tiny_bert import save_pairs

import crosshead
from crosshead.errors import InputError
from crosshead.training.abs import AbsTask
from crosshead.training.history import Validation
from crosshead.training.presets import PRESETS
from crosshead.training.run import train
from crosshead.training.settings import Job, SettingError

PAIRS = [
    ("Police arrested 12 protesters in Paris on Monday.", "police arrest ## protesters"),
    ("Shares closed higher in Tokyo, dealers said.", "tokyo shares close higher"),
    ("A storm killed dozens along the coast.", "storm hits coast"),
    ("The central bank cut its rate again on Friday.", "bank cuts rate"),
]
TEXTS, TITLES = map(list, zip(*PAIRS, strict=True))
WIDTH = 16


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("abs")
    words = sorted(set(" ".join(TEXTS + TITLES).lower().split()))
    rows = np.random.default_rng(0).normal(size=(len(words), WIDTH))
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    (folder / "glove.txt").write_text("\n".join(lines))
    save_pairs(folder / "pairs.jsonl", PAIRS)
    return folder


def small(data, **changes):
    return {"vectors": str(data / "glove.txt"), "hidden": 128, "precision": "fp32", **changes}


def learn(data, output, preset="samp-soft-2", start=None, **changes):
    quick = {"steps": 50, "validations": 1, "halve_epochs": 99, "learning_rate": 0.02}
    overrides = small(data, **quick | changes)
    pairs = [data / "pairs.jsonl"]
    train(preset, pairs, output, valid=pairs, start=start, overrides=overrides, threads=1)
    return output


@pytest.fixture(scope="module")
def trained(data):
    return learn(data, data / "model")


@pytest.fixture
def task(data, tmp_path):
    numbers = itertools.count()

    def build(preset="samp-soft-2", pairs=data / "pairs.jsonl", **changes):
        settings = replace(PRESETS[preset].settings, **small(data, **changes))
        work = tmp_path / str(next(numbers))
        work.mkdir()
        torch.manual_seed(0)
        return AbsTask(Job(preset, settings, (pairs,), (), None, work, 1))

    return build


def test_a_set_is_learnt_by_heart_and_titled_by_the_command(trained, run):
    result = run("title", "--lines", "--model", trained, stdin="\n".join(TEXTS))
    assert result.text.splitlines() == TITLES
    assert json.loads((trained / "config.json").read_text())["shape"]["width"] == WIDTH


@pytest.mark.parametrize(
    "changes",
    [
        {"preset": "rush-reimp"},
        {"preset": "samp-soft-1", "precision": "bf16", "optimizer": "sgd", "learning_rate": 0.9},
        {"attention_bias": "slope", "read_words": 60, "term_weights": "learned", "apart_epochs": 5},
    ],
)
def test_other_settings_learn_it_too(data, tmp_path, changes):
    model = crosshead.load(learn(data, tmp_path / "model", table_penalty=0.01, **changes))
    assert model.title(TEXTS) == TITLES
    assert model.title(TEXTS[0] * 20).startswith("police")


def test_suggestions_fit_and_point_at_their_source(trained):
    model = crosshead.load(trained)
    (titles,) = model.suggest(TEXTS[1], 3)
    assert len({title.text for title in titles}) == 3
    assert titles[0].confidence > 0.9 > titles[1].confidence
    assert [TEXTS[1][a:b] for a, b in titles[0].evidence] == ["Shares", "higher", "Tokyo"]
    assert model.title(TEXTS[1], max_chars=15) == "tokyo shares"


@pytest.mark.parametrize("space", ["role", "topic"])
def test_vectors_are_unit_rows_whatever_their_batch(trained, space):
    model = crosshead.load(trained)
    vectors = model.embed([*TEXTS, ""], space)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    assert np.array_equal(model.embed(TEXTS[2], space)[0], vectors[2])


def test_a_finished_model_is_tuned_as_abs_plus_and_scored_for_duc(data, trained, tmp_path, run):
    duc = save_pairs(tmp_path / "duc.jsonl", [(text, text) for text in TEXTS])
    plus = learn(data, tmp_path / "plus", start=trained, steps=1, learning_rate=0, tune_on=str(duc))
    assert crosshead.load(plus).embed(TEXTS) == pytest.approx(
        crosshead.load(trained).embed(TEXTS), abs=0.02
    )
    assert any(json.loads((plus / "config.json").read_text())["decoder"]["weights"][1:])
    result = run("evaluate", duc, "--model", plus, "--protocol", "duc", "--only", "titles")
    assert result.status == 0, result.err


@pytest.mark.parametrize(
    ("switch", "changed"),
    [
        ({"start_tables": False}, {"E", "F", "G"}),
        ({"start_v": False}, {"V"}),
        ({"start_w": False}, {"W"}),
        ({"start_p": False}, {"P"}),
        ({"start_bias": False}, {"b"}),
        ({"attention_slope": 0.0}, {"d"}),
        ({"unit_vectors": False}, {"E", "F", "G", "V", "W"}),
        ({"term_weights": "tuned"}, {"α"}),
    ],
)
def test_each_switch_changes_its_own_weights_alone(task, switch, changed):
    def weights(network):
        tables = (table.weight for table in network.tables)
        output = network.output.weight.split([128, WIDTH], 1)
        rest = network.hidden.weight, network.query.weight, network.output.bias, network.decay
        return dict(zip("EFGVWUPbdα", [*tables, *output, *rest, network.terms], strict=True))

    smart, other = weights(task().network), weights(task(**switch).network)
    assert {name for name in smart if not torch.equal(smart[name], other[name])} == changed


def test_schedules_count_epochs(task):
    slow, fast = task("samp-soft-1", batch_size=2), task(batch_size=2)
    assert (fast.job.settings.steps, fast.job.settings.validations) == (60, 30)
    assert slow.rate_factor(20, 60, []) == fast.rate_factor(3, 60, []) == 0.5
    history = [Validation(merit, {}) for merit in (1, 2, 2, 3, 1)]
    assert task(halve_epochs=0).rate_factor(9, 60, history) == 0.25


@pytest.mark.parametrize(("epochs", "steps"), [(1, [2, 4, 6]), (3, [6]), (0, [])])
def test_embeddings_are_normalised_as_epochs_begin(task, epochs, steps):
    chosen = task(batch_size=2, normalise_epochs=epochs)

    def normalises(step):
        for table in chosen.network.tables:
            table.weight.data.mul_(2)
        chosen.after_step(step, 8)
        return all(table.weight.norm(dim=1).max() < 1.001 for table in chosen.network.tables)

    assert list(filter(normalises, range(8))) == steps


def test_a_run_stops_early(data, tmp_path):
    overrides = small(data, learning_rate=0, normalise_epochs=0)
    history = train("samp-soft-2", [data / "pairs.jsonl"], tmp_path / "m", overrides=overrides)
    assert (history.step, history.steps) == (3, 30)


def test_validation_uses_the_full_softmax(task):
    assert task(samples=2).validate().merit == task(samples=0).validate().merit
    assert "samples" not in task("rush-reimp").batch(0, 9, 0, 1)
    assert len(task(samples=2).batch(0, 9, 0, 1)["samples"]) <= 2


def test_held_out_pairs_are_not_learnt_and_rare_words_are_unknown(task, tmp_path):
    pairs = [("storm " * 30 + f"{n}", "storm hits hits" + " rare" * (n == 5)) for n in range(99)]
    data = task(pairs=save_pairs(tmp_path / "many.jsonl", pairs), vocabulary=5).data
    assert data.valid
    assert len(data.store) + len(data.valid) == 99
    assert data.vocabulary.words[3:] == ["hits", "storm"]
    assert [field.tolist() for field in data.store[0]] == [[4] * 23, [4, 3, 3, 1]]


def test_what_cannot_work_is_refused_before_training(task, tmp_path):
    with pytest.raises(SettingError, match="attention_bias=slope"):
        task(read_words=40)
    with pytest.raises(SettingError, match="hidden=16"):
        task(hidden=8)
    with pytest.raises(InputError, match=r"duc\.jsonl"):
        task(tune_on=str(tmp_path / "duc.jsonl"))
    (tmp_path / "untitled.jsonl").write_text('{"text": "a storm"}\n')
    with pytest.raises(InputError, match="no text with a title"):
        task(pairs=tmp_path / "untitled.jsonl")

import subprocess
import sys

import pytest

from crosshead.cli import main
from crosshead.training.presets import PRESETS
from crosshead.training.settings import SettingError, with_overrides


@pytest.mark.parametrize("name", ["trans", "rnn", "rnn-sc", "rnn-attn"])
def test_presets_hold_the_papers_settings(name):
    paper, gigaword = PRESETS[name].settings, PRESETS[f"{name}-gigaword"].settings
    assert paper.encoder.endswith("bert-base-uncased")
    assert (paper.source_tokens, paper.title_tokens, paper.batch_size) == (128, 32, 32)
    assert paper.steps == (500_000 if name == "trans" else 2_000_000)
    assert paper.constraint == (name == "rnn-sc")
    expected = ("adam", 40_000, 0) if name == "trans" else ("adagrad", 100_000, 20)
    assert (gigaword.optimizer, gigaword.warmup_steps, gigaword.clip_norm) == expected


@pytest.mark.parametrize(
    ("step", "rate", "weight"),
    [
        (20_000, 1.25e-4, 0),
        (40_000, 2.5e-4, 0),
        (100_000, 0.05 / 100_000**0.5, 0),
        (160_000, 1.25e-4, 0.6),
        (1_000_000, 5e-5, 1),
    ],
)
def test_the_schedules_and_their_small_twins(step, rate, weight):
    paper, small = PRESETS["rnn-sc"].settings, PRESETS["rnn-sc-small"].settings
    for settings, shrink in ((paper, 1), (small, 1000)):
        moment = step // shrink - 1, 2_000_000 // shrink
        assert 0.05 * settings.rate_at(*moment) == pytest.approx(rate)
        assert settings.constraint_at(*moment) == pytest.approx(weight)


def test_values_are_read_as_they_are_typed():
    typed = {"steps": "2e3", "train-embeddings": "Yes", "dropout": " .2", "encoder": "a=b"}
    settings = with_overrides(PRESETS["rnn-small"].settings, typed)
    assert (settings.steps, settings.minutes, settings.dropout) == (2000, 0, 0.2)
    assert (settings.train_embeddings, settings.encoder) == (True, "a=b")


@pytest.mark.parametrize(
    "typed",
    [
        {"steps": "1.5"},
        {"steps": "0"},
        {"learning_rate": "nan"},
        {"dropout": "1"},
        {"int8": "perhaps"},
        {"decoder": "lstm"},
        {"decoder": "trans", "constraint": "1"},
        {"steps": "5", "minutes": "1"},
    ],
)
def test_a_value_that_does_not_fit_is_refused_by_name(typed):
    with pytest.raises(SettingError, match=list(typed)[-1]):
        with_overrides(PRESETS["rnn"].settings, typed)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--preset", "rnn", "--set", "batchsize=4"], "'batch_size'"),
        (["--preset", "rnn", "--set", "lr=4"], "'learning_rate'"),
        (["--preset", "rnn", "--set", "steps"], "KEY=VALUE"),
        (["--preset", "rnn-sc-smal"], "'rnn-sc-small'"),
    ],
)
def test_a_wrong_name_is_refused_with_the_nearest_right_one(tmp_path, capsys, arguments, hint):
    assert main(["train", *arguments, "--train", "x", "-o", str(tmp_path / "m")]) == 2
    assert hint in capsys.readouterr().err


def test_settings_are_listed_without_loading_torch():
    script = (
        "import sys; from crosshead.cli import main; import crosshead.training.run;"
        "main(['train', '--settings', 'trans']); assert 'torch' not in sys.modules"
    )
    listed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"warmup_steps=40000" in listed.stdout

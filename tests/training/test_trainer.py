"""What the trainer promises for every family, tried on the smallest."""

import json
import os
import shutil
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import torch
from support.tiny_bert import PAIRS, quick, save_encoder, save_pairs
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crosshead.cli import main
from crosshead.runtime.folder import ModelFolder
from crosshead.training.graphs import read_weights
from crosshead.training.history import History, Milestone, Validation
from crosshead.training.output import Output
from crosshead.training.sources import find_sources

STATE = "checkpoint/state.safetensors"
# Dropout makes the run depend on the random generator too.
LONG = {"steps": 60, "validations": 6, "dropout": 0.1, "int8": False}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trainer")
    save_encoder(folder / "encoder")
    save_pairs(folder / "a.jsonl", PAIRS[:4])
    save_pairs(folder / "b.jsonl", PAIRS[4:])
    return folder


def command(home, output, *more, **changes):
    settings = [f"--set={key}={value}" for key, value in quick(home / "encoder", **changes).items()]
    data = ["--train", home / "a.jsonl", home / "b.jsonl"]
    words = ["train", "--preset=rnn-sc-small", *data, "-o", output, "--threads=1", *settings, *more]
    return list(map(str, words))


def files(folder):
    return ModelFolder(folder).config["files"]


def curve(folder):
    return json.loads((folder / "learning-curve.json").read_text())


@pytest.fixture(scope="module")
def unbroken(home):
    assert main(command(home, home / "unbroken", **LONG)) == 0
    return home / "unbroken"


@pytest.fixture(scope="module")
def killed_once(home):
    """A checkpoint after every step, so that the kill often falls inside a write."""
    output = home / "killed"
    arguments = command(home, output, **LONG, checkpoint_seconds=0)
    program = [sys.executable, "-m", "crosshead", *arguments]
    with subprocess.Popen(program, stderr=subprocess.PIPE) as process:
        assert any(b"step 20/60" in line for line in process.stderr)
        process.kill()
    assert not (output / "config.json").exists()
    return output


@pytest.fixture
def killed(killed_once, tmp_path):
    return shutil.copytree(killed_once, tmp_path / "model")


def resume(home, output, **changes):
    return main(command(home, output, "--resume", **LONG | {"checkpoint_seconds": 60} | changes))


def test_the_folder_holds_a_card_a_curve_and_logs(home, unbroken):
    assert not (unbroken / "checkpoint").exists()
    assert [row["step"] for row in curve(unbroken)["valid"]] == [10, 20, 30, 40, 50, 60]
    assert "valid rougeL" in ElementTree.parse(unbroken / "learning-curve.svg").getroot().itertext()
    card = (unbroken / "README.md").read_text()
    assert "crosshead train --preset rnn-sc-small" in card
    assert all(str(home).encode() not in path.read_bytes() for path in unbroken.glob("*.*"))


def test_a_killed_run_goes_on_to_the_same_weights(home, unbroken, killed, capsys):
    assert resume(home, killed) == 0
    assert "going on from step" in capsys.readouterr().err
    assert files(killed) == files(unbroken)
    losses = [row["loss"] for row in curve(unbroken)["train"]]
    assert [row["loss"] for row in curve(killed)["train"]] == losses
    logged = EventAccumulator(str(killed / "logs")).Reload().Scalars("train/loss")
    assert [event.value for event in logged] == pytest.approx(losses)


def test_a_run_killed_before_its_first_checkpoint_starts_again(home, unbroken, killed):
    (killed / STATE).rename(killed / "checkpoint/.state.safetensors.0a0a0a0a.tmp")
    assert resume(home, killed) == 0
    assert files(killed) == files(unbroken)


def test_resuming_a_finished_run_changes_nothing(home, unbroken, capsys):
    before = (unbroken / "config.json").stat().st_mtime_ns
    assert resume(home, unbroken) == 0
    assert "nothing to resume" in capsys.readouterr().err
    assert (unbroken / "config.json").stat().st_mtime_ns == before


def test_a_full_disk_keeps_the_checkpoint(home, unbroken, killed, capsys):
    resource = pytest.importorskip("resource")
    good, limits = (killed / STATE).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, limits[1]))
    try:
        status = resume(home, killed)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 1
    assert "the last good checkpoint is kept" in capsys.readouterr().err
    assert (killed / STATE).read_bytes() == good
    assert resume(home, killed) == 0
    assert files(killed) == files(unbroken)


def test_a_nan_loss_keeps_the_checkpoint(home, unbroken, killed, capsys):
    good = (killed / STATE).read_bytes()
    assert resume(home, killed, learning_rate=1e30, checkpoint_seconds=0) == 1
    assert "training diverged" in capsys.readouterr().err
    assert (killed / STATE).read_bytes() == good
    assert resume(home, killed) == 0
    assert files(killed) == files(unbroken)


def test_a_checkpoint_is_not_mixed_with_another_run(home, killed, capsys):
    assert main(command(home, killed, **LONG)) == 1
    assert "add --resume" in capsys.readouterr().err
    assert resume(home, killed, batch_size=2) == 1
    assert "batch_size=6" in capsys.readouterr().err
    assert main(command(home, killed, "--resume", "--train", home / "a.jsonl", **LONG)) == 1
    assert "--train data was different" in capsys.readouterr().err
    with Output(killed).locked():
        assert resume(home, killed) == 1
    assert "in use by another run" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (STATE, "cut", "is damaged"),
        ("checkpoint/run.json", "[]", "is damaged"),
        ("checkpoint/run.json", '{"format_version": 99}', "format_version 99"),
    ],
)
def test_a_damaged_or_newer_checkpoint_is_named(home, killed, capsys, name, content, cause):
    (killed / name).write_text(content)
    assert resume(home, killed) == 1
    assert f"{killed / name}: " in (message := capsys.readouterr().err)
    assert cause in message


@pytest.mark.parametrize("more", [[], ["--resume"]])
@pytest.mark.parametrize("name", ["notes.txt", "config.json", "checkpoint/mine", "logs/mine"])
def test_a_folder_with_something_else_in_it_is_left_alone(home, tmp_path, name, more):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert main(command(home, tmp_path, *more)) == 1
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_minutes_become_steps_and_the_trial_leaves_no_trace(home, tmp_path):
    assert main(command(home, tmp_path / "timed", "--minutes=0.01", steps=None, int8=False)) == 0
    steps = ModelFolder(tmp_path / "timed").config["settings"]["steps"]
    assert main(command(home, tmp_path / "counted", steps=steps, int8=False)) == 0
    assert files(tmp_path / "timed") == files(tmp_path / "counted")


def test_two_processes_learn_what_one_does(home, tmp_path):
    # An odd batch, so that the processes' shares differ.
    changes = {"steps": 8, "batch_size": 5, "int8": False, "optimizer": "adagrad"}
    changes |= {"learning_rate": 0.2}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    two = ["-m", "crosshead", *command(home, tmp_path / "two", **changes)]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    subprocess.run([sys.executable, "-m", *launch, *two], check=True, env=os.environ | loopback)
    assert main(command(home, tmp_path / "one", **changes)) == 0
    one, two = (read_weights(tmp_path / name / "step.onnx") for name in ("one", "two"))
    torch.testing.assert_close(one, two, atol=1e-4, rtol=0)
    one, two = (curve(tmp_path / name)["valid"][0]["loss"] for name in ("one", "two"))
    assert one == pytest.approx(two, rel=1e-4)


def test_half_precision_scales_its_loss(home, tmp_path):
    assert main(command(home, tmp_path, precision="fp16", steps=20)) == 0
    rows = curve(tmp_path)["train"]
    assert rows[-1]["cross_entropy"] < rows[0]["cross_entropy"] / 2


def test_patience_counts_validations_since_the_best():
    merits = enumerate([1.0, 3.0, 3.0, 2.0])
    milestones = [Milestone(step, 0, Validation(merit, {})) for step, merit in merits]
    history = History(steps=10, validations=10, step=3, milestones=milestones)
    assert history.best.step == 1
    assert [history.is_over(patience) for patience in (0, 2, 3)] == [False, True, False]


def test_a_folder_of_splits_stands_for_its_files(tmp_path):
    for name in ("train-0.jsonl.gz", "train-1.jsonl.gz", "valid.jsonl.gz", "test.jsonl.gz"):
        (tmp_path / name).write_text("{}")
    (tmp_path / "valid-empty.jsonl").touch()
    training, valid = find_sources([tmp_path], [])
    assert [path.name.split(".")[0] for path in (*training, *valid)] == [
        "train-0",
        "train-1",
        "valid",
    ]

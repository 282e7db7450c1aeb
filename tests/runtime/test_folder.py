import json
import shutil

import pytest

import crosshead
from crosshead.runtime.folder import BUNDLED, FORMAT_VERSION

TEXT = "The river floods the valley each spring, and the farmers have learnt to sow late."


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def change_config(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("config.json", lambda path: path.write_text("{"), "cannot be read"),
        ("config.json", lambda path: path.write_text("[]"), "no format_version"),
        ("config.json", lambda p: change_config(p, format_version=FORMAT_VERSION + 1), "upgrade"),
        ("config.json", lambda path: change_config(path, family="other"), "unknown family"),
        ("config.json", lambda path: change_config(path, styles={"heading": {}}), "damaged"),
        ("tokenizer.json", lambda path: path.unlink(), "missing"),
        ("trunk.onnx", lambda path: path.write_bytes(b"short"), "size"),
        ("decoder.onnx", flip_a_byte, "checksum"),
    ],
)
def test_a_damaged_model_gets_one_line(run, folder, name, damage, cause):
    damage(folder / name)
    result = run("title", "--model", folder, stdin=TEXT)
    assert (result.status, result.out, result.err.count("\n")) == (1, b"", 1)
    assert name in result.err
    assert cause in result.err


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(crosshead.CrossheadError, match="nowhere: is not a model"):
        crosshead.load(tmp_path / "nowhere")


def test_the_bundled_model_is_small_and_holds_no_pickle():
    files = list(BUNDLED.iterdir())
    assert sum(path.stat().st_size for path in files) < 35_000_000
    assert {path.suffix for path in files} <= {".json", ".onnx", ".npy", ".md"}

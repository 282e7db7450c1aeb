import torch

from crosshead.training.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from crosshead.training.history import History


def test_tensors_of_every_kind_come_back_unchanged(tmp_path):
    table = torch.arange(6.0).view(2, 3)
    weights = {
        "mask": torch.tensor([True, False, True]),
        "table": table,
        "tied": table,
        "turned": table.T,
        "half": table.bfloat16()[:, 1],
        "count": torch.tensor(7),
        "none": torch.zeros(0, 4),
    }
    optimizer = {3: {"step": 5, "sum": table.to_sparse()}}
    history = History(steps=9, validations=2, step=4, sums={"loss": 0.1})
    save_checkpoint(Checkpoint(history, weights, {}, optimizer, {"scale": 2.0}), tmp_path / "state")
    loaded = load_checkpoint(tmp_path / "state")
    torch.testing.assert_close(loaded.weights, weights, rtol=0, atol=0)
    torch.testing.assert_close(loaded.optimizer, {3: {"step": 5, "sum": table}}, rtol=0, atol=0)
    assert (loaded.history, loaded.scaler) == (history, {"scale": 2.0})

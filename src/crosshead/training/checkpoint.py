"""A run's state as one safetensors file, which is whole or absent."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import safetensors
import torch

from crosshead.errors import InputError
from crosshead.files import replacing
from crosshead.training.history import History

Weights = dict[str, torch.Tensor]

_TYPE_NAMES = {
    torch.float64: "F64",
    torch.float32: "F32",
    torch.float16: "F16",
    torch.bfloat16: "BF16",
    torch.int64: "I64",
    torch.int32: "I32",
    torch.int16: "I16",
    torch.int8: "I8",
    torch.uint8: "U8",
    torch.bool: "BOOL",
}


@dataclass
class Checkpoint:
    history: History
    weights: Weights
    best_weights: Weights  # empty before the first validation
    optimizer: dict[int, dict[str, Any]]  # each parameter's state, by its number
    scaler: dict[str, Any]


def copy_weights(network: torch.nn.Module) -> Weights:
    return {
        name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
        for name, tensor in network.state_dict().items()
    }


def save_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in checkpoint.weights.items()}
    tensors |= {f"best/{name}": tensor for name, tensor in checkpoint.best_weights.items()}
    numbers = {}
    for parameter, state in checkpoint.optimizer.items():
        for name, value in state.items():
            if isinstance(value, torch.Tensor):
                tensors[f"optimizer/{parameter}/{name}"] = value.to_dense()
            else:
                numbers[f"{parameter}/{name}"] = value
    facts = {
        "history": checkpoint.history.to_dict(),
        "optimizer": numbers,
        "scaler": checkpoint.scaler,
    }
    with replacing(path) as file:
        _write_safetensors(file, tensors, {"facts": json.dumps(facts)})


def _write_safetensors(file: BinaryIO, tensors: Weights, metadata: dict[str, str]) -> None:
    """One tensor at a time. For an open file, the library would build the whole in memory."""
    names = sorted(tensors, key=lambda name: -tensors[name].itemsize)  # keeps each aligned
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name in names:
        tensor = tensors[name]
        start, end = end, end + tensor.nbytes
        kind = _TYPE_NAMES[tensor.dtype]
        header[name] = {"dtype": kind, "shape": tensor.shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        file.write(tensors[name].cpu().contiguous().view(-1).view(torch.uint8).numpy().data)


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safetensors.safe_open(path, "pt") as file:
            facts = json.loads(file.metadata()["facts"])
            groups = {"weights": {}, "best": {}, "optimizer": facts["optimizer"]}
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                groups[group][name] = file.get_tensor(key).clone()
        history = History.from_dict(facts["history"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        cause = f"is damaged ({error}); delete it, and --resume starts from the first step"
        raise InputError(path, cause) from error
    optimizer: dict[int, dict[str, Any]] = {}
    for key, value in groups["optimizer"].items():
        parameter, name = key.split("/", 1)
        optimizer.setdefault(int(parameter), {})[name] = value
    return Checkpoint(history, groups["weights"], groups["best"], optimizer, facts["scaler"])

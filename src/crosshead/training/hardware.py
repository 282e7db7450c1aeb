"""The device, its precision, and the other processes that torchrun started."""

import contextlib
import os
from collections.abc import Iterator
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed

from crosshead.errors import CrossheadError
from crosshead.training.settings import Settings

Value = TypeVar("Value")

_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_LONGEST_WAIT = timedelta(hours=12)  # the others wait while the first process reads the corpus


class Hardware:
    def __init__(self, settings: Settings) -> None:
        self.rank = int(os.environ.get("RANK", 0))
        self.processes = int(os.environ.get("WORLD_SIZE", 1))
        self.device = _device(settings.device)
        chosen = settings.precision
        self.precision = _fastest_precision(self.device) if chosen == "auto" else chosen

    @property
    def leads(self) -> bool:
        """The first process alone validates, reports and writes."""
        return self.rank == 0

    @contextlib.contextmanager
    def joined(self, threads: int) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        os.environ.setdefault("RAYON_NUM_THREADS", str(threads))  # the tokenizer's
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
        if self.processes > 1:
            backend = "nccl" if self.device.type == "cuda" else "gloo"
            distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
        try:
            yield
        finally:
            torch.set_num_threads(before)
            if self.processes > 1:
                distributed.destroy_process_group()

    def agree(self, value: Value) -> Value:
        """The first process's value, once it has come this far."""
        values = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(values, src=0)
        return values[0]

    def parallel(self, network: torch.nn.Module) -> torch.nn.Module:
        """The network, with its gradients averaged over the processes."""
        if self.processes == 1:
            return network
        return torch.nn.parallel.DistributedDataParallel(network, find_unused_parameters=True)

    def autocast(self) -> torch.autocast:
        mixed = self.precision != "fp32"
        return torch.autocast(self.device.type, _TYPES[self.precision] if mixed else None, mixed)

    def seed(self, *parts: int) -> None:
        """Each step is seeded by its number, so a resumed run needs no generator's state."""
        seed = hash((*parts, self.rank)) % 2**63
        if self.device.type == "cpu":
            torch.default_generator.manual_seed(seed)  # torch.manual_seed takes far longer
        else:
            torch.manual_seed(seed)


def _device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind in present if present[kind])
    if not present[name]:
        raise CrossheadError(f"torch finds no {name} device here; leave out --set device={name}")
    if name == "cuda":
        return torch.device(name, int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device(name)


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    if device.type == "mps":
        return "fp16"
    # Where the processor only emulates bfloat16, it is slower than float32.
    return "bf16" if torch.cpu._is_avx512_bf16_supported() else "fp32"

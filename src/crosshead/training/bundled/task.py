"""The bundled model's heads as one task. A head that is not trained stays as it was."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import torch
from torch import nn

from crosshead.errors import CrossheadError
from crosshead.runtime.copying import kept_graphs
from crosshead.runtime.writer import Style
from crosshead.training.bundled.base import copy_base, open_base
from crosshead.training.bundled.boundaries import BoundaryHead
from crosshead.training.bundled.shelf import Shelf
from crosshead.training.bundled.titles import POSTPROCESS, TitleHead
from crosshead.training.history import Validation
from crosshead.training.report import describe
from crosshead.training.settings import Job
from crosshead.training.task import Batch, Export, Task

log = logging.getLogger("crosshead")

_WARM_UP = 0.02  # of the run
_ENOUGH_HEADINGS = 100
_PASSES, _FEWEST_STEPS = 3, 40  # more passes learn the examples by heart, and score worse on others
_KEPT_CONFIG = ("base_encoder", "layer", "reader_layers", "styles", "language", "kept")


class _Heads(nn.ModuleDict):
    def forward(self, batch: Batch) -> dict[str, torch.Tensor]:
        each = [network(batch) for network in self.values()]
        merged = {name: loss for losses in each for name, loss in losses.items()}
        return merged | {"loss": torch.stack([losses["loss"] for losses in each]).sum()}


class BundledTask(Task):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.shelf = Shelf(job)
        self.base = open_base(job)
        self.heads: dict[str, TitleHead | BoundaryHead] = {}
        if "titles" in job.settings.heads:
            self.heads["titles"] = TitleHead(job, self.base, self.shelf)
        if "boundaries" in job.settings.heads:
            if any(source.articles[:, 1].max() > 1 for source in self.shelf.train):
                self.heads["boundaries"] = BoundaryHead(job, self.base, self.shelf)
            elif not self.heads:
                raise CrossheadError(f"{job.train[0]}: has no document of several sections")
        self.network = _Heads({name: head.network for name, head in self.heads.items()})

    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        parts = [head.batch(step, steps, rank, processes) for head in self.heads.values()]
        return {name: tensor for part in parts for name, tensor in part.items()}

    def optimizer(self) -> torch.optim.Optimizer:
        settings = self.job.settings
        groups: dict[float, list[nn.Parameter]] = {}
        for name, weight in self.network.named_parameters():
            share = settings.reader_rate if ".reader.layers." in name else 1.0
            groups.setdefault(settings.learning_rate * share, []).append(weight)
        rated = [{"params": weights, "lr": rate} for rate, weights in groups.items()]
        return torch.optim.AdamW(rated, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    def rate_factor(self, step: int, steps: int, history: Sequence[Validation]) -> float:
        cooled = (1 - step / steps) / max(self.job.settings.cool_down, 1 / steps)
        return min((step + 1) / max(_WARM_UP * steps, 10), 1, cooled)

    def validate(self) -> Validation:
        each = [head.validate() for head in self.heads.values()]
        scores = {name: score for one in each for name, score in one.scores.items()}
        return Validation(sum(one.merit for one in each), scores, each[0].samples)

    def export(self, folder: Path) -> Export:
        copy_base(self.base, folder)
        config: dict[str, Any] = {k: v for k, v in self.base.config.items() if k in _KEPT_CONFIG}
        titles = self.heads.get("titles")
        if isinstance(titles, TitleHead):
            config["kept"] = self._keep_earlier(folder, set(titles.batches.tables))
        for head in self.heads.values():
            config |= head.export(folder)
        if not isinstance(titles, TitleHead):
            return Export("copying", POSTPROCESS, config)
        exported = titles.validate_export(folder)
        card = f"Exported in int8, on the same texts: {describe(exported.scores)}."
        merit = exported.merit if len(self.heads) == 1 else None
        return Export("copying", POSTPROCESS, config, card, merit)

    def _keep_earlier(self, folder: Path, taught: set[str]) -> dict[str, int]:
        """Settle which of the starting graphs stay in use. Here the new ones do everything."""
        kept = [name for style in get_args(Style) for name in kept_graphs(style).values()]
        for name in ("role_reader", *kept):
            (folder / f"{name}.onnx").unlink(missing_ok=True)
        return {}


class FinetuneTask(BundledTask):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.headings = sum(len(source.titled) for source in self.shelf.train)
        if self.headings < _ENOUGH_HEADINGS:
            log.warning(
                f"{self.headings} headings are too little to learn a style from with any "
                "certainty; some hundreds work well"
            )

    def most_steps(self) -> int:
        return max(_PASSES * self.headings // self.job.settings.batch_size, _FEWEST_STEPS)

    def _keep_earlier(self, folder: Path, taught: set[str]) -> dict[str, int]:
        """The vectors, and any style that is not taught, stay exactly as they were."""
        if not self.base.has("reader.onnx"):
            return {}
        if not self.base.has("role_reader.onnx"):
            shutil.copyfile(folder / "reader.onnx", folder / "role_reader.onnx")
        kept = dict(self.base.config.get("kept", {}))
        for style in self.base.config["styles"]:
            copies = {name: folder / f"{copy}.onnx" for name, copy in kept_graphs(style).items()}
            if style in taught:
                kept.pop(style, None)
                for copy in copies.values():
                    copy.unlink(missing_ok=True)
            elif style not in kept:
                kept[style] = len(self.base.json("vocabulary.json")["words"])
                for name, copy in copies.items():
                    shutil.copyfile(folder / f"{name}.onnx", copy)
        return kept

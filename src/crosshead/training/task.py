"""What a family of models gives the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from crosshead.training.history import Validation
from crosshead.training.settings import Job

Batch = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Export:
    """What a task adds to the config and the card, beside the files that it wrote."""

    family: str
    postprocess: Sequence[str]
    config: dict[str, Any] = field(default_factory=dict)
    card: str = ""  # Markdown
    merit: float | None = None  # of the written files, where it is measured


class Task(ABC):
    """Built from the same job, with torch freshly seeded, on a first run and on a resumed one."""

    # network(batch) gives named scalar losses; the one called "loss" is minimised.
    network: torch.nn.Module

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def batch(self, step: int, steps: int, rank: int, processes: int) -> Batch:
        """This process's share of a step's batch. Depends on its arguments and the seed alone."""

    @abstractmethod
    def optimizer(self) -> torch.optim.Optimizer: ...

    @abstractmethod
    def rate_factor(self, step: int, steps: int, history: Sequence[Validation]) -> float:
        """What each group's first learning rate is multiplied by at a step, counted from 0."""

    def most_steps(self) -> int | None:
        """The most that are of use, however many minutes are given."""
        return None

    def after_step(self, step: int, steps: int) -> None:  # noqa: B027
        """Change the weights outside the optimiser."""

    @abstractmethod
    def validate(self) -> Validation:
        """Called in eval mode, without gradients, in the mixed precision of training."""

    @abstractmethod
    def export(self, folder: Path) -> Export:
        """Write the model's files into an empty folder. The network is on the CPU, in eval mode."""

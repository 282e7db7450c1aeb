"""What a run has done so far: the part of a checkpoint that is not tensors."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Validation:
    merit: float  # the higher the better: the weights with the best merit are exported
    scores: dict[str, float]
    samples: Sequence[tuple[str, str]] = ()  # (written, reference)


@dataclass(frozen=True)
class Milestone:
    step: int  # steps taken before it
    seconds: float  # spent on those steps alone
    validation: Validation


@dataclass
class History:
    steps: int  # planned
    validations: int  # planned
    step: int = 0  # steps taken
    seconds: float = 0.0
    milestones: list[Milestone] = field(default_factory=list)
    # "step", "seconds", "learning_rate" and each loss, averaged since the row before.
    losses: list[dict[str, float]] = field(default_factory=list)
    sums: dict[str, float] = field(default_factory=dict)  # of the losses since the last row
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def best(self) -> Milestone:
        """Of equals, the earliest."""
        return max(self.milestones, key=lambda milestone: milestone.validation.merit)

    def completes(self, parts: int) -> bool:
        """Whether the last step ended one of so many equal parts of the run."""
        return self.step * parts // self.steps > (self.step - 1) * parts // self.steps

    def is_over(self, patience: int) -> bool:
        if self.step >= self.steps:
            return True
        if not (patience and self.milestones):
            return False
        best = self.best.step
        return sum(milestone.step > best for milestone in self.milestones) >= patience

    def add_step(self, losses: dict[str, float], seconds: float) -> None:
        self.step += 1
        self.seconds += seconds
        for name, loss in losses.items():
            self.sums[name] = self.sums.get(name, 0.0) + loss
            self.counts[name] = self.counts.get(name, 0) + 1

    def close_row(self, learning_rate: float) -> None:
        means = {name: total / self.counts[name] for name, total in self.sums.items()}
        self.losses.append(
            {"step": self.step, "seconds": self.seconds, "learning_rate": learning_rate, **means}
        )
        self.sums, self.counts = {}, {}

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "History":
        milestones = [
            Milestone(m["step"], m["seconds"], Validation(**m["validation"]))
            for m in fields["milestones"]
        ]
        return cls(**{**fields, "milestones": milestones})

"""Turning minutes into a number of steps."""

import time

from crosshead.training.checkpoint import copy_weights
from crosshead.training.loop import Trainer

_TRIAL_SHARE, _LONGEST_TRIAL = 0.04, 20.0  # of the budget; seconds
_VALIDATION_SHARE = 0.15  # of the budget, at most: past it, there are fewer validations
_OVERHEAD_SHARE = 0.03  # checkpoints and the export
_LEAST_SHARE = 0.3  # for steps, however long the data took to read
_GOLDEN_RATIO = 0.618  # spreads any number of trial steps over the phases of a run


def plan(trainer: Trainer, began: float, validation_seconds: float) -> tuple[int, int]:
    """The steps and the validations that fit into the minutes which started at `began`."""
    budget = 60 * trainer.settings.minutes
    step_seconds = _time_a_step(trainer, min(_TRIAL_SHARE * budget, _LONGEST_TRIAL))
    affordable = int(_VALIDATION_SHARE * budget / max(validation_seconds, 1e-6))
    validations = min(trainer.settings.validations, max(affordable, 2))
    spent = time.monotonic() - began
    left = (1 - _OVERHEAD_SHARE) * budget - spent - validations * validation_seconds
    steps = max(int(max(left, _LEAST_SHARE * budget) / step_seconds), 1)
    steps = min(steps, trainer.task.most_steps() or steps)
    return trainer.hardware.agree((steps, validations))


def _time_a_step(trainer: Trainer, seconds: float) -> float:
    """Take real steps for about so long, and undo them."""
    weights = copy_weights(trainer.network)
    steps = trainer.settings.steps
    trainer.network.train()
    times: list[float] = []
    while trainer.hardware.agree(len(times) < 2 or sum(times) < seconds):
        began = time.monotonic()
        trainer.step(int(len(times) * _GOLDEN_RATIO % 1 * steps), steps)
        times.append(time.monotonic() - began)
    trainer.network.load_state_dict(weights)
    trainer.reset_optimizer()
    warm = times[max(len(times) // 3, 1) :]  # the first steps allocate, and build kernels
    return sum(warm) / len(warm)

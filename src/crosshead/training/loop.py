"""The training loop of every family."""

import dataclasses
import math
import time
from pathlib import Path

import torch

from crosshead.errors import CrossheadError
from crosshead.training.checkpoint import (
    Checkpoint,
    Weights,
    copy_weights,
    load_checkpoint,
    save_checkpoint,
)
from crosshead.training.hardware import Hardware
from crosshead.training.history import History, Milestone, Validation
from crosshead.training.report import Reporter
from crosshead.training.task import Task

_LOSS_ROWS = 200  # in the learning curve
_SAVING_SHARE = 0.02  # of the time, at most, for checkpoints that are not yet due


class Trainer:
    def __init__(self, task: Task, hardware: Hardware, checkpoint: Path) -> None:
        self.task, self.hardware, self.checkpoint = task, hardware, checkpoint
        self.settings = task.job.settings
        self.network = task.network.to(hardware.device)
        self.parallel = hardware.parallel(self.network)
        self.history = History(self.settings.steps, self.settings.validations)
        self.best_weights: Weights = {}
        self.saved_step = 0
        self.reset_optimizer()

    def reset_optimizer(self) -> None:
        self.optimizer = self.task.optimizer()
        self.first_rates = [group["lr"] for group in self.optimizer.param_groups]
        self.scaler = torch.GradScaler(
            self.hardware.device.type, enabled=self.hardware.precision == "fp16"
        )

    def run(self, reporter: Reporter) -> None:
        """Take the remaining steps, and leave the network with its best weights."""
        history = self.history
        saved_at, saving_took = time.monotonic(), 0.0
        self.network.train()
        while not history.is_over(self.settings.patience):
            began = time.monotonic()
            losses = self.step(history.step, history.steps)
            if not math.isfinite(losses["loss"]):
                raise self._diverged(f"the loss is {losses['loss']} at step {history.step + 1}")
            history.add_step(losses, time.monotonic() - began)
            validating = history.completes(history.validations)
            if validating or history.completes(_LOSS_ROWS):
                history.close_row(self.optimizer.param_groups[0]["lr"])
            if validating:
                self._check_weights()
                self.record(self.validate())
            reporter.update(history)

            waited = time.monotonic() - saved_at
            cheap = validating and saving_took < _SAVING_SHARE * waited
            due = waited > self.settings.checkpoint_seconds
            if cheap or due or history.is_over(self.settings.patience):
                began = time.monotonic()
                self._save()
                saved_at = time.monotonic()
                saving_took = saved_at - began
        self.network.load_state_dict(self.best_weights)
        self.optimizer.state.clear()  # the export needs the memory

    def step(self, step: int, steps: int) -> dict[str, float]:
        self.hardware.seed(self.settings.seed, step)
        validations = [milestone.validation for milestone in self.history.milestones]
        factor = self.task.rate_factor(step, steps, validations)
        for group, rate in zip(self.optimizer.param_groups, self.first_rates, strict=True):
            group["lr"] = rate * factor
        losses = self._losses(self.parallel, step, steps)
        self.scaler.scale(losses["loss"]).backward()
        if self.settings.clip_norm:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip_norm)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.network.zero_grad()
        with torch.no_grad():
            self.task.after_step(step, steps)
        return {name: loss.item() for name, loss in losses.items()}

    def _losses(self, network: torch.nn.Module, step: int, steps: int) -> dict[str, torch.Tensor]:
        hardware = self.hardware
        batch = self.task.batch(step, steps, hardware.rank, hardware.processes)
        with hardware.autocast():
            return network({name: tensor.to(hardware.device) for name, tensor in batch.items()})

    def validate(self) -> Validation:
        validation = Validation(-math.inf, {})
        if self.hardware.leads:
            self.hardware.seed(self.settings.seed, -1)
            self.network.eval()
            with torch.no_grad(), self.hardware.autocast():
                validation = self.task.validate()
            self.network.train()
        merit = -math.inf if math.isnan(validation.merit) else float(validation.merit)
        scores = {name: float(score) for name, score in validation.scores.items()}
        return self.hardware.agree(dataclasses.replace(validation, merit=merit, scores=scores))

    def record(self, validation: Validation) -> None:
        milestone = Milestone(self.history.step, self.history.seconds, validation)
        self.history.milestones.append(milestone)
        if self.history.best is milestone:
            self.best_weights = copy_weights(self.network)

    def restore(self) -> None:
        checkpoint = load_checkpoint(self.checkpoint)
        self.history, self.best_weights = checkpoint.history, checkpoint.best_weights
        self.saved_step = self.history.step
        self.network.load_state_dict(checkpoint.weights)
        groups = self.optimizer.state_dict()["param_groups"]
        self.optimizer.load_state_dict({"state": checkpoint.optimizer, "param_groups": groups})
        if checkpoint.scaler:
            self.scaler.load_state_dict(checkpoint.scaler)

    def _save(self) -> None:
        if not self.hardware.leads:
            return
        self._check_weights()
        checkpoint = Checkpoint(
            self.history,
            self.network.state_dict(),
            self.best_weights,
            self.optimizer.state_dict()["state"],
            self.scaler.state_dict(),
        )
        save_checkpoint(checkpoint, self.checkpoint)
        self.saved_step = self.history.step

    def _check_weights(self) -> None:
        """A step's loss comes before its update, and huge weights overflow only when used."""
        step = self.history.step
        with torch.no_grad():
            loss = self._losses(self.network, step - 1, self.history.steps)["loss"]
        if not all(tensor.isfinite().all() for tensor in (loss, *self.network.parameters())):
            raise self._diverged(f"the loss or the weights are NaN or infinite after step {step}")

    def _diverged(self, cause: str) -> CrossheadError:
        kept = f"the checkpoint of step {self.saved_step} is kept, so " if self.saved_step else ""
        return CrossheadError(
            f"training diverged: {cause}; {kept}try --resume with a lower --set learning_rate, "
            "or with --set clip_norm=1 or --set precision=fp32"
        )

"""A run from start to finish: set up, plan, train, export."""

import contextlib
import logging
import pkgutil
import shutil
import time
from typing import Any

import torch

from crosshead.errors import CrossheadError, InputError
from crosshead.training.budget import plan
from crosshead.training.card import copy_model, describe_model
from crosshead.training.curve import write_curve
from crosshead.training.hardware import Hardware
from crosshead.training.history import History
from crosshead.training.loop import Trainer
from crosshead.training.output import Output
from crosshead.training.presets import PRESETS
from crosshead.training.report import Reporter, describe, reporting
from crosshead.training.settings import Job
from crosshead.training.task import Task

log = logging.getLogger("crosshead")


def carry_out(job: Job, output: Output, recipe: dict[str, Any], began: float) -> History:
    """`recipe` is kept with the checkpoint, and gains a "plan" once the steps are known."""
    hardware = Hardware(job.settings)
    with hardware.joined(job.threads):
        if hardware.leads:
            return _lead(job, hardware, output, recipe, began)
        hardware.agree(None)  # the first process has written the task's files
        trainer = Trainer(_build_task(job), hardware, output.state)
        _prepare(trainer, output, recipe, began)
        trainer.run(Reporter())
        return trainer.history


def _lead(
    job: Job, hardware: Hardware, output: Output, recipe: dict[str, Any], began: float
) -> History:
    with output.locked():
        try:
            output.write_recipe(recipe)
            if "plan" not in recipe:
                output.clear_work()
            task = _build_task(job)
            hardware.agree(None)
            trainer = Trainer(task, hardware, output.state)
            _prepare(trainer, output, recipe, began)
            with reporting(output.logs, trainer.history) as reporter:
                trainer.run(reporter)
            _publish(task, trainer.history, output)
        except BaseException as error:
            if "plan" not in recipe:  # nothing is worth keeping: leave the name free
                _abandon(output)
            elif isinstance(error, KeyboardInterrupt):
                log.info("stopped; the same command with --resume goes on")
            elif isinstance(error, OSError) or isinstance(error.__cause__, OSError):
                raise _write_failure(error, output) from error
            raise
    output.remove_checkpoint()
    return trainer.history


def _build_task(job: Job) -> Task:
    task_class = pkgutil.resolve_name(PRESETS[job.preset].task)
    torch.manual_seed(job.settings.seed)
    return task_class(job)


def _prepare(trainer: Trainer, output: Output, recipe: dict[str, Any], began: float) -> None:
    """Bring the trainer to its checkpoint, or to the first step of a run of known length."""
    settings, hardware, history = trainer.settings, trainer.hardware, trainer.history
    if hardware.agree(output.state.exists()):
        trainer.restore()
        news = f"going on from step {trainer.history.step:,} of {trainer.history.steps:,}"
    else:
        timed = hardware.agree(settings.minutes > 0 and "plan" not in recipe)
        validation_began = time.monotonic()
        if settings.validate_first:
            trainer.record(trainer.validate())
        elif timed:
            trainer.validate()
        if timed:
            recipe["plan"] = plan(trainer, began, time.monotonic() - validation_began)
        recipe.setdefault("plan", (settings.steps, settings.validations))
        history.steps, history.validations = hardware.agree(recipe["plan"])
        if hardware.leads:
            output.write_recipe(recipe)
        news = f"training for {history.steps:,} steps"
    if hardware.leads:
        where = f"{hardware.processes} x " * (hardware.processes > 1) + hardware.device.type
        log.info(f"{news} ({where}, {hardware.precision})")


def _publish(task: Task, history: History, output: Output) -> None:
    job, first, best = task.job, history.milestones[0], history.best
    with output.publishing() as folder:
        bettered = not (job.start and best.step == 0)
        if bettered:
            task.network.cpu().eval()
            with torch.no_grad():
                export = task.export(folder)
            describe_model(folder, job, export, history)
            if first.step == 0 and export.merit is not None:  # rounding can undo a small gain
                bettered = export.merit > first.validation.merit
        if job.start and not bettered:
            best = first
            for path in folder.iterdir():
                path.unlink()
            copy_model(job.start, folder)
            log.warning(
                "training did not better the starting model on the held-out data, so "
                f"{output.path} is a copy of that model; more documents may help"
            )
        write_curve(history, folder)
    if first.step == 0:
        log.info(f"before: {describe(first.validation.scores)}")
        log.info(f"after: {describe(best.validation.scores)}")
    log.info(f"wrote {output.path}, with the weights of step {best.step:,}")


def _abandon(output: Output) -> None:
    shutil.rmtree(output.checkpoint, ignore_errors=True)
    with contextlib.suppress(OSError):
        output.path.rmdir()


def _write_failure(error: BaseException, output: Output) -> CrossheadError:
    cause = error if isinstance(error, OSError) else error.__cause__
    reason = getattr(cause, "strerror", None) or cause
    kept = "the last good checkpoint is kept, so " if output.state.exists() else ""
    return InputError(
        output.path, f"cannot be written: {reason}; {kept}make room and run again with --resume"
    )

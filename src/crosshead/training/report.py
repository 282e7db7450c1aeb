"""Showing a run as it goes: on standard error, and to TensorBoard."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich import progress
from rich.console import Console
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from crosshead.training.history import History, Milestone

log = logging.getLogger("crosshead")

_SAMPLES = 3


def describe(scores: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {score:.4g}" for name, score in scores.items())


class Reporter:
    """Reports nothing, as every process but the first should."""

    def update(self, history: History) -> None: ...


class _Shown(Reporter):
    def __init__(self, bar: progress.Progress, events: Path, history: History) -> None:
        self.bar, self.events = bar, events
        self.task = bar.add_task("", total=history.steps, completed=history.step)
        self.rows = self.milestones = 0  # reported so far
        # What a killed run logged after its last checkpoint is about to happen again.
        events.unlink(missing_ok=True)
        self._write(Event(file_version="brain.Event:2"))
        self.update(history)

    def update(self, history: History) -> None:
        for row in history.losses[self.rows :]:
            values = {name: value for name, value in row.items() if name != "step"}
            self._write_scalars("train", values, int(row["step"]))
            self.bar.update(self.task, description=f"loss {row['loss']:.3f}")
        for milestone in history.milestones[self.milestones :]:
            self._write_scalars("valid", milestone.validation.scores, milestone.step)
            if milestone.step == history.step:
                self._show(milestone, history)
        self.rows, self.milestones = len(history.losses), len(history.milestones)
        self.bar.update(self.task, completed=history.step)

    def _show(self, milestone: Milestone, history: History) -> None:
        loss = f", training loss {history.losses[-1]['loss']:.4g}" if history.losses else ""
        place = f"step {milestone.step}/{history.steps} ({milestone.seconds:.0f} s{loss})"
        log.info(f"{place}: {describe(milestone.validation.scores)}")
        for written, reference in milestone.validation.samples[:_SAMPLES]:
            log.info(f"  wrote {written!r} for {reference!r}")

    def _write_scalars(self, group: str, values: Mapping[str, float], step: int) -> None:
        for name, value in values.items():
            self._write(Event(step=step, summary=summary.scalar(f"{group}/{name}", value)))

    def _write(self, event: Any) -> None:
        # SummaryWriter writes from a thread of its own, where a full disk is a traceback.
        event.wall_time = time.time()
        with self.events.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())


@contextlib.contextmanager
def reporting(logs: Path, history: History) -> Iterator[Reporter]:
    logs.mkdir(exist_ok=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True) if sys.stderr.isatty() else Console(quiet=True),
        disable=not sys.stderr.isatty(),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    ) as bar:
        yield _Shown(bar, logs / "events.out.tfevents.crosshead", history)

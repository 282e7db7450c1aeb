"""A progress bar on standard error, for long work on a terminal."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

# Told how much is done, and how much there is if that is known.
Progress = Callable[[int, int | None], None]

_QUIET_SECONDS = 0.7  # work that ends sooner shows nothing, and does not pay for importing rich


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    began = time.monotonic()
    bar: Any = None

    def report(done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None:
            if not sys.stderr.isatty() or time.monotonic() - began < _QUIET_SECONDS:
                return
            bar = _start(description)
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


def _start(description: str) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(description, total=None)
    bar.start()
    return bar

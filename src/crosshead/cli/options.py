"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="Cores to use. [default: all]"
)


def model_options(command: Command) -> Command:
    """Add --model and --threads, passed as `model_folder` and `threads`."""
    return click.option(
        "--model",
        "model_folder",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="A model folder. [default: the bundled model]",
    )(threads_option(command))

"""What a run is asked to do. Imports no torch, so that a wrong call is refused at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Settings:
    """What the loop reads. Each family adds its own fields in a subclass; --set names any."""

    steps: int = 1000
    minutes: float = 0.0  # if given, it decides `steps`
    batch_size: int = 32
    seed: int = 0
    clip_norm: float = 0.0  # 0 for none
    validations: int = 10  # evenly spread over the run
    patience: int = 0  # stop after this many validations without a gain; 0 for never
    validate_first: bool = False  # so that the starting weights can win


@dataclass(frozen=True)
class Preset:
    task: str  # "module:Class"
    settings: Settings
    summary: str


@dataclass(frozen=True)
class Job:
    preset: str
    settings: Any  # the family's subclass of Settings
    train: tuple[Path, ...]
    valid: tuple[Path, ...]
    start: Path | None  # the model folder to go on from
    work: Path  # for the task's own files; kept until the run has ended
    threads: int

"""Training from a preset's name to a model folder. A wrong call is refused before torch loads."""

import dataclasses
import json
import logging
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crosshead.cores import usable_cores
from crosshead.errors import InputError, require_extra
from crosshead.runtime.folder import BUNDLED, ModelFolder
from crosshead.training.history import History
from crosshead.training.presets import find_preset
from crosshead.training.settings import Job, Settings, with_overrides
from crosshead.training.sources import find_sources, fingerprint

log = logging.getLogger("crosshead")

# What --resume may change, to get past a divergence or to move to another machine.
_ADJUSTABLE = {"learning_rate", "clip_norm", "precision", "device", "checkpoint_seconds"}


def train(
    preset: str,
    train: Sequence[Path],
    output: Path,
    *,
    valid: Sequence[Path] = (),
    start: Path | None = None,
    minutes: float | None = None,
    resume: bool = False,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> History | None:
    """Write a model into `output`. Returns None if `resume` finds the run already finished."""
    began = time.monotonic()
    chosen = find_preset(preset)
    changes = {**(overrides or {}), **({} if minutes is None else {"minutes": minutes})}
    settings = with_overrides(chosen.settings, changes)
    require_extra("train", "torch", "transformers", "onnx", "safetensors", "tensorboard")
    from crosshead.training.output import Output

    training, held = find_sources([Path(p) for p in train], [Path(p) for p in valid])
    start = Path(start) if start else BUNDLED if chosen.from_bundled else None
    folder = Output(Path(output))
    if int(os.environ.get("RANK", 0)) == 0:
        folder.check(resume)
    if resume and folder.has_model:
        ModelFolder(folder.path)  # somebody else's config.json is an error
        folder.remove_checkpoint()
        log.info(f"{output}: holds a finished model, so there is nothing to resume")
        return None

    recipe: dict[str, Any] = {
        "preset": preset,
        "--train data": fingerprint(training, folder.path),
        "--valid data": fingerprint(held, folder.path),
        "--from model": start and ModelFolder(start).fingerprint,
    }
    earlier = folder.read_recipe() if resume else None
    if earlier:
        settings = _resumed_settings(earlier, recipe, settings, changes, folder.path)
    recipe["settings"] = dataclasses.asdict(settings)
    job = Job(preset, settings, training, held, start, folder.work, threads or _share_of_cores())

    from crosshead.training.stages import carry_out

    return carry_out(job, folder, {**(earlier or {}), **recipe}, began)


def _resumed_settings(
    earlier: dict[str, Any],
    recipe: dict[str, Any],
    asked: Settings,
    changes: Mapping[str, Any],
    output: Path,
) -> Settings:
    """The run's own settings, which need not be typed again but must not be contradicted."""
    remedy = "repeat its command with --resume, or name a new folder"
    for name, value in recipe.items():
        if earlier.get(name) != value:
            raise InputError(output, f"holds a run whose {name} was different; {remedy}")
    stored: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in earlier["settings"].items()
    }
    for key in (typed.strip().replace("-", "_") for typed in changes):
        if key in _ADJUSTABLE:
            stored[key] = getattr(asked, key)
        elif stored.get(key) != getattr(asked, key):
            was = json.dumps(stored.get(key))
            raise InputError(output, f"holds a run with {key}={was}; {remedy}")
    known = dataclasses.asdict(asked)
    return dataclasses.replace(asked, **{k: v for k, v in stored.items() if k in known})


def _share_of_cores() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)

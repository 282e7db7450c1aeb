"""The output folder: a run's checkpoint while it lasts, and then its model."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from crosshead.errors import InputError
from crosshead.files import write_atomically

CHECKPOINT_VERSION = 1


class Output:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.logs = path / "logs"
        self.checkpoint = path / "checkpoint"
        self.state = self.checkpoint / "state.safetensors"
        self.work = self.checkpoint / "work"
        self._recipe = self.checkpoint / "run.json"
        self._lock = self.checkpoint / "run.lock"

    @property
    def has_model(self) -> bool:
        return (self.path / "config.json").is_file()

    def check(self, resume: bool) -> None:
        """Refuse a folder that holds anything but the run which is to go on."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(self.path, "is a file; name a new folder")
        if self.state.exists() and not resume:
            raise InputError(
                self.path, "holds an unfinished run; add --resume to go on, or name a new folder"
            )
        if resume and (self.has_model or self._recipe.exists()):
            return
        ours = {self.checkpoint, self._lock, *self._half_written()}
        inside = set(self.path.glob("*"))
        if self._recipe.exists():  # a run that was killed before it had anything to keep
            ours.add(self.logs)
        else:
            inside.update(self.checkpoint.glob("*"))
        if others := sorted(inside - ours):
            held = "a model" if self.has_model else others[0].relative_to(self.path)
            raise InputError(self.path, f"is not empty (it holds {held}); name a new folder")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.checkpoint.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self._lock).acquire(timeout=0)
        except Timeout:
            raise InputError(self.path, "is in use by another run; name a new folder") from None
        with held:
            for path in self._half_written():
                path.unlink()
            yield

    def _half_written(self) -> list[Path]:
        files = self._recipe, self.state
        return [path for file in files for path in self.checkpoint.glob(f".{file.name}.*.tmp")]

    def read_recipe(self) -> dict[str, Any] | None:
        """What the run was asked to do, and the number of steps if that has been worked out."""
        if not self._recipe.exists():
            return None
        try:
            recipe = json.loads(self._recipe.read_bytes())
            newer = recipe["format_version"] > CHECKPOINT_VERSION
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(self._recipe, "is damaged; train into a new folder") from error
        if newer:
            raise InputError(
                self._recipe,
                f"has format_version {recipe['format_version']}, and this crosshead reads up to "
                f"{CHECKPOINT_VERSION}; upgrade crosshead",
            )
        return recipe

    def write_recipe(self, recipe: dict[str, Any]) -> None:
        text = json.dumps({**recipe, "format_version": CHECKPOINT_VERSION}, indent=1)
        write_atomically(self._recipe, text.encode())

    def clear_work(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()

    @contextlib.contextmanager
    def publishing(self) -> Iterator[Path]:
        """An empty folder, whose files become the model. config.json arrives last."""
        stage = self.checkpoint / "model"
        shutil.rmtree(stage, ignore_errors=True)
        stage.mkdir()
        yield stage
        for path in sorted(stage.iterdir(), key=lambda path: path.name == "config.json"):
            with path.open("r+b") as file:  # the checkpoint is about to go
                os.fsync(file.fileno())
            path.replace(self.path / path.name)

    def remove_checkpoint(self) -> None:
        if self._recipe.exists():
            self.state.unlink(missing_ok=True)
            shutil.rmtree(self.work, ignore_errors=True)
            shutil.rmtree(self.checkpoint, ignore_errors=True)

"""What a run is asked to do. Imports no torch, so that a wrong call is refused at once."""

import dataclasses
import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from crosshead.errors import CrossheadError

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


class SettingError(CrossheadError):
    """A preset or a setting that does not exist, or a value that does not fit it."""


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
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    checkpoint_seconds: float = 60.0

    def __post_init__(self) -> None:
        self.require_at_least(1, "steps", "batch_size", "validations")
        self.require_at_least(0, "minutes", "seed", "clip_norm", "patience", "checkpoint_seconds")

    def require_at_least(self, least: int, *keys: str) -> None:
        for key in keys:
            if getattr(self, key) < least:
                raise SettingError(f"{key} must be {least} or more, not {getattr(self, key)}")


@dataclass(frozen=True)
class Preset:
    task: str  # "module:Class"
    settings: Settings
    summary: str
    from_bundled: bool = False  # goes on from the bundled model, unless another is named


@dataclass(frozen=True)
class Job:
    preset: str
    settings: Any  # the family's subclass of Settings
    train: tuple[Path, ...]
    valid: tuple[Path, ...]
    start: Path | None  # the model folder to go on from
    work: Path  # for the task's own files; kept until the run has ended
    threads: int


def nearest(name: str, names: Iterable[str]) -> str:
    return difflib.get_close_matches(name.lower(), list(names), n=1, cutoff=0)[0]


def with_overrides(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """A copy with some values changed, which may be given as they are typed after --set."""
    kinds = get_type_hints(type(settings))
    changes = {}
    for typed, value in overrides.items():
        key = typed.strip().replace("-", "_")
        if key not in kinds:
            near = "learning_rate" if key == "lr" else key
            raise SettingError(
                f"there is no setting {typed!r}; did you mean {nearest(near, kinds)!r}?"
            )
        changes[key] = _parse(key, value.strip(), kinds[key]) if isinstance(value, str) else value
    if "steps" in changes:
        if changes.get("minutes"):
            raise SettingError("minutes decide the number of steps; give one or the other")
        changes["minutes"] = 0.0
    return dataclasses.replace(settings, **changes)


def _parse(key: str, text: str, kind: Any) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_parse(key, part, get_args(kind)[0]) for part in text.split(",") if part)
    if get_origin(kind) is Literal:
        if text not in get_args(kind):
            raise SettingError(f"{key} must be one of {', '.join(get_args(kind))}, not {text!r}")
        return text
    if kind is bool:
        if text.lower() not in _TRUTHS:
            raise SettingError(f"{key} must be true or false, not {text!r}")
        return _TRUTHS[text.lower()]
    if kind not in (int, float):
        return text
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or kind(number) != number:
        wanted = "a whole number" if kind is int else "a number"
        raise SettingError(f"{key} must be {wanted}, not {text!r}")
    return kind(number)

"""Every preset by name. Imports no torch."""

import importlib
import importlib.util

from crosshead.training.settings import Preset, SettingError, nearest

PRESETS: dict[str, Preset] = {}
for _family in ("copying", "bert", "abs"):
    if importlib.util.find_spec(f"{__name__}.{_family}"):
        PRESETS |= importlib.import_module(f"{__name__}.{_family}").PRESETS


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise SettingError(f"there is no preset {name!r}; did you mean {nearest(name, PRESETS)!r}?")
    return PRESETS[name]

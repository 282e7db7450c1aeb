"""Every preset by name. Imports no torch."""

from crosshead.training.presets import abs, bert, copying
from crosshead.training.settings import Preset, SettingError, nearest

PRESETS: dict[str, Preset] = copying.PRESETS | bert.PRESETS | abs.PRESETS


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise SettingError(f"there is no preset {name!r}; did you mean {nearest(name, PRESETS)!r}?")
    return PRESETS[name]

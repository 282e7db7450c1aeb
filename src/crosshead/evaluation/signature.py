"""One line that says how a score was made. Two scores compare only if their signatures do."""

import functools
from importlib import metadata


@functools.cache
def _version() -> str:
    return metadata.version("crosshead")


def signature(kind: str, /, **settings: object) -> str:
    stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
    return "|".join([kind, *stated, f"crosshead:{_version()}"])

"""Loading a part of a model when it is first needed."""

import functools
import threading
from collections.abc import Callable
from typing import TypeVar

Part = TypeVar("Part")


def once(load: Callable[[], Part]) -> Callable[[], Part]:
    """Unlike functools.cache alone, this loads one copy when several threads ask together."""
    lock, cached = threading.Lock(), functools.cache(load)

    def get() -> Part:
        with lock:
            return cached()

    return get

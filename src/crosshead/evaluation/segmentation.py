"""Pk, WindowDiff and F1 for one document, given as its sections' lengths in sentences."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np


def _cuts_in_windows(
    true_lengths: Sequence[int], found_lengths: Sequence[int], k: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """How many true and how many found cuts lie between each sentence and the kth after it."""
    size = sum(true_lengths)
    if sum(found_lengths) != size:
        raise ValueError(f"{size} true sentences, but {sum(found_lengths)} found ones")
    if k is None:
        k = max(2, round(size / len(true_lengths) / 2))  # as segeval, which most papers use
    k = min(k, size - 1)

    def count(lengths: Sequence[int]) -> np.ndarray:
        section = np.repeat(np.arange(len(lengths)), lengths)
        return section[k:] - section[: size - k]

    return count(true_lengths), count(found_lengths)


def pk(true_lengths: Sequence[int], found_lengths: Sequence[int], k: int | None = None) -> float:
    """How often two sentences k apart are wrongly together or wrongly apart, from 0 to 1.

    By default k is half the mean true length.
    """
    true, found = _cuts_in_windows(true_lengths, found_lengths, k)
    return float(np.mean((true > 0) != (found > 0)))


def window_diff(
    true_lengths: Sequence[int], found_lengths: Sequence[int], k: int | None = None
) -> float:
    """How often the number of cuts between two sentences k apart is wrong, from 0 to 1."""
    true, found = _cuts_in_windows(true_lengths, found_lengths, k)
    return float(np.mean(true != found))


def boundary_f1(true_lengths: Sequence[int], found_lengths: Sequence[int]) -> float:
    """F1 of cuts at exactly the right sentence; 1 where there is none and none is found."""
    true, found = (set(accumulate(lengths[:-1])) for lengths in (true_lengths, found_lengths))
    return 2 * len(true & found) / (len(true) + len(found)) if true or found else 1.0

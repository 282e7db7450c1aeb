"""Intervals, the paired test and the partial correlation, over one score for each item.

Draws are made over the distinct scores and their counts. That is the same distribution as
drawing items, and a million titles have only some hundreds of distinct ROUGE scores.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crosshead.errors import require_extra

RESAMPLES = 1000
TRIALS = 10_000
SEED = 0
_DRAWS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Difference:
    """One system's mean less another's, its 95% interval, and the two-sided p of no difference."""

    difference: float
    interval: tuple[float, float]
    p: float


@dataclass(frozen=True, slots=True)
class Correlation:
    r: float
    p: float  # two-sided


def _draw(sums: Callable[[np.random.Generator], np.ndarray], count: int) -> np.ndarray:
    generator = np.random.default_rng(SEED)
    return np.concatenate([sums(generator) for _ in range(count // _DRAWS_AT_ONCE)])


def interval(scores: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean."""
    values, counts = np.unique(scores, return_counts=True)
    size = int(counts.sum())
    sums = _draw(lambda g: g.multinomial(size, counts / size, _DRAWS_AT_ONCE) @ values, RESAMPLES)
    low, high = np.percentile(sums / size, [2.5, 97.5]).tolist()
    return low, high


def paired_test(ours: ArrayLike, theirs: ArrayLike) -> Difference:
    """Approximate randomisation: how often swapping outputs by chance gives as wide a gap."""
    gaps = np.subtract(ours, theirs)
    sizes, counts = np.unique(np.abs(gaps), return_counts=True)
    shape = (_DRAWS_AT_ONCE, len(sizes))
    sums = _draw(lambda g: (2 * g.binomial(counts, 0.5, shape) - counts) @ sizes, TRIALS)
    # The same numbers summed in another order must still count as a tie.
    as_wide = np.abs(sums) >= abs(gaps.sum()) - 1e-9 * np.abs(gaps).sum()
    return Difference(float(gaps.mean()), interval(gaps), (int(as_wide.sum()) + 1) / (TRIALS + 1))


def partial_correlation(x: ArrayLike, y: ArrayLike, control: ArrayLike) -> Correlation | None:
    """Pearson's r between what a line through `control` leaves of x and of y, with its t-test.

    None where it is undefined: too few items, or nothing left of x or y.
    """
    require_extra("eval", "scipy")
    from scipy.special import betainc

    both = np.column_stack([x, y]).astype(float)
    design = np.column_stack([np.ones(len(both)), control])
    line, _, rank, _ = np.linalg.lstsq(design, both, rcond=None)
    left = both - design @ line
    freedom = len(both) - int(rank) - 1
    spreads = np.linalg.norm(left, axis=0)
    if freedom < 1 or np.any(spreads <= 1e-9 * np.linalg.norm(both, axis=0)):
        return None
    r = float(np.clip(left[:, 0] @ left[:, 1] / math.prod(spreads), -1, 1))
    return Correlation(r, float(betainc(freedom / 2, 0.5, 1 - r * r)))

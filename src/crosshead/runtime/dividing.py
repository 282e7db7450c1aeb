"""From the scores of a text's gaps to its cuts, the surest first."""

import heapq
from collections.abc import Iterator
from typing import Literal

import numpy as np

Detail = Literal["low", "normal", "high"]

# The least merit of a cut.
THRESHOLDS: dict[str, float] = {"low": 0.5, "normal": -0.8, "high": -1.9}

SHORT = 40  # words; a section under this counts against its cut
_SHORT_COST = 2.0
_LONG = 150  # words; two sections over this count for the cut between them
_LONG_GAIN = 0.2
FEWEST_CHAPTERS, SHORTEST_SECONDS = 3, 10  # YouTube's rules
_TOO_BRIEF = 20.0


def ranked_cuts(
    scores: np.ndarray,
    words_before: np.ndarray,
    words: int,
    short: int = SHORT,
    clock: np.ndarray | None = None,
) -> Iterator[tuple[float, int]]:
    """The merit and index of each gap, as the section with the best one is halved in turn.

    So the cuts for n sections are among those for n + 1. `clock` holds a recording's seconds at
    the start, at each gap and at the end.
    """
    edges = np.concatenate([[0], words_before, [words]])
    waiting: list[tuple[float, int, int, int]] = []

    def shorter_side(measure: np.ndarray, first: int, last: int) -> np.ndarray:
        inner = measure[first + 1 : last]
        return np.minimum(inner - measure[first], measure[last] - inner)

    def consider(first: int, last: int) -> None:
        if last - first < 2:
            return
        shorter = np.maximum(shorter_side(edges, first, last), 0.1)
        merits = scores[first : last - 1] + _SHORT_COST * np.minimum(np.log(shorter / short), 0)
        merits += _LONG_GAIN * np.log(np.maximum(shorter / _LONG, 1))
        if clock is not None:
            fit = shorter_side(clock, first, last) >= SHORTEST_SECONDS
            merits -= _TOO_BRIEF * ~fit
            if last - first == len(edges) - 1 and fit.any():  # leave room for a third chapter
                times = clock[1:-1]
                room = np.maximum(times - times[fit].min(), times[fit].max() - times)
                merits -= _TOO_BRIEF / 2 * (room < SHORTEST_SECONDS)
        best = int(merits.argmax())
        heapq.heappush(waiting, (-float(merits[best]), first + 1 + best, first, last))

    consider(0, len(edges) - 1)
    while waiting:
        demerit, edge, first, last = heapq.heappop(waiting)
        yield -demerit, edge - 1
        consider(first, edge)
        consider(edge, last)

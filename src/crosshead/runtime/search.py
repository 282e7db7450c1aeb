"""The beam search of every model family. A width of 1 is greedy decoding."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

State = dict[str, np.ndarray]  # each [items, beams, ...]

# Given the numbers of the unfinished items [items], their tokens so far [items, beams, length]
# and their state, returns the next token's scores [items, beams, vocabulary] and the new state.
# A score of -inf forbids a token.
Step = Callable[[np.ndarray, np.ndarray, State], tuple[np.ndarray, State]]


@dataclass(frozen=True, slots=True)
class Hypothesis:
    tokens: tuple[int, ...]  # without the end token
    score: float  # the sum of its tokens' scores
    ended: bool  # False if it ran into max_length


def beam_search(
    step: Step,
    state: State,
    items: int,
    *,
    width: int,
    max_length: int,
    end: int,
    length_penalty: float = 0.0,
) -> list[list[Hypothesis]]:
    """Each item's best hypotheses, by score / length ** length_penalty, best first.

    The search starts with one beam and no tokens. No item's result depends on the others.
    """
    found: list[list[Hypothesis]] = [[] for _ in range(items)]
    active = np.arange(items)
    history = np.zeros((items, 1, 0), np.int64)
    totals = np.zeros((items, 1), np.float32)

    def rank(hypothesis: Hypothesis) -> float:
        return -hypothesis.score / (len(hypothesis.tokens) + 1) ** length_penalty

    def collect(item: int, tokens: np.ndarray, score: float, ended: bool) -> None:
        found[item].append(Hypothesis(tuple(tokens.tolist()), float(score), ended))
        found[item] = sorted(found[item], key=rank)[:width]

    for length in range(1, max_length + 1):
        if not len(active):
            break
        scores, state = step(active, history, state)
        scores = scores + totals[:, :, None]
        endings = scores[:, :, end].copy()
        scores[:, :, end] = -np.inf
        totals, best = _largest(scores.reshape(len(active), -1), width)
        # An ending counts only if it would have won a place in the beam.
        for row, beam in np.argwhere((endings >= totals[:, -1:]) & (endings > -np.inf)):
            collect(active[row], history[row, beam], endings[row, beam], True)

        hopes = totals[:, 0] / (length + 1) ** length_penalty
        bars = [-rank(found[i][-1]) if len(found[i]) == width else -np.inf for i in active]
        rows = np.flatnonzero(hopes > bars)
        beams, tokens = np.divmod(best[rows], scores.shape[2])
        history = np.concatenate([history[rows[:, None], beams], tokens[:, :, None]], axis=2)
        state = {name: value[rows[:, None], beams] for name, value in state.items()}
        active, totals = active[rows], totals[rows]

    for row, beam in np.argwhere(totals > -np.inf):
        collect(active[row], history[row, beam], totals[row, beam], False)
    return found


def _largest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's largest values and their places, in order. Overwrites them in `scores`."""
    rows = np.arange(len(scores))
    values = np.empty((len(scores), count), np.float32)
    places = np.empty((len(scores), count), np.int64)
    for rank in range(count):  # for beams this narrow, far quicker than a partition
        places[:, rank] = scores.argmax(axis=1)
        values[:, rank] = scores[rows, places[:, rank]]
        scores[rows, places[:, rank]] = -np.inf
    return values, places

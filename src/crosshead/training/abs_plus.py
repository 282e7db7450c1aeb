"""ABS+: the five weights of the decoder's score, by minimum error rate training (Och, 2003)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crosshead.corpus.examples import Pair
from crosshead.evaluation.rouge import rouge
from crosshead.runtime.abs import PLAIN, Decoder

# The beams of one search differ in a word or two, so far-apart starts fill the pools first.
_STARTS: tuple[tuple[float, ...], ...] = (PLAIN, (1, 2, 1, 1, -1), (1, 4, 3, 1, -1))
_BATCH = 32
_MOVES = np.array([0, *(sign * size for size in (0.1, 0.25, 0.5, 1, 2) for sign in (1, -1))])
_SWEEPS = 3
_LEAST_PROBABILITY_WEIGHT = 0.2

# For one text, each line that any round wrote: its five summed features, then its recall.
Pool = dict[tuple[int, ...], np.ndarray]


def tune_weights(decoder: Decoder, pairs: Sequence[Pair], rounds: int) -> tuple[float, ...]:
    """The weights with the best ROUGE-1 recall under DUC's rules, of all that were decoded with.

    Plain ABS is decoded first, so the result is never worse than it on `pairs`.
    """
    pools: list[Pool] = [{} for _ in pairs]
    recalls = {start: _decode(replace(decoder, weights=start), pairs, pools) for start in _STARTS}
    weights = max(recalls, key=recalls.__getitem__)
    for _ in range(rounds):
        if (weights := _climb(pools, weights)) in recalls:
            break
        recalls[weights] = _decode(replace(decoder, weights=weights), pairs, pools)
    return max(recalls, key=recalls.__getitem__)


def _decode(decoder: Decoder, pairs: Sequence[Pair], pools: list[Pool]) -> float:
    """Add the beams to the pools, and return the mean recall of the best ones."""
    total = 0.0
    for start in range(0, len(pairs), _BATCH):
        batch = pairs[start : start + _BATCH]
        source = decoder.encode([pair.text for pair in batch])
        for row, found in enumerate(decoder.search(source, duc=True)):
            pool = pools[start + row]
            for hypothesis in found:
                recall = rouge(decoder.line(hypothesis, duc=True), batch[row].titles, "duc").rouge1
                features = decoder.features(source[row], hypothesis)
                pool[hypothesis.tokens] = np.append(features, recall)
            total += pool[found[0].tokens][-1]
    return total / len(pairs)


def _climb(pools: list[Pool], start: tuple[float, ...]) -> tuple[float, ...]:
    """Move one weight at a time, to where the pools' top lines have the best recall."""
    depth = max(map(len, pools))
    table = np.array([np.resize(list(pool.values()), (depth, 6)) for pool in pools])
    features, recalls = table[:, :, :5], table[:, :, 5]
    weights = np.array(start)
    for axis in list(range(5)) * _SWEEPS:
        tried = weights + _MOVES[:, None] * np.eye(5)[axis]
        tried = tried[tried[:, 0] >= _LEAST_PROBABILITY_WEIGHT]
        chosen = (features @ tried.T).argmax(1)  # [texts, tried]
        weights = tried[np.take_along_axis(recalls, chosen, 1).mean(0).argmax()]
    return tuple(weights.round(3).tolist())

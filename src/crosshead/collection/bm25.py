"""Okapi BM25 over hashed word counts, which are small enough to cache and quick to scan."""

import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crosshead.evaluation.rouge import words

K1 = 1.2
B = 0.75


def count_terms(text: str) -> np.ndarray:
    """A row (hash, count) for each stemmed word."""
    counts = Counter(words(text))
    rows = [(zlib.crc32(word.encode()), count) for word, count in counts.items()]
    return np.array(rows, "<u4").reshape(-1, 2)


class Bm25:
    """Scores queries against texts, each given as `count_terms` gives it."""

    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        self._size = len(texts)
        self._terms, self._counts = np.concatenate(texts).T.copy()
        self._owners = np.repeat(np.arange(self._size), [len(text) for text in texts])
        lengths = np.bincount(self._owners, self._counts, self._size)
        self._saturation = K1 * (1 - B + B * lengths / max(lengths.mean(), 1e-9))

    def scores(self, query: str) -> np.ndarray:
        """From 0 to 1: each text's score as a share of the most that this query could score."""
        scores, most = np.zeros(self._size), 0.0
        for term, _ in count_terms(query):
            places = np.flatnonzero(self._terms == term)
            owners, counts = self._owners[places], self._counts[places]
            rarity = np.log1p((self._size - len(places) + 0.5) / (len(places) + 0.5))
            scores[owners] += rarity * counts / (counts + self._saturation[owners])
            most += rarity
        return scores / (most or 1)

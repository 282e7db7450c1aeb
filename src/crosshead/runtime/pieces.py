"""The encoder's word pieces and their embeddings, which every head reads."""

import functools

import numpy as np

from crosshead.runtime.folder import ModelFolder

_LONGEST_WORD = 100  # characters; WordPiece reads anything longer as unknown


class Pieces:
    def __init__(self, folder: ModelFolder) -> None:
        self._tokenizer = folder.tokenizer()
        self._table = folder.array("embeddings.npy")  # int8 [pieces, width]
        self._scales = folder.array("embedding_scales.npy")  # [pieces, 1]
        self.count, self.width = self._table.shape
        self.opening, self.closing = self._tokenizer.encode("").ids
        # From 0 to 1. BERT numbers its pieces by frequency, after the marks and letters.
        ranks = np.maximum(np.arange(self.count) - min(2000, self.count // 15), 0)
        self.rarities = np.log1p(ranks / 50) / np.log1p(self.count / 50)
        # Words recur, and a look-up is several times quicker than the tokenizer.
        self.of_word = functools.lru_cache(maxsize=1 << 16)(self._split)

    def _split(self, word: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(word[:_LONGEST_WORD], add_special_tokens=False).ids)

    def of_text(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def embed(self, ids: np.ndarray | list[int]) -> np.ndarray:
        return self._table[ids] * self._scales[ids]

    def rarity(self, word: str) -> float:
        pieces = self.of_word(word)
        return float(self.rarities[pieces[0]]) if len(pieces) == 1 else 1.0

"""The frozen encoder under the title head and the topic vector.

Each text runs alone, since int8 layers take one scale from all that they are given.
"""

import numpy as np

from crosshead.runtime.folder import ModelFolder
from crosshead.runtime.lazy import once
from crosshead.runtime.passage import Passage
from crosshead.runtime.pieces import Pieces

_WINDOW = 254  # pieces; the length that the sentence encoder is meant for
_BLOCK = 100_000  # characters given to the tokenizer at once


class Encoder:
    def __init__(self, folder: ModelFolder) -> None:
        self.pieces = Pieces(folder)
        self._trunk = folder.graph("trunk")
        self._topic = once(lambda: folder.graph("topic"))

    def read(self, passage: Passage) -> dict[str, np.ndarray]:
        """The reader's inputs: for each word, the mean of its pieces' states and embeddings."""
        embeddings = self.pieces.embed(passage.pieces)
        states = self._trunk(embeddings=embeddings[None])["states"][0]
        first, last = np.array(passage.spans).T
        sizes = last - first

        def by_word(rows: np.ndarray) -> np.ndarray:
            total = rows[first]
            for offset in range(1, sizes.max()):
                longer = sizes > offset
                total[longer] += rows[first[longer] + offset]
            return total / sizes[:, None].astype(np.float32)

        return {
            "states": by_word(states),
            "embeddings": by_word(embeddings),
            "features": passage.features,
        }

    def topic(self, text: str) -> np.ndarray:
        """The mean over equal windows of the whole text."""
        total = np.zeros(self.pieces.width, np.float32)
        for start in range(0, len(text) or 1, _BLOCK):
            ids = np.array(self.pieces.of_text(text[start : start + _BLOCK]), np.int64)
            for window in np.array_split(ids, -(-len(ids) // _WINDOW) or 1):
                framed = [self.pieces.opening, *window, self.pieces.closing]
                states = self._trunk(embeddings=self.pieces.embed(framed)[None])["states"]
                total += len(framed) * self._topic()(states=states)["vector"][0]
        return total

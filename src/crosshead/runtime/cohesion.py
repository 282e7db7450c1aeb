"""What the boundary head is told about each sentence and the gap before it.

These measures hold for any subject, so they carry over to texts unlike the training data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from crosshead.runtime.pieces import Pieces

PIECES_READ = 32  # of a sentence, by the head's own embeddings
FEATURES = 41

_WINDOWS = ((1, 1), (2, 2), (4, 4), (8, 8), (16, 16), (4, 1), (1, 4))  # sentences before and after
_REACHES = (1, 3, 8, 24)  # sentences to a word's last or next use
_FAR = 10**6


@dataclass(frozen=True, slots=True)
class Sentences:
    ids: np.ndarray  # [sentences, PIECES_READ], 0 for padding
    features: np.ndarray  # [sentences, FEATURES]


def describe(texts: Sequence[str], opens_paragraph: Sequence[bool], pieces: Pieces) -> Sentences:
    split = [
        list(chain.from_iterable(map(pieces.of_word, text.lower().split()))) or [pieces.closing]
        for text in texts
    ]
    ids = np.zeros((len(texts), PIECES_READ), np.int64)
    for row, own in enumerate(split):
        ids[row, : len(own)] = own[:PIECES_READ]
    sizes = np.array([len(own) for own in split])
    flat = np.fromiter(chain.from_iterable(split), np.int64)
    owners = np.repeat(np.arange(len(texts)), sizes)
    _, kinds, counts = np.unique(flat, return_inverse=True, return_counts=True)
    # Rare in English, and not all over this text.
    weights = pieces.rarities[flat] / (1 + 60 * counts[kinds] / (len(flat) + 300))

    flags = np.array(opens_paragraph, np.float32)
    places = np.arange(len(texts))
    columns = [
        *_likenesses(flat, weights, sizes, pieces),
        *_recurrences(flat, weights, owners, len(texts)),
        np.log(sizes) - 3,
        flags,
        np.full(len(texts), flags[1:].any()),
        places == 0,
        1 / (1 + places / 3),
        1 / (1 + places[::-1] / 3),
        np.array([not text.rstrip()[-1:].isalnum() for text in texts]),
        np.array([text.rstrip().endswith(":") for text in texts]),
    ]
    return Sentences(ids, np.stack(columns, axis=1).astype(np.float32))


def _likenesses(
    flat: np.ndarray, weights: np.ndarray, sizes: np.ndarray, pieces: Pieces
) -> list[np.ndarray]:
    """Cosines of the embeddings on the two sides of each gap, plain and less the text's mean."""
    vectors = pieces.embed(flat) * weights[:, None].astype(np.float32)
    bags = np.stack([part.sum(0) for part in np.split(vectors, np.cumsum(sizes)[:-1])])
    bags /= np.linalg.norm(bags, axis=1, keepdims=True) ** 0.5 + 1e-6
    places = np.arange(len(bags))
    columns = []
    for rows in (bags, bags - bags.sum(0) / (len(bags) + 8)):
        sums = np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(0)])
        for before, after in _WINDOWS:
            left = sums[:-1] - sums[np.maximum(places - before, 0)]
            right = sums[np.minimum(places + after, len(rows))] - sums[:-1]
            lengths = np.einsum("ij,ij->i", left, left) * np.einsum("ij,ij->i", right, right)
            columns.append(3 * np.einsum("ij,ij->i", left, right) / np.sqrt(lengths + 1e-9))
    return columns


def _recurrences(
    flat: np.ndarray, weights: np.ndarray, owners: np.ndarray, count: int
) -> list[np.ndarray]:
    """How near each sentence's words come again, and how many such ties cross each gap."""
    _, first = np.unique(flat * count + owners, return_index=True)  # by piece, then by sentence
    flat, weights, owners = flat[first], weights[first], owners[first]
    gaps = np.where(flat[1:] == flat[:-1], np.diff(owners), _FAR)
    back, ahead = np.append(_FAR, gaps), np.append(gaps, _FAR)
    totals = np.bincount(owners, weights, count) + 0.3

    def share(chosen: np.ndarray) -> np.ndarray:
        return 3 * np.bincount(owners, weights * chosen, count) / totals

    columns = [share(distances <= reach) for distances in (back, ahead) for reach in _REACHES]
    columns += [share(back == _FAR), share(ahead == _FAR)]
    for reach in _REACHES[1:]:
        # Words that a sentence brings in for those after it, and words that it is the last to use.
        columns += [share((back > 24) & (ahead <= reach)), share((ahead > 24) & (back <= reach))]
        tied = ahead <= reach
        changes = np.bincount(owners[tied] + 1, weights[tied], count + 1)
        changes = changes - np.bincount(owners[tied] + ahead[tied] + 1, weights[tied], count + 1)
        columns.append(np.log1p(np.maximum(changes.cumsum()[:count], 0)))
    return columns

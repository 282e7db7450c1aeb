"""Sorting unit vectors into groups, and finding how many groups there are.

Ward's tree is cut where the silhouette is best, and a few rounds of k-means tidy the edges.
Only distinct vectors count, in sorted order, so neither copies nor input order change the result.
"""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

TREE_SIZE = 5000  # the tree is quadratic, so it is grown on a sample of a larger collection
MAX_GROUPS = 1000

_NEIGHBOURS = 4
_TOO_FEW_FOR_SILHOUETTE = 5
_RELATED = 0.3  # the mean cosine at which so few texts still share a group
_ALIKE = 0.92  # if every text has this cosine with the centre, there is one group
_LARGE = 500
_TRIED_CUTS = 60
_ROUNDS = 10
_SLICE = 4096


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def group_vectors(vectors: np.ndarray, count: int | None = None) -> np.ndarray:
    """A label from 0 for each row: `count` labels, unless there are fewer distinct rows."""
    distinct, copies = np.unique(vectors, axis=0, return_inverse=True)
    return _group_distinct(distinct, count)[copies.reshape(-1)]


def _group_distinct(points: np.ndarray, count: int | None) -> np.ndarray:
    size = len(points)
    if count is not None and count >= size:
        return np.arange(size)
    if count == 1 or (count is None and (points @ unit(points.sum(0))).min() > _ALIKE):
        return np.zeros(size, int)
    if count is None and size <= _TOO_FEW_FOR_SILHOUETTE:
        tree = linkage(_distances(points), "average")
        return fcluster(tree, 1 - _RELATED, "distance") - 1

    chosen = np.sort(np.random.default_rng(0).permutation(size)[:TREE_SIZE])
    sample = points[chosen]
    smooth = _toward_neighbours(sample)
    tree = linkage(np.sqrt(_distances(smooth)), "ward")
    if count is None:
        # In a large collection the plain silhouette prefers two or three groups, too broad to name.
        judged = smooth if size >= _LARGE else sample
        most = min(len(sample) // 2, 2.5 * len(sample) ** 0.5)
        tried = np.unique(np.geomspace(2, most, _TRIED_CUTS).round().astype(int))
        count = max(tried, key=lambda k: _silhouette(judged, _cut(tree, k)))
    return _tidy(points, chosen, _cut(tree, count))


def _distances(points: np.ndarray) -> np.ndarray:
    return np.maximum(1 - squareform(points @ points.T, checks=False), 0)


def _toward_neighbours(points: np.ndarray) -> np.ndarray:
    """Each point averaged with its nearest, which widens the gaps between groups."""
    reach = min(_NEIGHBOURS, len(points) // 10) + 1
    nearest = [np.argpartition(-row, reach - 1)[:reach].copy() for row in points @ points.T]
    return unit(points[np.array(nearest)].sum(1))


def _cut(tree: np.ndarray, count: int) -> np.ndarray:
    """Exactly `count` labels: by the order of the merges, since their heights can tie."""
    ranked = tree.copy()
    ranked[:, 2] = np.arange(len(tree))
    return fcluster(ranked, count, "maxclust") - 1


def _sums(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    ones = np.ones(len(labels), points.dtype)
    return sparse.csr_array((ones, (labels, np.arange(len(labels))))) @ points


def _silhouette(points: np.ndarray, labels: np.ndarray) -> float:
    """The cosine silhouette in linear time: the distances to a group follow from its sum."""
    sizes, rows = np.bincount(labels), np.arange(len(points))
    totals = sizes - points @ _sums(points, labels).T
    own = totals[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    totals[rows, labels] = np.inf
    other = (totals / sizes).min(1)
    widths = (other - own) / np.maximum(np.maximum(own, other), 1e-9)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def _tidy(points: np.ndarray, chosen: np.ndarray, first_labels: np.ndarray) -> np.ndarray:
    """Spherical k-means over all points, from the labels of the `chosen`. No group is lost."""
    centres = unit(_sums(points[chosen], first_labels))
    labels = _nearest(points, centres)
    labels[chosen] = first_labels
    for _ in range(_ROUNDS):
        moved = _nearest(points, unit(_sums(points, labels)))
        if np.array_equal(moved, labels) or len(np.unique(moved)) < len(centres):
            break
        labels = moved
    return labels


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    starts = range(0, len(points), _SLICE)
    return np.concatenate([(points[i : i + _SLICE] @ centres.T).argmax(1) for i in starts])

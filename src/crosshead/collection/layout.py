"""A map of groups: a bubble for each, near those that it resembles, with its members inside."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE

from crosshead.collection.grouping import unit

SIDE = 1000  # roughly, of the whole map

_FILLED = 0.5  # the share of the map that bubbles cover
_GAP = 5
_FEW_GROUPS = 12


class Bubble(NamedTuple):
    centre: np.ndarray
    radius: float
    points: np.ndarray


def lay_out(groups: Sequence[np.ndarray], sizes: Sequence[int]) -> list[Bubble]:
    """`groups` holds the vectors of the members to draw; areas follow `sizes`."""
    if not groups:
        return []
    # A floor, so that the smallest group can still be read and clicked.
    areas = np.asarray(sizes) + 0.2 * np.mean(sizes)
    radii = SIDE * np.sqrt(_FILLED * areas / areas.sum() / np.pi)
    centres = _pack(_flatten(unit(np.array([group.mean(0) for group in groups]))), radii)
    return [
        Bubble(centre, float(radius), centre + 0.88 * radius * _fill_disc(_main_axes(group)))
        for centre, radius, group in zip(centres, radii, groups, strict=True)
    ]


def _main_axes(vectors: np.ndarray) -> np.ndarray:
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    return np.pad(left * spread, ((0, 0), (0, 1)))[:, :2].astype(float)


def _flatten(centres: np.ndarray) -> np.ndarray:
    """Points in the plane, with a spread of about 1."""
    if len(centres) > _FEW_GROUPS:
        centres = TSNE(perplexity=min(15, len(centres) / 4), random_state=0).fit_transform(centres)
    places = _main_axes(centres)
    return places / max(places.std(), 1e-9)


def _fill_disc(places: np.ndarray) -> np.ndarray:
    """Keep each point's direction and its rank from the centre, and even out the density."""
    ranks = np.linalg.norm(places, axis=1).argsort(kind="stable").argsort()
    # Copies of one text have no direction of their own, so they go on a sunflower's spiral.
    spiral = 1e-4 * np.exp(2.39996j * ranks)
    angles = np.angle(places[:, 0] + 1j * places[:, 1] + spiral)
    reach = np.sqrt((ranks + 1) / (len(places) + 1))
    return reach[:, None] * np.stack([np.cos(angles), np.sin(angles)], 1)


def _pack(places: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Draw the bubbles together, pushing apart any that overlap."""
    centres = places * SIDE / 4 + np.random.default_rng(0).normal(size=places.shape)
    wanted = radii[:, None] + radii + _GAP
    np.fill_diagonal(wanted, 0)
    for shrinking in [0.99] * 100 + [1.0] * 150:
        centres *= shrinking
        apart = np.maximum(cdist(centres, centres), 1e-9)
        push = np.maximum(wanted - apart, 0) / apart / 2
        centres += centres * push.sum(1, keepdims=True) - push @ centres
    return centres

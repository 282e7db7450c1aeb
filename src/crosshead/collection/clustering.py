"""Texts in named groups."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from crosshead.collection.grouping import MAX_GROUPS, group_vectors, unit
from crosshead.collection.naming import name_groups
from crosshead.collection.passages import Input, Passage, passages_of
from crosshead.collection.vectors import embed_all
from crosshead.errors import CrossheadError
from crosshead.progress import Progress
from crosshead.runtime.writer import Space

if TYPE_CHECKING:
    from crosshead.model import Model

MAX_TEXTS = 500_000
TYPICAL = 3

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Cluster:
    name: str
    ranked: tuple[int, ...]  # row numbers from 0: the most typical first, copies and blanks last

    @property
    def size(self) -> int:
        return len(self.ranked)

    @property
    def typical(self) -> tuple[int, ...]:
        return self.ranked[:TYPICAL]

    def to_dict(self) -> dict[str, object]:
        members, typical = sorted(self.ranked), list(self.typical)
        return {"name": self.name, "members": members, "size": self.size, "typical": typical}


@dataclass(frozen=True, slots=True)
class Clustering:
    clusters: tuple[Cluster, ...]  # the largest first; every row is in exactly one
    vectors: np.ndarray


def gather(model: "Model", inputs: Iterable[Input]) -> list[Passage]:
    """The rows to group. Reading stops as soon as they are too many."""
    passages = (passage for item in inputs for passage in passages_of(model, item))
    return list(islice(passages, MAX_TEXTS + 1))


def cluster(
    model: "Model",
    texts: Sequence[str],
    count: int | None = None,
    *,
    space: Space = "topic",
    progress: Progress | None = None,
) -> Clustering:
    """Sort `texts` into `count` named groups, or into as many as they seem to form."""
    if len(texts) > MAX_TEXTS:
        raise CrossheadError(f"more than {MAX_TEXTS:,} texts are too many to group; take a sample")
    if count is not None and not 1 <= count <= MAX_GROUPS:
        raise CrossheadError(f"the number of groups must be from 1 to {MAX_GROUPS:,}")
    vectors = embed_all(model, texts, space, progress)
    with threadpool_limits(1):  # the order of a sum, and so a close call, can depend on threads
        groups = [_rank(rows, texts, vectors) for rows in _divide(texts, vectors, count)]
    groups.sort(key=lambda rows: (-len(rows), min(rows)))
    if count is not None and len(groups) < count:
        log.warning(f"too few different texts for {count} groups; made {len(groups)}")
    names = name_groups(model, texts, groups, vectors if space == "topic" else None)
    return Clustering(tuple(map(Cluster, names, groups)), vectors)


def _divide(texts: Sequence[str], vectors: np.ndarray, count: int | None) -> list[np.ndarray]:
    """Blank texts are a group, unless that would spend one of `count` groups on very few."""
    is_blank = np.array([not text.strip() for text in texts], bool)
    blank, filled = np.flatnonzero(is_blank), np.flatnonzero(~is_blank)
    if not len(filled):
        return [blank] if len(blank) else []
    if count is not None and count > 1 and len(blank) >= len(texts) / count / 2:
        labels = group_vectors(vectors[filled], count - 1)
    else:
        labels = group_vectors(vectors[filled], count)
    groups = sorted((filled[labels == label] for label in np.unique(labels)), key=len)
    if len(groups) == count:
        return [np.concatenate([groups[0], blank]), *groups[1:]]
    return [*groups, blank] if len(blank) else groups


def _rank(rows: np.ndarray, texts: Sequence[str], vectors: np.ndarray) -> tuple[int, ...]:
    closeness = vectors[rows] @ unit(vectors[rows].sum(0))
    by_closeness = rows[np.argsort(-closeness.round(5), kind="stable")].tolist()
    first = {texts[row]: row for row in reversed(by_closeness)}
    return tuple(
        sorted(by_closeness, key=lambda row: (not texts[row].strip(), first[texts[row]] != row))
    )

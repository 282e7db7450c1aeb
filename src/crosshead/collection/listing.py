"""Groups and search results as text for a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from crosshead.collection.passages import Passage, shorten

if TYPE_CHECKING:
    from crosshead.collection.clustering import Cluster
    from crosshead.collection.search import Hit

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a text must not command the terminal


def list_clusters(clusters: Iterable["Cluster"], passages: Sequence[Passage]) -> bytes:
    return _paragraphs(
        [
            f"{cluster.name} ({cluster.size:,})",
            *(f"  {row:>5}  {shorten(passages[row].reading, 88)}" for row in cluster.typical),
        ]
        for cluster in clusters
    )


def list_hits(hits: Iterable["Hit"]) -> bytes:
    return _paragraphs(
        [
            f"{hit.passage.place}: {hit.passage.heading or '(no heading)'} [{hit.score:.2f}]",
            f"    {hit.excerpt}",
        ]
        for hit in hits
    )


def _paragraphs(paragraphs: Iterable[list[str]]) -> bytes:
    text = "\n".join(
        "".join(_CONTROL.sub(" ", line).rstrip() + "\n" for line in lines) for lines in paragraphs
    )
    return text.encode(errors="surrogateescape")

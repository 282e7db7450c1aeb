"""Everything that one run measured, and its form as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from crosshead.evaluation.boundaries import BoundaryScores
from crosshead.evaluation.clustering import ClusterScores
from crosshead.evaluation.titles import System, TitleScores


@dataclass(frozen=True)
class Clustering:
    texts: int
    clusters: int
    scores: dict[str, ClusterScores]  # by model or baseline; the model under test is first
    signature: str


@dataclass(frozen=True)
class Boundaries:
    documents: int
    scores: dict[str, BoundaryScores]  # by model or baseline; the model under test is first
    intervals: dict[str, dict[str, tuple[float, float]]]
    signature: str


@dataclass(frozen=True)
class Results:
    data: str  # its name
    titles: TitleScores | None = None
    by_file: dict[str, slice] = field(default_factory=dict)  # the items of each, if several
    clustering: Clustering | None = None
    boundaries: Boundaries | None = None

    def to_dict(self) -> dict[str, Any]:
        found = _titles(self.titles, self.by_file) if self.titles else {}
        if self.clustering:
            found["clustering"] = _with_named_scores(self.clustering)
        if self.boundaries:
            found["boundaries"] = _with_named_scores(self.boundaries)
        return found | {"data": self.data}


def _with_named_scores(test: Clustering | Boundaries) -> dict[str, Any]:
    """The first row again at the top, so that a program need not know the model's name."""
    scores = {name: row._asdict() for name, row in test.scores.items()}
    return next(iter(scores.values())) | asdict(test) | {"scores": scores}


def _system(system: System, by_file: dict[str, slice]) -> dict[str, Any]:
    found: dict[str, Any] = {
        **system.means,
        "system": system.name,
        "empty": system.empty,
        "intervals": system.intervals,
    }
    if system.meaning_parts:
        found["meaning_parts"] = system.meaning_parts
    if by_file:
        found["by_file"] = {name: system.means_of(part) for name, part in by_file.items()}
    if system.analysis:
        found["analysis"] = asdict(system.analysis)
    return found


def _titles(titles: TitleScores, by_file: dict[str, slice]) -> dict[str, Any]:
    first, *others = titles.systems
    found = _system(first, by_file) | {"count": len(titles.pairs), "signature": titles.signature}
    if titles.meaning_signature:
        found["meaning_signature"] = titles.meaning_signature
    if others:
        found["against"] = [
            _system(other, by_file)
            | {"paired_test": {key: asdict(gap) for key, gap in titles.leads[other.name].items()}}
            for other in others
        ]
    return found

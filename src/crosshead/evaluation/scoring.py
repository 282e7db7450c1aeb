"""What `crosshead score` does: files of outputs in, results out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from crosshead.errors import require_extra
from crosshead.evaluation.analysis import measure_targets
from crosshead.evaluation.inputs import check_sources, name_of, read_outputs, read_references
from crosshead.evaluation.meaning import MeaningScorer
from crosshead.evaluation.results import Results
from crosshead.evaluation.titles import score_titles
from crosshead.runtime.folder import BUNDLED, ModelFolder


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How titles are scored, whoever wrote them."""

    protocol: str = "default"
    meaning: bool = False
    meaning_model: str | None = None
    fluency_model: str | None = None
    threads: int | None = None

    @property
    def wants_meaning(self) -> bool:
        return bool(self.meaning or self.meaning_model or self.fluency_model)

    def meaning_scorer(self) -> MeaningScorer | None:
        if not self.wants_meaning:
            return None
        return MeaningScorer(self.meaning_model, self.fluency_model, self.threads)


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """So that a system can be set against itself, or be called what a baseline is."""
    used = set(taken)
    result = []
    for name in names:
        while name in used:
            name += " (again)"
        used.add(name)
        result.append(name)
    return result


def score_files(
    outputs: Sequence[Path],
    references: Sequence[Path],
    scoring: Scoring,
    *,
    sources: Path | None = None,
    analysis: bool | None = False,
) -> Results:
    """The first of `outputs` is tested against the others.

    An `analysis` of None means that it is made if the source texts are known.
    """
    pairs = read_references(references, sources)
    systems = {
        name: read_outputs(path, pairs, references[0])
        for name, path in zip(distinct_names(map(name_of, outputs)), outputs, strict=True)
    }
    if scoring.wants_meaning:
        check_sources(pairs, references[0], "--meaning")
    targets = None
    if analysis or (analysis is None and any(pair.text for pair in pairs)):
        require_extra("eval", "scipy")
        check_sources(pairs, references[0], "--analysis")
        targets = measure_targets(pairs, ModelFolder(BUNDLED).tokenizer())
    titles = score_titles(systems, pairs, scoring.protocol, scoring.meaning_scorer(), targets)
    return Results(", ".join(map(str, references)), titles)

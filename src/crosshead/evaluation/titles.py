"""Scores for one or more systems' titles of the same texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crosshead.corpus.examples import Pair
from crosshead.evaluation.analysis import Analysis, Targets, analyse
from crosshead.evaluation.meaning import Meaning, MeaningScorer
from crosshead.evaluation.rouge import PROTOCOLS, Scores, rouge
from crosshead.evaluation.signature import signature
from crosshead.evaluation.statistics import (
    RESAMPLES,
    SEED,
    TRIALS,
    Difference,
    interval,
    paired_test,
)
from crosshead.progress import progress_bar


@dataclass(frozen=True)
class System:
    name: str
    outputs: Sequence[str]
    items: dict[str, np.ndarray]  # each measure's score for each item, from 0 to 100
    meaning_parts: dict[str, float] | None
    analysis: Analysis | None

    @property
    def empty(self) -> int:
        return sum(not output.strip() for output in self.outputs)

    @property
    def means(self) -> dict[str, float]:
        return self.means_of(slice(None))

    def means_of(self, part: slice) -> dict[str, float]:
        return {key: float(scores[part].mean()) for key, scores in self.items.items()}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {key: interval(scores) for key, scores in self.items.items()}


@dataclass(frozen=True)
class TitleScores:
    pairs: Sequence[Pair]
    systems: list[System]  # the first is the one under test
    signature: str
    meaning_signature: str | None

    @cached_property
    def leads(self) -> dict[str, dict[str, Difference]]:
        """How far the first system is ahead of each other one, in each measure."""
        first, *others = self.systems
        return {
            other.name: {
                key: paired_test(first.items[key], other.items[key]) for key in first.items
            }
            for other in others
        }


def _rouge_signature(protocol: str, pairs: Sequence[Pair]) -> str:
    rules = PROTOCOLS[protocol]
    counts = {len(pair.titles) for pair in pairs}
    return signature(
        "rouge",
        protocol=protocol,
        measure=rules.measure,
        words="1.5.5" if rules.classic else "unicode",
        stem="porter",
        bytes=rules.byte_limit,
        refs=min(counts) if len(counts) == 1 else f"{min(counts)}-{max(counts)}",
        combine="pooled" if rules.classic else "best",
        resamples=RESAMPLES,
        trials=TRIALS,
        seed=SEED,
    )


def rouge_items(
    outputs: Sequence[str], pairs: Sequence[Pair], protocol: str
) -> dict[str, np.ndarray]:
    rows = [rouge(out, pair.titles, protocol) for out, pair in zip(outputs, pairs, strict=True)]
    return dict(zip(Scores._fields, 100 * np.array(list(zip(*rows, strict=True))), strict=True))


def score_titles(
    outputs: Mapping[str, Sequence[str]],
    pairs: Sequence[Pair],
    protocol: str = "default",
    meaning: MeaningScorer | None = None,
    targets: Targets | None = None,
) -> TitleScores:
    """`outputs` holds each system's titles under its name. With `targets`, they are analysed."""
    systems = []
    for name, titles in outputs.items():
        items, parts = rouge_items(titles, pairs, protocol), None
        if meaning is not None:
            with progress_bar("Judging meaning") as progress:
                judged = meaning.judge(titles, pairs, progress)
            items["meaning"] = 100 * np.array([item.score for item in judged])
            parts = dict(zip(Meaning._fields, (100 * np.mean(judged, 0)).tolist(), strict=True))
        analysis = analyse(items, targets) if targets else None
        systems.append(System(name, titles, items, parts, analysis))
    stamp = meaning.signature if meaning else None
    return TitleScores(pairs, systems, _rouge_signature(protocol, pairs), stamp)

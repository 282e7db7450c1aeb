"""The section-titles paper's analysis: scores by the reference's length and extractiveness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from crosshead.corpus.examples import Pair
from crosshead.evaluation.signature import signature
from crosshead.evaluation.statistics import Correlation, partial_correlation

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LENGTH_BANDS = ("1-5", "5-10", "10-15", "15+")  # word pieces; a shared end goes to the later band
PLOTTED_LENGTH = "5-10"
EXTRACTIVE_BANDS = tuple(f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}" for tenth in range(10))

_TEXTS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Targets:
    """Of each item's first reference."""

    lengths: np.ndarray  # in word pieces
    extractive: np.ndarray  # the share of those that its source has too
    signature: str


@dataclass(frozen=True, slots=True)
class Band:
    band: str
    count: int
    scores: dict[str, float]  # empty where the band is


@dataclass(frozen=True, slots=True)
class Analysis:
    by_length: list[Band]
    by_extractive_score: list[Band]  # of references of PLOTTED_LENGTH
    extractive_score: float  # the references' mean
    partial_correlation: Correlation | None  # of ROUGE-L and the extractive score, given length
    signature: str


def measure_targets(pairs: Sequence[Pair], tokenizer: "Tokenizer") -> Targets:
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def pieces(texts: list[str]) -> list[list[int]]:
        return [row.ids for row in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    lengths, extractive = [], []
    for start in range(0, len(pairs), _TEXTS_AT_ONCE):
        batch = pairs[start : start + _TEXTS_AT_ONCE]
        sources = map(set, pieces([pair.text for pair in batch]))
        for title, source in zip(pieces([p.titles[0] for p in batch]), sources, strict=True):
            lengths.append(len(title))
            extractive.append(sum(piece in source for piece in title) / max(len(title), 1))
    stamp = signature("analysis", pieces=tokenizer.get_vocab_size(), source="whole", ref="first")
    return Targets(np.array(lengths), np.array(extractive), stamp)


def _bands(names: Sequence[str], places: np.ndarray, items: Mapping[str, np.ndarray]) -> list[Band]:
    bands = []
    for place, name in enumerate(names):
        inside = places == place
        count = int(inside.sum())
        means = {key: float(scores[inside].mean()) for key, scores in items.items() if count}
        bands.append(Band(name, count, means))
    return bands


def analyse(items: Mapping[str, np.ndarray], targets: Targets) -> Analysis:
    """`items` holds each measure's score for each item."""
    by_length = np.minimum(targets.lengths // 5, len(LENGTH_BANDS) - 1)
    by_tenth = np.minimum((10 * targets.extractive + 1e-9).astype(int), 9)
    plotted = by_length == LENGTH_BANDS.index(PLOTTED_LENGTH)
    return Analysis(
        _bands(LENGTH_BANDS, by_length, items),
        _bands(EXTRACTIVE_BANDS, np.where(plotted, by_tenth, -1), items),
        float(targets.extractive.mean()),
        partial_correlation(items["rougeL"], targets.extractive, targets.lengths),
        targets.signature,
    )

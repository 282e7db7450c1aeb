"""Segmenters that need no training, for a model to be set against."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from crosshead.evaluation.boundaries import nearest
from crosshead.evaluation.stemming import stem
from crosshead.runtime.english import FUNCTION_WORDS

# Hearst's (1997) settings.
_SEQUENCE_WORDS = 20
_BLOCK_SEQUENCES = 10
_LEAST_SEQUENCES_APART = 3

_VECTOR_SEQUENCES = 5

_WORD = re.compile(r"\w+")


def _between_paragraphs(text: str, cuts: Iterable[int]) -> list[int]:
    starts = [match.end() for match in re.finditer("\n\n", text)]
    return sorted({starts[nearest(starts, cut)] for cut in cuts} if starts else cuts)


def even_cuts(text: str, section_size: float) -> list[int]:
    """Equal sections of about `section_size` characters."""
    count = max(1, round(len(text) / section_size))
    return _between_paragraphs(text, (len(text) * i // count for i in range(1, count)))


def text_tiling(text: str) -> list[int]:
    """TextTiling: cuts in the deeper valleys of word overlap between neighbouring blocks."""
    words = list(_WORD.finditer(text))
    starts = range(0, len(words), _SEQUENCE_WORDS)
    sequences = [_content(words[start : start + _SEQUENCE_WORDS]) for start in starts]
    if len(sequences) < 2 * _LEAST_SEQUENCES_APART:
        return []
    overlap = [
        _cosine(
            sequences[max(0, gap - _BLOCK_SEQUENCES) : gap], sequences[gap : gap + _BLOCK_SEQUENCES]
        )
        for gap in range(1, len(sequences))
    ]
    smooth = np.convolve(np.pad(overlap, 1, "edge"), np.ones(3) / 3, "valid").tolist()
    gaps = _deepest(_valley_depths(smooth))
    return _between_paragraphs(text, (words[starts[gap + 1]].start() for gap in gaps))


def cosine_dips(text: str, embed: Callable[[list[str]], np.ndarray]) -> list[int]:
    """TextTiling on a sentence encoder's vectors, in the place of word counts."""
    starts = [word.start() for word in _WORD.finditer(text)][::_SEQUENCE_WORDS]
    if len(starts) < 2 * _LEAST_SEQUENCES_APART:
        return []
    vectors = embed([text[start:end] for start, end in pairwise([*starts, len(text)])])
    likeness = []
    for gap in range(1, len(starts)):
        left = vectors[max(0, gap - _VECTOR_SEQUENCES) : gap].sum(0)
        right = vectors[gap : gap + _VECTOR_SEQUENCES].sum(0)
        likeness.append(float(left @ right / np.linalg.norm(left) / np.linalg.norm(right)))
    gaps = _deepest(_valley_depths(likeness))
    return _between_paragraphs(text, (starts[gap + 1] for gap in gaps))


def _content(words: Iterable[re.Match[str]]) -> list[str]:
    lowered = (word[0].lower() for word in words)
    return [stem(word) for word in lowered if word not in FUNCTION_WORDS]


def _cosine(before: list[list[str]], after: list[list[str]]) -> float:
    left, right = (Counter(word for part in block for word in part) for block in (before, after))
    shared = sum(count * right[word] for word, count in left.items())
    return shared and shared / (math.hypot(*left.values()) * math.hypot(*right.values()))


def _valley_depths(overlap: list[float]) -> dict[int, float]:
    """How far each valley lies below the peak on its left, plus below the one on its right."""

    def peaks(values: list[float]) -> list[float]:
        reached = values[:1]
        for place in range(1, len(values)):
            reached.append(reached[-1] if values[place - 1] >= values[place] else values[place])
        return reached

    left, right = peaks(overlap), peaks(overlap[::-1])[::-1]
    return {
        gap: left[gap] + right[gap] - 2 * overlap[gap]
        for gap in range(1, len(overlap) - 1)
        if overlap[gap - 1] > overlap[gap] <= overlap[gap + 1]
    }


def _deepest(depths: dict[int, float]) -> list[int]:
    if not depths:
        return []
    values = np.array(list(depths.values()))
    cutoff = values.mean() - values.std() / 2
    chosen: list[int] = []
    crowded: set[int] = set()
    for gap in sorted(depths, key=depths.__getitem__, reverse=True):
        if depths[gap] >= cutoff and gap not in crowded:
            chosen.append(gap)
            crowded.update(range(gap - _LEAST_SEQUENCES_APART + 1, gap + _LEAST_SEQUENCES_APART))
    return chosen

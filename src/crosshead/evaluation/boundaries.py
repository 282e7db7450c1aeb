"""How well a segmenter finds the authors' own sections, once their headings are taken away."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import sentencex

from crosshead.corpus.examples import Article
from crosshead.errors import CrossheadError
from crosshead.evaluation.segmentation import boundary_f1, pk, window_diff

LAYOUTS = ("joined", "paragraphs", "unpunctuated")

# From a text to the offsets at which its sections start; 0 may be among them or not.
Segmenter = Callable[[str], Iterable[int]]

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_APOSTROPHE = re.compile("['’]")
_PUNCTUATION = re.compile(r"[^\w\s]|_")


def nearest(offsets: Sequence[int], offset: int) -> int:
    """The index of the closest of some sorted offsets."""
    after = min(bisect_left(offsets, offset), len(offsets) - 1)
    return min((max(after - 1, 0), after), key=lambda index: abs(offsets[index] - offset))


@dataclass(frozen=True, slots=True)
class Unheaded:
    """A document as the segmenter gets it, with the truth beside it."""

    text: str
    starts: tuple[int, ...]  # of each sentence
    lengths: tuple[int, ...]  # of each true section, in sentences

    def lengths_from(self, cuts: Iterable[int]) -> list[int]:
        """The sections that `cuts` make, each cut moved to the nearest start of a sentence."""
        edges = {0, len(self.starts), *(nearest(self.starts, cut) for cut in cuts)}
        return [end - start for start, end in pairwise(sorted(edges))]


class BoundaryScores(NamedTuple):
    """Each from 0 to 100. Lower is better for `pk` and `window_diff`."""

    pk: float
    window_diff: float
    f1: float


def _paragraphs(text: str, by_line: bool) -> list[list[str]]:
    """Each paragraph as its sentences."""
    if by_line:
        return [[line] for line in text.split("\n")]
    unwrapped = (" ".join(paragraph.split()) for paragraph in _PARAGRAPH_BREAK.split(text))
    return [sentencex.segment("en", paragraph) for paragraph in unwrapped if paragraph]


def _clean(sentence: str, layout: str) -> str:
    if layout == "unpunctuated":
        sentence = _PUNCTUATION.sub(" ", _APOSTROPHE.sub("", sentence.lower()))
    return " ".join(sentence.split())


def lay_out(article: Article, layout: str = "joined") -> Unheaded:
    """The article's text with no sign of where its sections begin.

    In an article that has line breaks but no blank line, as those of Wiki-50 are, each line
    is a sentence, and under "paragraphs" a paragraph as well.
    """
    if layout not in LAYOUTS:
        raise ValueError(f"{layout!r} is none of {', '.join(LAYOUTS)}")
    texts = [part.text.strip() for part in article.parts]
    by_line = any("\n" in text for text in texts) and not any(map(_PARAGRAPH_BREAK.search, texts))
    paragraph_end = "\n\n" if layout == "paragraphs" else " "
    pieces: list[str] = []
    lengths = []
    for text in texts:
        before = len(pieces)
        for paragraph in _paragraphs(text, by_line):
            if sentences := [kept for sentence in paragraph if (kept := _clean(sentence, layout))]:
                pieces += [f"{sentence} " for sentence in sentences[:-1]]
                pieces.append(sentences[-1] + paragraph_end)
        if len(pieces) > before:
            lengths.append(len(pieces) - before)
    starts = tuple(accumulate(map(len, pieces), initial=0))[:-1]
    return Unheaded("".join(pieces).rstrip(), starts, tuple(lengths))


def score_document(document: Unheaded, cuts: Iterable[int]) -> BoundaryScores:
    found = document.lengths_from(cuts)
    measures = (pk, window_diff, boundary_f1)
    return BoundaryScores(*(100 * measure(document.lengths, found) for measure in measures))


def mean_scores(scores: Iterable[BoundaryScores]) -> BoundaryScores:
    if not (rows := list(scores)):
        raise CrossheadError("boundaries need a document of two sentences or more")
    return BoundaryScores(*np.mean(rows, axis=0).tolist())


def score_boundaries(
    articles: Iterable[Article], segmenter: Segmenter, layout: str = "joined"
) -> BoundaryScores:
    """The mean over documents, each with k at half its own mean true section length."""
    documents = (lay_out(article, layout) for article in articles)
    return mean_scores(
        score_document(document, segmenter(document.text))
        for document in documents
        if len(document.starts) > 1
    )

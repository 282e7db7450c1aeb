"""Choosing where a document's new sections start."""

import heapq
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise

import numpy as np

from crosshead.document import Document
from crosshead.outlining.gaps import GapFinder, count_words, is_protected
from crosshead.outlining.stretches import MAX_WORDS, limit_for
from crosshead.runtime.dividing import (
    FEWEST_CHAPTERS,
    SHORT,
    SHORTEST_SECONDS,
    THRESHOLDS,
    Detail,
    ranked_cuts,
)

# An author's section is divided only if it has so many words, and only by a surer cut.
_DIVISIBLE_WORDS = {"low": 600, "normal": 300, "high": 150}
_DEFERENCE = 0.7
# Any section over this is divided.
_LONGEST = {"low": 3 * MAX_WORDS, "normal": MAX_WORDS, "high": MAX_WORDS // 2}
# New sections are held to a slightly stricter test than a second run's, so that it adds nothing
# even where writing the headings changed how the paragraphs are read.
_MARGIN, _MARGIN_SHARE = 0.25, 0.95
_CHAPTERS, _LONG_CHAPTER = 40, 300  # a recording's cuts are held apart by 1/40 of it, or 300 words
_TWO_LEVELS = 4000  # words
_SHORT_PART, _LONG_PART = 700, 2000  # words; the mean part lies between them
_PART_MERIT = 1.0

_WORD_START = re.compile(r"(?<=[ \t\r\n])\S")


def cut_points(document: Document) -> list[int]:
    """Every offset where a new heading may go."""
    points = []
    for index, block in enumerate(document.blocks):
        if index and "heading" not in (block.kind, document.blocks[index - 1].kind):
            points.append(block.start)
        if block.divisible:
            first = block.end - len(document.source[block.start : block.end].lstrip())
            words = _WORD_START.finditer(document.source, first + 1, block.end)
            points += [word.start() for word in words if not is_protected(block, word.start())]
    return points


def choose_cuts(finder: GapFinder, sections: int | None, detail: Detail) -> list[int]:
    if sections is not None:
        return cuts_for_counts(finder, [sections])[0]
    document = finder.document
    cuts: list[int] = []
    origin = "bare" if _is_bare(document) else "authored"
    waiting = [(start, end, origin) for start, end in _stretches(document)]
    while waiting:
        start, end, origin = waiting.pop()
        if found := _divide(finder, start, end, origin, detail):
            cuts += found
            waiting += [(a, b, "new") for a, b in pairwise([start, *sorted(found), end])]
    if len(cuts) + 1 < FEWEST_CHAPTERS <= (document.duration or 0) / SHORTEST_SECONDS:
        return cuts_for_counts(finder, [FEWEST_CHAPTERS])[0]
    return sorted(cuts)


def part_starts(finder: GapFinder) -> set[int] | None:
    """The cuts that open a main part of a long document; None if it has only one level.

    They are its surest cuts, whichever others are made, so no edit moves a heading's level.
    """
    document = finder.document
    if document.duration is not None or not _is_bare(document):
        return None
    words = sum(len(block.text.split()) for block in document.blocks)
    if words < _TWO_LEVELS:
        return None
    starts: set[int] = set()
    for start, end in _stretches(document):
        for merit, offset in islice(_ranked(finder, start, end), words // _SHORT_PART):
            if merit <= _PART_MERIT and len(starts) >= words // _LONG_PART:
                break
            starts.add(offset)
    return starts


def _is_bare(document: Document) -> bool:
    return all(block.kind != "heading" for block in document.blocks[1:])


def _divide(finder: GapFinder, start: int, end: int, origin: str, detail: Detail) -> list[int]:
    blocks = finder.passages.blocks(start, end)
    size = sum(len(b.text.split()) for b in blocks) / (_MARGIN_SHARE if origin == "new" else 1)
    if origin != "bare" and size < _DIVISIBLE_WORDS[detail]:
        return []
    spoken = finder.document.duration is not None  # never written back, so never read twice
    if spoken and origin == "new" and size < 3 * _LONGEST[detail]:
        return []
    threshold = THRESHOLDS[detail] + _DEFERENCE * (origin != "bare") - _MARGIN * (origin == "new")
    too_long = size > _LONGEST[detail] and size > limit_for(blocks, _LONGEST[detail])
    cuts: list[int] = []
    for merit, offset in _ranked(finder, start, end):
        if merit <= threshold and (cuts or not too_long):
            break
        cuts.append(offset)
    return cuts


def cuts_for_counts(finder: GapFinder, counts: Sequence[int]) -> list[list[int]]:
    """For each number of sections in all, the surest cuts that bring the document to it."""
    document = finder.document
    existing = 1 + sum(block.kind == "heading" for block in document.blocks[1:])
    each = [_ranked(finder, start, end) for start, end in _stretches(document)]
    wanted = max(max(counts, default=0) - existing, 0)
    order = [offset for _, offset in islice(heapq.merge(*each, reverse=True), wanted)]
    return [sorted(order[: max(count - existing, 0)]) for count in counts]


def _stretches(document: Document) -> Iterator[tuple[int, int]]:
    for is_heading, group in groupby(document.blocks, lambda block: block.kind == "heading"):
        if not is_heading:
            blocks = list(group)
            yield blocks[0].start, blocks[-1].end


def _ranked(finder: GapFinder, start: int, end: int) -> Iterator[tuple[float, int]]:
    document, gaps = finder.document, finder.between(start, end)
    short, clock = SHORT, None
    if document.duration is not None:
        spoken = sum(count_words(block.text) for block in document.blocks)
        short = min(max(SHORT, spoken // _CHAPTERS), _LONG_CHAPTER)
        times = [_time_at(document, offset) for offset in (*gaps.offsets, end)]
        clock = np.floor(
            [_time_at(document, start) if start > document.blocks[0].start else 0, *times]
        )
    for merit, index in ranked_cuts(gaps.scores, gaps.words_before, gaps.words, short, clock):
        yield merit, gaps.offsets[index]


def _time_at(document: Document, offset: int) -> float:
    index = bisect_left(document.blocks, offset, key=lambda block: block.start)
    return (document.blocks[index].time if index < len(document.blocks) else document.duration) or 0

"""Finds running heads, running feet and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from crosshead.formats.pdf.lines import Line

_EDGE_LINES = 3  # at the top and at the foot
_NUMBER = re.compile(r"\d+|\b(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})\b")
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*+(?:page |p\. ?)?#(?: ?(?:of|/) ?#)?[-–—\]) ]*+")


def without_running_heads(pages: list[list[Line]], size: float, leading: float) -> list[Line]:
    """The other lines, given the type `size` and `leading` of the body."""
    alike: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for lines in pages:
        for line in _at_edges(lines, leading):
            alike[_NUMBER.sub("#", line.text.lower()), round(line.baseline / 6)].append(line)
    running: set[Line] = set()
    for (pattern, _), lines in alike.items():
        numbers = sorted({line.page for line in lines})
        # Heads run from page to page, or on every other one; "Chapter 2" only opens a chapter.
        runs = any(later - earlier <= 2 for earlier, later in pairwise(numbers))
        if lines[0].size > size * 1.15:
            runs = runs and len(numbers) > len(pages) / 2 and len({x.text for x in lines}) == 1
        if runs or (_PAGE_NUMBER.fullmatch(pattern) and lines[0].size <= size * 1.15):
            running.update(lines)
    # The only head of a short chapter stands where the others do.
    places = {(round(line.baseline), line.size) for line in running if line.size < size}
    for lines in alike.values():
        running.update(line for line in lines if (round(line.baseline), line.size) in places)
    body = [line for lines in pages for line in lines if line not in running]
    return body or [line for lines in pages for line in lines]


def _at_edges(lines: list[Line], leading: float) -> Iterator[Line]:
    """The first and last few lines of a page, where space or size parts them from the rest."""
    ordered = sorted(lines, key=lambda line: line.baseline)
    if len(ordered) == 1:
        yield ordered[0]
    for edge in (ordered[: _EDGE_LINES + 1], ordered[::-1][: _EDGE_LINES + 1]):
        parted = [
            count
            for count, (outer, inner) in enumerate(pairwise(edge), 1)
            if abs(outer.baseline - inner.baseline) > leading * 1.25 or outer.size < inner.size
        ]
        yield from edge[: max(parted, default=0)]

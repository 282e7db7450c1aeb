"""Stretches of prose that go on too long without a heading."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from crosshead.document import Document

MAX_WORDS = 800

_LINE_END = re.compile(r"\r\n?|\n")


class Stretch(NamedTuple):
    place: str  # "line 12", or "page 3"
    words: int


def long_stretches(document: Document, max_words: int = MAX_WORDS) -> Iterator[Stretch]:
    """Only paragraphs and speech count: no heading could go inside a list, table or code."""
    line, counted = 1, 0
    for _, group in groupby(document.blocks, lambda block: block.kind == "heading"):
        prose = [block for block in group if block.kind in ("paragraph", "cue")]
        if (words := sum(len(block.text.split()) for block in prose)) > max_words:
            line += len(_LINE_END.findall(document.source, counted, prose[0].start))
            counted = prose[0].start
            yield Stretch(f"page {prose[0].page}" if prose[0].page else f"line {line}", words)

"""Stretches of prose that go on too long without a heading."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from crosshead.document import Block, Document
from crosshead.runtime.dialogue import is_conversation

MAX_WORDS = 800
_TALK_FACTOR = 3  # a meeting's topics average over 1,300 words

_LINE_END = re.compile(r"\r\n?|\n")


class Stretch(NamedTuple):
    place: str  # "line 12", or "page 3"
    words: int
    limit: int


def limit_for(blocks: Iterable[Block], max_words: int) -> int:
    """The most words that these blocks may have under one heading."""
    prose = " ".join(block.text for block in blocks if block.kind == "paragraph")
    return max_words * (_TALK_FACTOR if is_conversation(prose) else 1)


def long_stretches(document: Document, max_words: int = MAX_WORDS) -> Iterator[Stretch]:
    """Only paragraphs and speech count: no heading could go inside a list, table or code."""
    line, counted = 1, 0
    for _, group in groupby(document.blocks, lambda block: block.kind == "heading"):
        prose = [block for block in group if block.kind in ("paragraph", "cue")]
        words = sum(len(block.text.split()) for block in prose)
        if words > max_words and words > (limit := limit_for(prose, max_words)):
            line += len(_LINE_END.findall(document.source, counted, prose[0].start))
            counted = prose[0].start
            place = f"page {prose[0].page}" if prose[0].page else f"line {line}"
            yield Stretch(place, words, limit)

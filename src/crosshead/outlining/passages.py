"""What a reader sees between two offsets, also where one of them falls inside a block."""

import dataclasses
import re
from bisect import bisect_left, bisect_right

from crosshead.document import Block, Document

_WORD = re.compile(r"\w+")
_MAX_MARKUP = 20_000  # characters between two words of a block's text


class Passages:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._alignments: dict[tuple[int, int], tuple[list[int], list[int]]] = {}

    def blocks(self, start: int, end: int) -> list[Block]:
        """The blocks in source[start:end], the first and last cut to fit."""
        blocks = self._document.blocks
        first = bisect_right(blocks, start, key=lambda block: block.end)
        stop = bisect_left(blocks, end, key=lambda block: block.start)
        return [self._within(block, start, end) for block in blocks[first:stop]]

    def source_offset(self, block: Block, position: int) -> int:
        """Where the first word at or after block.text[position] stands in the source."""
        in_source, in_text = self._alignment(block)
        return in_source[bisect_left(in_text, position)] if position else block.start

    def _within(self, block: Block, start: int, end: int) -> Block:
        if start <= block.start and block.end <= end:
            return block
        start, end = max(start, block.start), min(end, block.end)
        text = block.text[self._position(block, start) : self._position(block, end)].strip()
        return dataclasses.replace(block, start=start, end=end, text=text, protected=())

    def _position(self, block: Block, offset: int) -> int:
        if offset == block.start:
            return 0
        in_source, in_text = self._alignment(block)
        position = in_text[bisect_left(in_source, offset)]
        if position < len(block.text):  # an opening quotation mark goes with its word
            space = block.text.rfind(" ", max(position - 4, 0), position)
            if space >= 0 and not _WORD.search(block.text, space, position):
                return space + 1
        return position

    def _alignment(self, block: Block) -> tuple[list[int], list[int]]:
        """The offsets of the block's words in the source and in its text, and of its end."""
        key = (block.start, block.end)
        if key not in self._alignments:
            source, offset = self._document.source, block.start
            in_source, in_text = [], []
            for word in _WORD.finditer(block.text):
                # By its first letters only: markup may stand inside a word, as in [[bee]]s.
                found = source.find(word[0][:3], offset, min(offset + _MAX_MARKUP, block.end))
                if found >= 0:
                    in_source.append(found)
                    in_text.append(word.start())
                    offset = found + (len(word[0]) if source.startswith(word[0], found) else 1)
            self._alignments[key] = ([*in_source, block.end], [*in_text, len(block.text)])
        return self._alignments[key]

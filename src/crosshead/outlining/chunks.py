"""Pieces for retrieval: within one section, within a limit of tokens, and losing no text."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from crosshead import formats
from crosshead.document import Block, Chunk, Document, Section
from crosshead.errors import CrossheadError
from crosshead.outlining.passages import Passages
from crosshead.outlining.tokens import TokenizerChoice, token_counter

MAX_TOKENS = 512

# The source of these is mostly markup or times, so their chunks hold what a reader sees.
_MARKED_UP = ("html", *formats.CAPTIONS)

_Cuts = tuple[re.Pattern[str], ...]

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n(?![\r\n])")
_ITEM = re.compile(r"\n(?=[-+*•] |\d{1,9}[.)] )")
_LINE = re.compile(r"\n|\r(?!\n)")
_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]{0,3}\s++(?![a-z])|[。！？]""")
_WORD = re.compile(r"\s+")
# Where to cut a block that is over the limit, from the best place to the worst.
_PROSE_CUTS = (_ITEM, _BLANK_LINE, _SENTENCE, _WORD)
_LINE_CUTS = (_LINE, _WORD)


class _Piece(NamedTuple):
    """Text that fits the limit, and is not divided any further."""

    start: int  # in the source
    text: str
    tokens: int


class _Budget:
    def __init__(self, count: Callable[[str], int], limit: int) -> None:
        self.count, self.limit = count, limit
        self._overhead = count("")  # marks such as [CLS], which a chunk has once

    def split(self, text: str, cuts: _Cuts) -> Iterator[tuple[str, int]]:
        """`text` in parts that fit, each with its count."""
        if (tokens := self.count(text)) <= self.limit:
            yield text, tokens
            return
        if len(text) <= 1:
            raise CrossheadError(
                f"a limit of {self.limit} tokens is too small: {text!r} alone takes {tokens}"
            )
        ends = [len(text) // 2]
        while cuts:
            pattern, cuts = cuts[0], cuts[1:]
            if found := [m.end() for m in pattern.finditer(text) if m.end() < len(text)]:
                ends = found
                break
        for start, end in pairwise([0, *ends, len(text)]):
            yield from self.split(text[start:end], cuts)

    def pack(self, pieces: list[_Piece]) -> Iterator[tuple[int, int]]:
        """Ranges of pieces that fit together."""
        first = 0
        while first < len(pieces):
            stop, tokens = first + 1, pieces[first].tokens
            while stop < len(pieces):
                if (tokens := tokens + pieces[stop].tokens - self._overhead) > self.limit:
                    break
                stop += 1
            # The sum is an estimate: a tokenizer may read joined text differently.
            while stop > first + 1 and self.count(_joined(pieces[first:stop])) > self.limit:
                stop -= max(1, (stop - first) // 10)
            yield first, stop
            first = stop


def make_chunks(
    document: Document, sections: Iterable[Section], max_tokens: int, tokenizer: TokenizerChoice
) -> Iterator[Chunk]:
    budget = _Budget(token_counter(tokenizer), max_tokens)
    passages = Passages(document)
    path: list[Section] = []
    for section in sections:
        if section.heading or not section.generated:
            path = [above for above in path if above.level < section.level]
        else:  # nameless: it is not written, so it stands under the author's last heading
            path = [above for above in path if not above.generated or above.level < section.level]
        path += [section] if section.heading else []
        headings = tuple(above.heading for above in path)
        blocks = passages.blocks(section.start, section.end)
        if document.format in _MARKED_UP:
            pieces = list(_seen_pieces(blocks, passages, budget))
        else:
            pieces = list(_source_pieces(document.source, section, blocks, budget))
        starts = [section.start, *(piece.start for piece in pieces[1:]), section.end]
        for first, stop in budget.pack(pieces):
            if (text := _joined(pieces[first:stop])).strip():
                yield Chunk(document.name, headings, text, starts[first], starts[stop])


def _joined(pieces: list[_Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _cuts_for(block: Block) -> _Cuts:
    return _LINE_CUTS if block.kind in ("code", "table") else _PROSE_CUTS


def _source_pieces(
    source: str, section: Section, blocks: list[Block], budget: _Budget
) -> Iterator[_Piece]:
    cuts_from: dict[int, _Cuts] = {section.start: _LINE_CUTS}
    for block in blocks:
        cuts_from[block.start] = _cuts_for(block)
        nests = block.kind != "paragraph" and block.protected
        if nests and budget.count(source[block.start : block.end]) > budget.limit:
            for start, end in block.protected:  # code and tables within a list or quotation
                cuts_from |= {start: _LINE_CUTS, end: _cuts_for(block)}
        cuts_from[block.end] = _LINE_CUTS
    for start, end in pairwise(sorted({*cuts_from, section.end})):
        for text, tokens in budget.split(source[start:end], cuts_from[start]):
            yield _Piece(start, text, tokens)
            start += len(text)


def _seen_pieces(blocks: list[Block], passages: Passages, budget: _Budget) -> Iterator[_Piece]:
    for block in blocks:
        position = 0
        for text, tokens in budget.split(block.text, _cuts_for(block)):
            yield _Piece(passages.source_offset(block, position), text, tokens)
            position += len(text)
        gap = " " if block.kind == "cue" else "\n\n"
        for text, tokens in budget.split(gap, ()) if block is not blocks[-1] else ():
            yield _Piece(block.end, text, tokens)

"""The places in a stretch of text where a heading can go, and how likely each is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from crosshead.document import Block, Document
from crosshead.outlining.passages import Passages
from crosshead.runtime.boundaries import Boundaries
from crosshead.runtime.dialogue import is_dialogue, without_speaker

_WORD = re.compile(r"(?<!\S)\S*?[^\W\d_]")
_INNER_STOP = re.compile(r"[a-z]{2}[.?!][\"”')]? [A-Z]")
_UNLIKELY = 4.0  # taken off the score before a list or code, or after a line that announces one
_UNPUNCTUATED = 0.5  # taken off where the tagger's own mistakes make false gaps
_MID_CUE = 0.5  # taken off where the sentence starts inside the cue
_BRIEF_SECONDS = 90
_ITEMS_READ = 4  # of a list


@dataclass(frozen=True, slots=True)
class Gaps:
    offsets: list[int]
    scores: np.ndarray  # log-odds
    words_before: np.ndarray
    words: int


@dataclass(frozen=True, slots=True)
class _Sentence:
    text: str
    opens_paragraph: bool
    offset: int | None  # where a heading before it would go, if one can
    handicap: float = 0.0


def count_words(text: str) -> int:
    """Those with a letter, since no section can be made of numbers alone."""
    return len(_WORD.findall(text))


def is_protected(block: Block, offset: int) -> bool:
    index = bisect_right(block.protected, offset, key=lambda span: span[1])
    return index < len(block.protected) and block.protected[index][0] < offset


class GapFinder:
    def __init__(self, document: Document, boundaries: Boundaries) -> None:
        self.document, self.boundaries = document, boundaries
        self.passages = Passages(document)
        self._found: dict[tuple[int, int], Gaps] = {}

    def between(self, start: int, end: int) -> Gaps:
        """Reads source[start:end] as if it were the whole text. It must hold no heading."""
        if (start, end) not in self._found:
            self._found[start, end] = self._find(start, end)
        return self._found[start, end]

    def _find(self, start: int, end: int) -> Gaps:
        blocks = self.passages.blocks(start, end)
        spoken = any(block.kind == "cue" for block in blocks)
        sentences = list(self._spoken(blocks) if spoken else self._written(blocks))
        before = np.cumsum([0, *(count_words(sentence.text) for sentence in sentences)])
        rows, last = [], -1
        for row, sentence in enumerate(sentences):
            if sentence.offset is not None and sentence.offset > last:
                last = sentence.offset
                if 0 < before[row] < before[-1] and last > blocks[0].start:
                    rows.append(row)
        scores = np.zeros(0, np.float32)
        if rows:
            texts = [sentence.text for sentence in sentences]
            scores = self.boundaries.score(texts, [s.opens_paragraph for s in sentences])[rows]
            scores -= np.array([sentences[row].handicap for row in rows], np.float32)
            if sum(text.rstrip()[-1:].isalnum() for text in texts) > 0.8 * len(texts):
                scores -= _UNPUNCTUATED
        offsets = [sentences[row].offset or 0 for row in rows]
        return Gaps(offsets, scores, before[rows], int(before[-1]))

    def _written(self, blocks: Sequence[Block]) -> Iterator[_Sentence]:
        by_paragraph = _has_paragraphs(blocks)
        dialogue = is_dialogue([block.text for block in blocks])
        announced = False
        for block in blocks:
            handicap = _UNLIKELY * (announced + (block.kind != "paragraph"))
            if block.kind in ("code", "table"):
                announced = False
                continue  # the head has read none, and they belong to the text above them
            if block.kind == "list":
                items = block.text.split("\n", _ITEMS_READ)
                yield _Sentence(items[0], by_paragraph, block.start, handicap)
                yield from (_Sentence(item, False, None) for item in items[1:])
            else:
                starts = self.boundaries.sentence_starts(block.text)
                for first, last in pairwise([*starts, len(block.text)]):
                    text = block.text[first:last]
                    if first:
                        yield _Sentence(text, False, self._inside(block, first))
                    else:
                        text = without_speaker(text) if dialogue else text
                        yield _Sentence(text, by_paragraph, block.start, handicap)
            announced = block.text.endswith(":") and block.kind == "paragraph"

    def _inside(self, block: Block, position: int) -> int | None:
        if not block.divisible:
            return None
        source, blocks = self.document.source, self.document.blocks
        offset = self.passages.source_offset(block, position)
        if offset >= block.end:
            return None
        while offset > block.start and not source[offset - 1].isspace():
            offset -= 1  # to its opening quotation mark or markup
        whole = blocks[bisect_right(blocks, offset, key=lambda other: other.end)]
        breakable = offset > block.start and source[offset - 1] in " \t\r\n"
        return offset if breakable and not is_protected(whole, offset) else None

    def _spoken(self, cues: Sequence[Block]) -> Iterator[_Sentence]:
        """Sentences run across cues; each can be cut at the start of the nearest one."""
        text = " ".join(cue.text for cue in cues)
        places = list(accumulate((len(cue.text) + 1 for cue in cues[:-1]), initial=0))
        starts = self.boundaries.sentence_starts(text)
        if (self.document.duration or 0) < _BRIEF_SECONDS or len(starts) < 10:
            starts = sorted({*starts, *places})  # any cue may have to serve
        for first, last in pairwise([*starts, len(text)]):
            after = min(bisect_left(places, first), len(cues) - 1)
            nearest = min(max(after - 1, 0), after, key=lambda index: abs(places[index] - first))
            handicap = _MID_CUE * (places[nearest] != first)
            yield _Sentence(text[first:last], False, cues[nearest].start, handicap)


def _has_paragraphs(blocks: Sequence[Block]) -> bool:
    """Not in a wall under a byline, nor where each sentence has a line of its own."""
    several = sum(bool(_INNER_STOP.search(block.text)) for block in blocks)
    return several > 0.15 * len(blocks) and not any(block.divisible for block in blocks)

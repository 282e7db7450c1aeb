"""A document as the page shows it, and the page's edits as an Outline."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PureWindowsPath

from crosshead import formats
from crosshead.document import Block, BlockKind, Document
from crosshead.model import Model
from crosshead.outlining.cuts import cut_points
from crosshead.outlining.passages import Passages
from crosshead.outlining.result import Outline
from crosshead.progress import Progress
from crosshead.web.refusals import Refusal

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_LONGEST_PIECE = 200  # characters, where a wall of text has no sentence ends
_SENTENCE_ENDS = (".", "?", "!", "。")
_SHORTEST_MEAN_SECTION = 40  # words, at the slider's far end
_STEP = 1.15  # between two of the slider's counts, once that is more than one section


@dataclass(frozen=True, slots=True)
class Piece:
    """A block, or a sentence of one that can be divided."""

    start: int
    kind: BlockKind
    text: str
    level: int
    time: float | None
    cut: bool  # a new section may start here
    joined: bool  # it goes on in the paragraph before it


def slider_plans(model: Model, outline: Outline) -> tuple[list[list[int]], int]:
    """The cuts for each step of the slider, fewest first, and the step that `outline` stands at."""
    document = outline.document
    own = [section.start for section in outline.sections[1:] if section.generated]
    words = sum(len(block.text.split()) for block in document.blocks)
    existing = len(outline.sections) - len(own)
    most = max(words // _SHORTEST_MEAN_SECTION, 2 * len(own), 3)
    added = [0]
    while added[-1] < most:
        added.append(max(added[-1] + 1, int(added[-1] * _STEP)))
    plans = model.divisions(document, [existing + count for count in added])
    by_size = {len(cuts): cuts for cuts in (*plans, own)}
    sizes = sorted(by_size)
    return [by_size[size] for size in sizes], sizes.index(len(own))


def pieces_of(document: Document, cuts: set[int]) -> list[Piece]:
    """The document in pieces. One starts at 0, and one at each of `cuts`."""
    points = cut_points(document)
    allowed = set(points)
    passages = Passages(document)
    pieces: list[Piece] = []
    for before, block in zip((None, *document.blocks), document.blocks, strict=False):
        inner = points[bisect_right(points, block.start) : bisect_left(points, block.end)]
        starts = [block.start, *_sentence_starts(document.source, block.start, inner, cuts)]
        speaks_on = _same_speaker(before, block)
        for start, end in pairwise([*starts, block.end]):
            text = passages.blocks(start, end)[0].text if inner else block.text
            if block.speaker and not speaks_on:
                text = f"{block.speaker}: {text}"
            joined = speaks_on or start > block.start
            cut = start in allowed
            pieces.append(
                Piece(
                    start if pieces else 0, block.kind, text, block.level, block.time, cut, joined
                )
            )
    return pieces


def _sentence_starts(source: str, last: int, words: Sequence[int], cuts: set[int]) -> Iterator[int]:
    for word in words:
        ending = source[max(word - 8, 0) : word].rstrip().rstrip("\"'”’)*_")
        is_sentence = ending.endswith(_SENTENCE_ENDS) and not source[word].islower()
        if word in cuts or is_sentence or word - last > _LONGEST_PIECE:
            last = word
            yield word


def _same_speaker(before: Block | None, block: Block) -> bool:
    if before is None or not before.kind == block.kind == "cue":
        return False
    return block.speaker in ("", before.speaker)


def edited_outline(
    model: Model, document: Document, headings: Mapping[int, str | None], progress: Progress
) -> Outline:
    """New sections at the keys of `headings`. The model names those whose heading is None."""
    cuts = headings.keys() - {0}
    if misplaced := cuts.difference(cut_points(document)):
        raise Refusal(400, f"no heading can go at offset {min(misplaced)}", "sections")
    keep = {start: _one_line(text) for start, text in headings.items() if text is not None}
    outline = model.outline(document, cuts=cuts, keep=keep, progress=progress)
    if keep.get(0) and document.blocks and document.blocks[0].kind != "heading":
        # The model leaves an introduction without a heading, but the user need not.
        first = replace(outline.sections[0], heading=keep[0], generated=True)
        return replace(outline, sections=(first, *outline.sections[1:]))
    return outline


def _one_line(text: str) -> str:
    """Without what no file format can hold in a heading."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def download_name(document: Document) -> str:
    """The file's own name, without any folder; another suffix where it is not written back."""
    name = PureWindowsPath(_one_line(document.name)).name  # which splits at both kinds of slash
    stem, _, suffix = name.rpartition(".") if "." in name[1:] else (name, "", "")
    stem = stem.lstrip(".") or "outline"
    if document.format in formats.CAPTIONS:
        return f"{stem} chapters.txt"
    written = document.format if document.format in formats.WRITTEN_BACK else "markdown"
    fitting = [ending[1:] for ending, format in formats.SUFFIXES.items() if format == written]
    if suffix.lower() in (*fitting, "txt") and written == document.format:
        return f"{stem}.{suffix}"
    return f"{stem}.{'md' if written == 'text' else fitting[0]}"

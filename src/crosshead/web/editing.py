"""A document as the page shows it, and the page's edits as an Outline."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PureWindowsPath

from crosshead import formats
from crosshead.document import Block, BlockKind, Document, Section
from crosshead.model import Model
from crosshead.outlining.cuts import cut_points
from crosshead.outlining.passages import Passages
from crosshead.outlining.result import Outline
from crosshead.progress import Progress
from crosshead.web.refusals import Refusal

# Controls, and the marks that turn "exe.txt" round.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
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
    level: int = 0
    time: float | None = None
    cut: bool = False  # a new section may start here
    joined: bool = False  # it goes on in the paragraph before it


@dataclass(frozen=True, slots=True)
class Layout:
    """All that the page needs to show a file and to move its slider without asking again."""

    pieces: list[Piece]
    plans: list[list[int]]  # the cuts for each step of the slider, fewest first
    download_name: str
    plan: int = 0
    sections: tuple[Section, ...] = ()
    notices: tuple[str, ...] = ()
    timed: bool = False
    rows: bool = False  # a table, whose sections cannot move


@dataclass(frozen=True, slots=True)
class EditedDocument:
    document: Document

    def lay_out(self, model: Model, progress: Progress) -> Layout:
        outline = model.outline(self.document, progress=progress)
        plans, plan = _slider_plans(model, outline)
        return Layout(
            pieces=_pieces(self.document, set().union(*plans)),
            plans=plans,
            download_name=_download_name(self.document),
            plan=plan,
            sections=outline.sections,
            notices=tuple(f"{self.document.name}: {notice}" for notice in outline.notices),
            timed=self.document.format in formats.CAPTIONS,
        )

    def outline(
        self, model: Model, headings: Mapping[int, str | None], progress: Progress
    ) -> Outline:
        """New sections at the keys of `headings`. The model names those whose heading is None."""
        refuse_misplaced(headings, [0, *cut_points(self.document)])
        keep = {start: text for start, text in headings.items() if text is not None}
        cuts = headings.keys() - {0}
        outline = model.outline(self.document, cuts=cuts, keep=keep, progress=progress)
        if keep.get(0) and self.document.blocks[0].kind != "heading":
            # The model leaves an introduction without a heading, but the user need not.
            first = replace(outline.sections[0], heading=keep[0], generated=True)
            return replace(outline, sections=(first, *outline.sections[1:]))
        return outline

    def write(self, outline: Outline) -> bytes:
        return outline.to_bytes()


def refuse_misplaced(starts: Iterable[int], allowed: Iterable[int]) -> None:
    if misplaced := set(starts).difference(allowed):
        raise Refusal(400, f"no heading can go at offset {min(misplaced)}", "sections")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def plain_file_name(name: str) -> str:
    """Without any folder, by either kind of slash, and not hidden."""
    return PureWindowsPath(one_line(name)).name.lstrip(". ") or "outline"


def _download_name(document: Document) -> str:
    """The file's own name, with another suffix where its own would not tell the truth."""
    name = PureWindowsPath(plain_file_name(document.name))
    if document.format in formats.CAPTIONS:
        return f"{name.stem} chapters.txt"
    written = document.format if document.format in formats.WRITTEN_BACK else "markdown"
    fitting = [suffix for suffix, format in formats.SUFFIXES.items() if format == written]
    if name.suffix.lower() in fitting:
        return name.name
    return name.stem + (".md" if written == "text" else fitting[0])


def _slider_plans(model: Model, outline: Outline) -> tuple[list[list[int]], int]:
    """The cuts for each step of the slider, and the step that `outline` stands at."""
    own = [section.start for section in outline.sections[1:] if section.generated]
    words = sum(len(block.text.split()) for block in outline.document.blocks)
    existing = len(outline.sections) - len(own)
    most = max(words // _SHORTEST_MEAN_SECTION, 2 * len(own), 3)
    added = [0]
    while added[-1] < most:
        added.append(max(added[-1] + 1, int(added[-1] * _STEP)))
    plans = model.divisions(outline.document, [existing + count for count in added])
    by_size = {len(cuts): cuts for cuts in (*plans, own)}
    sizes = sorted(by_size)
    return [by_size[size] for size in sizes], sizes.index(len(own))


def _pieces(document: Document, cuts: set[int]) -> list[Piece]:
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
            elif block.kind == "list":
                text = "\n".join(f"• {item}" for item in text.splitlines())
            cut, joined = start in allowed, speaks_on or start > block.start
            pieces.append(Piece(start, block.kind, text, block.level, block.time, cut, joined))
    return [replace(pieces[0], start=0), *pieces[1:]]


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

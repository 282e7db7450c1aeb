"""The plain data that passes between file formats and the model.

Every offset counts code points in `Document.source`.
"""

from dataclasses import dataclass, field
from typing import Literal

BlockKind = Literal["paragraph", "heading", "cue", "list", "quote", "table", "code"]


@dataclass(frozen=True, slots=True)
class Block:
    """One top-level piece of a document. A new heading can go at its `start`.

    A "cue" is a fragment of running speech, which may begin and end in mid-sentence.
    """

    kind: BlockKind
    start: int
    end: int
    text: str  # what a reader sees, without markup
    level: int = 0  # of a heading, from 1
    # A paragraph that may also be cut at any white space in source[start:end] that lies outside
    # the `protected` spans (links, inline code).
    divisible: bool = False
    protected: tuple[tuple[int, int], ...] = ()
    time: float | None = None  # of a cue's start, in seconds
    page: int | None = None  # from 1
    speaker: str = ""  # of a cue


@dataclass(frozen=True, slots=True)
class Document:
    """A text in any format, as blocks in reading order that do not overlap."""

    source: str  # the decoded file without its BOM; for a binary format, the extracted text
    blocks: tuple[Block, ...]
    format: str = "text"
    name: str = "-"
    title: str = ""  # the author's own, if there is one
    duration: float | None = None  # of a recording, in seconds
    encoding: str = "utf-8"
    original: bytes = field(default=b"", repr=False)


@dataclass(frozen=True, slots=True)
class Section:
    """A heading and what follows it, up to the next heading of any level.

    A `generated` section's heading is not in the source yet, and belongs at `start`, or at the
    first block after `start` where front matter or markup comes first.
    """

    heading: str  # "" for a section left without a name
    level: int
    start: int
    end: int
    generated: bool
    confidence: float  # from 0 to 1; 1 for the author's own heading
    start_time: float | None = None
    end_time: float | None = None
    page: int | None = None
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Chunk:
    """A piece of a document for retrieval, under its path of headings."""

    source: str  # the document's name
    headings: tuple[str, ...]
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Title:
    """One name for a text."""

    text: str
    confidence: float  # from 0 to 1
    evidence: tuple[tuple[int, int], ...] = ()  # spans of the text that it was drawn from

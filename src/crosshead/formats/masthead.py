"""A title and a byline that are typed as plain lines. The first heading belongs below them."""

import re
from collections.abc import Sequence

from crosshead.document import Document

_BODY_CHARS = 150
_NO_SENTENCE = re.compile(r".{1,79}[^\s.,:;…]")
_GREETING = re.compile(r"(?:dear|hi|hello|hey)(?: \S+){0,2}", re.I)
_BYLINE = re.compile(
    r"(?:(?:written |posted )?by|authors?:|date:|published|updated) .{1,60}"
    r"|(?:\w+,? ){0,3}(?:19|20)\d\d(?:-\d\d-\d\d)?",
    re.I,
)


def typed_title(opening: str, following: Sequence[str]) -> str:
    """The title in a document's first paragraph, if it holds only that and bylines."""
    title, *rest = (line.strip() for line in opening.strip().splitlines() or [""])
    fits = _NO_SENTENCE.fullmatch(title) and title != title.lower()
    alone = all(map(_BYLINE.fullmatch, rest)) and not _GREETING.fullmatch(title)
    return title if fits and alone and any(len(t) > _BODY_CHARS for t in following[:4]) else ""


def body_start(document: Document) -> int:
    """The offset of the first block that is no byline under the title."""
    for block in document.blocks[:3] if document.title else ():
        if block.kind != "paragraph" or not _BYLINE.fullmatch(block.text):
            return block.start
    return 0

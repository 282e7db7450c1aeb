"""What the formats share: limits, where new headings go, and edits to the original bytes."""

import codecs
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crosshead.document import Block, Document, Section
from crosshead.formats.decoding import bom_of
from crosshead.formats.masthead import body_start

MAX_FILE_BYTES = 256_000_000  # pictures included; text has decoding.MAX_TEXT_BYTES
MAX_UNPACKED_BYTES = 512_000_000
MAX_NESTING = 200


class NewHeading(NamedTuple):
    offset: int  # the block's start, or the first character of a word inside it
    block: Block
    section: Section


class Edit(NamedTuple):
    """Put `text` in the place of source[start:end]."""

    start: int
    end: int
    text: str


def new_headings(document: Document, sections: Iterable[Section]) -> list[NewHeading]:
    """The generated, named sections, each with the place where its heading is written."""
    found, body = [], body_start(document)
    for section in sections:
        if not section.generated or not section.heading.strip():
            continue
        start = body if section.start < body < section.end else section.start
        index = bisect_right(document.blocks, start, key=lambda block: block.end)
        if index < len(document.blocks) and (block := document.blocks[index]).start < section.end:
            found.append(NewHeading(max(start, block.start), block, section))
    return found


def line_end(source: str) -> str:
    """The line end that the text uses most."""
    pairs = source.count("\r\n")
    counts = {"\n": source.count("\n") - pairs, "\r\n": pairs, "\r": source.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def edited(source: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """`source` with edits that do not overlap."""
    pieces, position = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [source[position:start], text]
        position = end
    return "".join([*pieces, source[position:]])


def splice(document: Document, edits: Iterable[tuple[int, int, str]]) -> bytes:
    """The original bytes with the edits made, and every other byte as it was.

    A character that the encoding lacks is written as `&#8217;`, which Markdown, HTML and
    wikitext all read.
    """
    source, encoding, original = document.source, document.encoding, document.original
    bom = bom_of(original)
    if not original or bom + source.encode(encoding, "replace") == original:
        return bom + edited(source, edits).encode(encoding, "xmlcharrefreplace")
    # Some East Asian encodings can spell a character in two ways: keep the file's.
    spelling = list(_spelled(original[len(bom) :], encoding))
    pieces, position = [bom], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [*spelling[position:start], text.encode(encoding, "xmlcharrefreplace")]
        position = end
    return b"".join(pieces + spelling[position:])


def _spelled(data: bytes, encoding: str) -> Iterator[bytes]:
    """The bytes of each character, and last whatever follows them."""
    decoder, start = codecs.getincrementaldecoder(encoding)("replace"), 0
    for end in range(1, len(data) + 1):
        for _ in decoder.decode(data[end - 1 : end]):
            yield data[start:end]
            start = end
    yield data[start:]

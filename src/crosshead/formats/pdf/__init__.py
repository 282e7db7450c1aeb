"""PDF files with a text layer. They are read, and never written."""

import logging

from crosshead.document import Document
from crosshead.errors import InputError
from crosshead.formats.pdf.layout import blocks_of
from crosshead.formats.pdf.lines import read_pages

logger = logging.getLogger("crosshead")


def read(data: bytes, name: str) -> Document:
    """The source is the text of the blocks, with a blank line between them."""
    pages, scans = read_pages(data, name)
    if not any(character.isalpha() for page in pages for line in page for character in line.text):
        raise InputError(name, "has no text layer, so it may be a scan: run OCR on it first")
    if scans:
        logger.warning(
            "%s: %d of %d pages have pictures but no text, from page %d; if scanned, run OCR",
            *(name, len(scans), len(pages), scans[0]),
        )
    blocks = tuple(blocks_of(pages))
    title = blocks[0].text if [b for b in blocks if b.level == 1] == [blocks[0]] else ""
    source = "\n\n".join(block.text for block in blocks)
    return Document(source, blocks, "pdf", name, title, original=data)

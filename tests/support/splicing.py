"""Putting chosen headings into a document, with no model."""

from crosshead import formats
from crosshead.document import Section


def texts(document):
    return [block.text for block in document.blocks]


def kinds_and_texts(document):
    return [(block.kind, block.text) for block in document.blocks]


def with_headings(document, headings, level=2):
    """The file with `headings`, a mapping from a block's index to the text that goes above it."""
    blocks = document.blocks
    sections = [
        Section(text, level, blocks[index].start if index else 0, blocks[index].end, True, 0.5)
        for index, text in sorted(headings.items())
    ]
    return formats.write(document, sections)


def write_and_read_back(document, chosen, text="NEW"):
    """Head the `chosen` blocks, and assert that the result reads as the same blocks plus those."""
    headings = {i: text for i, b in enumerate(document.blocks) if i in chosen and not b.level}
    written = with_headings(document, headings)
    expected = []
    for index, block in enumerate(kinds_and_texts(document)):
        expected += [("heading", text), block] if index in headings else [block]
    assert kinds_and_texts(formats.read(written, format=document.format)) == expected
    return written


def assert_well_formed(document):
    end = 0
    for block in document.blocks:
        assert end <= block.start < block.end <= len(document.source)
        assert block.text.encode()
        end = block.end

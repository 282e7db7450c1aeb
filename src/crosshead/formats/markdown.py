"""Markdown. The parser only says where blocks lie; headings are spliced into the original."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from crosshead.document import Block, Document, Section
from crosshead.formats import commonmark, toc, walls
from crosshead.formats.base import Edit, line_end, new_headings, splice
from crosshead.formats.commonmark import Lines, Span
from crosshead.formats.decoding import decode
from crosshead.formats.extensions import keep_whole
from crosshead.formats.masthead import typed_title

_MASTHEAD_CHARS = 250
_TITLE_FIELD = re.compile(r"""title *[:=] *(["']?)([^>|\s"'].*)\1""", re.I)
_HTML_HEADING = re.compile(r"\s*(?:<(?:div|p|center|a)\b[^<>]*>\s*)*<h([1-6])\b[^<>]*>", re.I)


def read(data: bytes, name: str) -> Document:
    source, encoding = decode(data, name)
    lines = Lines(source)
    references: dict[str, Any] = {}
    spans = commonmark.parse(lines.texts, name, references)
    blocks = to_blocks(spans, lines, references, plain=False)
    title, blocks = split_title(lines, blocks)
    return Document(source, blocks, "markdown", name, title, encoding=encoding, original=data)


def write(document: Document, sections: Iterable[Section]) -> bytes:
    return splice(document, heading_edits(document, sections))


def heading_edits(document: Document, sections: Iterable[Section]) -> Iterator[Edit]:
    """Each new heading line, with a blank line on either side."""
    source, usual = document.source, line_end(document.source)
    for offset, block, section in new_headings(document, sections):
        start = offset
        while start > block.start and source[start - 1] in " \t":
            start -= 1
        heading = commonmark.heading_line(section.heading, section.level)
        if start == block.start or source[start - 1] in "\r\n":
            yield commonmark.lines_before(source, start, [heading], usual)
        else:  # in mid-line, the space before the word becomes the line break
            text = f"{usual * 2}{heading}{usual * 2}"
            yield Edit(max(start, offset - 1), offset, text)


def split_title(lines: Lines, blocks: tuple[Block, ...]) -> tuple[str, tuple[Block, ...]]:
    """The title, from front matter, a lone top-level heading or a typed line; and the body."""
    for line in lines.texts[: commonmark.front_matter_length(lines.texts)]:
        if match := _TITLE_FIELD.fullmatch(line.rstrip()):
            return match[2], blocks
    if blocks and (first := blocks[0]).kind == "paragraph" and len(first.text) < _MASTHEAD_CHARS:
        typed = lines.source[first.start : first.end].splitlines()
        opening = "\n".join(commonmark.inline_text(line, {}) for line in typed)
        if title := typed_title(opening, [block.text for block in blocks[1:5]]):
            return title, blocks[1:]
    tops = [block for block in blocks if block.level == 1]
    return (tops[0].text if len(tops) == 1 and tops[0] is blocks[0] else ""), blocks


def to_blocks(
    spans: list[Span], lines: Lines, references: dict[str, Any], *, plain: bool
) -> tuple[Block, ...]:
    """The blocks that a reader sees. A table of contents is derived from them, so is not one."""
    contents = toc.marked_lines(spans, lines)
    spans = keep_whole([span for span in spans if span.first not in contents], lines)
    wall_lines = walls.find_walls(spans, lines)
    blocks = []
    for span in spans:
        if span.kind != "paragraph":
            blocks.append(_block(span, lines, references))
            continue
        whole = [(span.first, span.stop, False)]
        for first, stop, wall in (
            walls.divide(span, lines, plain, span is spans[0])
            if span.first in wall_lines
            else whole
        ):
            start, end = lines.extent(first, stop)
            text = commonmark.inline_text(lines.text(first, stop), references, literal=plain)
            protected = walls.protected_spans(lines.source, start, end, plain) if wall else ()
            blocks.append(
                Block("paragraph", start, end, " ".join(text.split()), 0, wall, protected)
            )
    return tuple(block for block in blocks if block.text.strip() or block.kind == "heading")


def _block(span: Span, lines: Lines, references: dict[str, Any]) -> Block:
    start, end = lines.extent(span.first, span.stop)
    if span.syntax == "html_block" and len(span.tokens) == 1:
        markup = span.tokens[0].content
        if match := _HTML_HEADING.match(markup):
            inner = re.split(r"(?i)</h[1-6]", markup[match.end() :], maxsplit=1)[0]
            return Block("heading", start, end, commonmark.html_text(inner), int(match[1]))
    rows: list[list[str]] = []
    nested = []  # code and tables inside, which chunks keep whole
    in_row = False
    for token in span.tokens:
        if token.map and token.type in ("fence", "code_block", "table_open"):
            nested.append(lines.extent(*token.map))
        if token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
        if not in_row or token.type == "tr_open":
            rows.append([])
        if token.type == "inline":
            rows[-1].append(" ".join(commonmark.inline_text(token.content, references).split()))
        elif token.type == "html_block":
            rows[-1].append(commonmark.html_text(token.content))
        elif token.content:
            rows[-1].append(token.content.rstrip("\n"))
    text = "\n".join(" | ".join(row) for row in rows if any(row))
    if not span.tokens:
        text = lines.text(span.first, span.stop)
    protected = () if span.syntax in ("fence", "code_block", "table_open") else tuple(nested)
    level = span.level if span.kind == "heading" else 0
    return Block(span.kind, start, end, text, level, protected=protected)

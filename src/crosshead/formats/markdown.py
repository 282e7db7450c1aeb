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

_TITLE_FIELD = re.compile(r"""title *[:=] *(["']?)([^>|\s"'].*)\1""", re.I)
_TITLE_LINE = re.compile(r"[^\W_a-z][^\r\n]{0,78}[^\s.,:;…!]")
_GREETING = re.compile(r"(?:dear|hi|hello|hey)\b", re.I)
_BODY_CHARS = 150
_HTML_HEADING = re.compile(r"\s*(?:<(?:div|p|center|a)\b[^<>]*>\s*)*<h([1-6])\b[^<>]*>", re.I)


def read(data: bytes, name: str) -> Document:
    source, encoding = decode(data, name)
    lines = Lines(source)
    references: dict[str, Any] = {}
    spans = commonmark.parse(lines.texts, name, references)
    blocks = to_blocks(spans, lines, references, plain=False)
    title = title_of(lines, blocks)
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


def title_of(lines: Lines, blocks: tuple[Block, ...]) -> str:
    """The front matter's title, or else a lone top-level heading or title line at the start."""
    for line in lines.texts[: commonmark.front_matter_length(lines.texts)]:
        if match := _TITLE_FIELD.fullmatch(line.rstrip()):
            return match[2]
    tops = [block for block in blocks if block.level == 1]
    if len(tops) == 1 and tops[0] is blocks[0]:
        return tops[0].text
    return blocks[0].text if _has_title_line(lines.source, blocks) else ""


def _has_title_line(source: str, blocks: tuple[Block, ...]) -> bool:
    """A short line that is no sentence, alone above running text."""
    if len(blocks) < 2 or blocks[0].kind != "paragraph" or blocks[0].divisible:
        return False
    line = source[blocks[0].start : blocks[0].end].strip()
    body = next((block for block in blocks[1:4] if len(block.text) > _BODY_CHARS), None)
    return bool(body and _TITLE_LINE.fullmatch(line) and not _GREETING.match(line))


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
            walls.divide(span, lines, plain) if span.first in wall_lines else whole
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

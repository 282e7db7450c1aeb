"""A Markdown table of contents, between two comments, with the anchors that GitHub makes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from crosshead.formats import commonmark
from crosshead.formats.base import Edit, line_end
from crosshead.formats.commonmark import Lines, Span

OPENING, CLOSING = "<!-- toc -->", "<!-- tocstop -->"

_OPENING = re.compile(r"<!--\s*(?:toc\s*-->|START doctoc)", re.I)
_CLOSING = re.compile(r"<!--\s*(?:(?:tocstop|/toc|end ?toc)\s*-->|END doctoc)", re.I)
_ENTRY = re.compile(r"\s*(?:[-+*]|\d+[.)]) +\[.*\]\(#[^()]*\)\s*|\s*")
_CONTENTS = re.compile(r"(?:table of )?contents", re.I)


class _Heading(NamedTuple):
    text: str
    level: int
    line: int
    listed: bool  # not inside a quotation or list


def anchors(headings: Iterable[str]) -> Iterator[str]:
    """GitHub's anchor for each of a page's headings, in order."""
    repeats: dict[str, int] = {}
    for heading in headings:
        anchor = stem = "".join(filter(_stays_in_anchor, heading.lower())).replace(" ", "-")
        while anchor in repeats:
            repeats[stem] += 1
            anchor = f"{stem}-{repeats[stem]}"
        repeats[anchor] = 0
        yield anchor


def _stays_in_anchor(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def marked_lines(spans: list[Span], lines: Lines) -> range:
    """The lines of the table with its comments, or of a lone opening comment that asks for one."""
    found = range(0)
    for span in spans:
        if span.syntax != "html_block":
            continue
        if _OPENING.match(lines.texts[span.first].strip()):
            found = range(span.first, span.first + 1)
        elif found and _CLOSING.match(lines.texts[span.first].strip()):
            return range(found.start, span.first + 1)
    return found


def toc_edits(source: str, name: str) -> list[Edit]:
    """Refresh the table of contents, or add one above the first heading that it lists."""
    lines = Lines(source)
    references: dict[str, Any] = {}
    spans = commonmark.parse(lines.texts, name, references)
    marked = marked_lines(spans, lines)
    headings = list(_headings([span for span in spans if span.first not in marked], references))
    named = zip(headings, anchors(heading.text for heading in headings), strict=True)
    listed = [(heading, anchor) for heading, anchor in named if heading.listed and anchor]
    if len(listed) > 1 and [h for h, _ in listed if h.level == 1] == [listed[0][0]]:
        del listed[0]  # the page's title
    own = [heading for heading, _ in listed if _CONTENTS.fullmatch(heading.text)]
    listed = [entry for entry in listed if entry[0] not in own[:1]]
    table, end = ["", *_entries(listed), ""], line_end(source)
    if len(marked) > 1:
        start, stop = lines.starts[marked.start + 1], lines.starts[marked.stop - 1]
        return [Edit(start, stop, end.join([*table, ""]))]
    if not listed:
        return []
    if old := marked or (_unmarked_lines(spans, lines, own[0].line) if own else None):
        return [Edit(*lines.extent(old.start, old.stop), end.join([OPENING, *table, CLOSING]))]
    offset = lines.starts[listed[0][0].line]
    return [commonmark.lines_before(source, offset, [OPENING, *table, CLOSING], end)]


def _headings(spans: list[Span], references: dict[str, Any]) -> Iterator[_Heading]:
    for span in spans:
        for token, inline in zip(span.tokens, span.tokens[1:], strict=False):
            if token.type == "heading_open" and token.map:
                text = commonmark.inline_text(inline.content, references)
                yield _Heading(text, int(token.tag[1]), token.map[0], token.level == 0)


def _unmarked_lines(spans: list[Span], lines: Lines, heading_line: int) -> range | None:
    """A list of nothing but links into the page, right under a "Contents" heading."""
    below = next((span for span in spans if span.first > heading_line), None)
    if below and all(map(_ENTRY.fullmatch, lines.texts[below.first : below.stop])):
        return range(below.first, below.stop)
    return None


def _entries(listed: list[tuple[_Heading, str]]) -> Iterator[str]:
    above: list[int] = []  # a skipped level must not indent twice, which would make code
    for heading, anchor in listed:
        above = [level for level in above if level < heading.level]
        yield f"{'  ' * len(above)}- [{commonmark.escape(heading.text)}](#{anchor})"
        above.append(heading.level)

"""Markdown beyond CommonMark: constructs that reach over blank lines, and must stay whole."""

import re
from collections import defaultdict
from collections.abc import Iterator

from crosshead.document import BlockKind
from crosshead.formats.commonmark import Lines, Span
from crosshead.formats.walls import BULLET, WALL_CHARS

_TAG = re.compile(
    r"<(/?)((?i:details|table|blockquote|[uod]l|figure|aside|pre)|[A-Z][a-z]\w*)\b[^<>]*(?<!/)>"
)
_TEMPLATE = re.compile(
    r"^\{%-? *(end)?(\w+)|^\{\{[<%] *(/)?([\w-]+)|^\\(?:begin|(end))(\{\w+)", re.M
)
_COLONS = re.compile(r"^ {0,3}:{3,}[ \t]*(\S?)", re.M)
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) \w|=== "|\[\^[^\]]{1,100}\]:')
_BULLET = re.compile(rf"\s*{BULLET}")
_GRID = re.compile(r"\s*(?:\+[-=]{2}|[|│┌╔])")
_SCRIPT = re.compile(r"""import\b.{0,500}["'];?$|export (?:const|default|function) """)


def keep_whole(spans: list[Span], lines: Lines) -> list[Span]:
    """The spans, with each container, list, quotation or admonition joined into one."""
    closing = _containers(spans, lines)
    joined: list[Span] = []
    reach = -1
    for index, span in enumerate(spans):
        opening = lines.texts[span.first]
        if span.kind == "paragraph":
            if index > reach and _SCRIPT.match(opening):  # MDX: not shown to a reader
                continue
            _reclassify(span, lines)
        if joined and (index <= reach or _continues(joined[-1], span, lines)):
            last = joined[-1]
            last.stop = span.stop
            last.tokens += span.tokens
            if last.kind in ("paragraph", "heading"):
                last.kind = "quote"
        else:
            joined.append(span)
            if index in closing:
                span.kind = _container_kind(opening)
        reach = max(reach, closing.get(index, -1))
    return joined


def _container_kind(opening: str) -> BlockKind:
    if opening.startswith(("$$", "\\begin", "{% highlight", "<pre")):
        return "code"
    return "table" if opening.startswith("<table") else "quote"


def _reclassify(span: Span, lines: Lines) -> None:
    opening = lines.texts[span.first]
    short = lines.starts[span.stop] - lines.starts[span.first] < WALL_CHARS
    if _GRID.match(opening) and _GRID.match(lines.texts[span.stop - 1]):
        span.kind = "table"
    elif short and _BULLET.match(opening):
        span.kind = "list"
    elif short and _ADMONITION.match(opening):
        span.kind = "quote"


def _continues(last: Span, span: Span, lines: Lines) -> bool:
    opening = lines.texts[span.first]
    if last.kind == "heading" or span.kind == "heading":
        return False
    if last.kind == span.kind and span.kind in ("list", "quote"):
        return not any(text.strip() for text in lines.texts[last.stop : span.first])
    if span.syntax == "code_block":
        return last.kind in ("list", "quote") and last.syntax == "paragraph_open"
    return span.kind == "paragraph" and opening.startswith(": ")  # a definition, under its term


def _containers(spans: list[Span], lines: Lines) -> dict[int, int]:
    """For each span that opens a container, the one that closes it. An unclosed one is text."""
    opened: dict[str, list[int]] = defaultdict(list)
    closing = {}
    for index, span in enumerate(spans):
        if span.syntax in ("fence", "code_block"):
            continue
        for name, closes in _marks(lines.text(span.first, span.stop), span.syntax):
            if closes is False or (closes is None and not opened[name]):
                opened[name].append(index)
            elif opened[name] and (first := opened[name].pop()) < index:
                closing[first] = index
    return closing


def _marks(text: str, syntax: str) -> Iterator[tuple[str, bool | None]]:
    """Each container's name, and whether this closes it: None where both ends look alike."""
    for match in _TAG.finditer(text):
        if match[1] or syntax == "html_block":
            yield match[2].lower(), bool(match[1])
    for match in _TEMPLATE.finditer(text):
        yield "{" + (match[2] or match[4] or match[6]), bool(match[1] or match[3] or match[5])
    for match in _COLONS.finditer(text):
        yield ":::", not match[1]
    if text.count("$$") % 2 and (text.startswith("$$") or text.endswith("$$")):
        yield "$$", None

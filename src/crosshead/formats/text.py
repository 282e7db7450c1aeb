"""Plain text. It comes back as Markdown, and often holds some, so it is read as Markdown too,
except where a typist means something else: by an indent, an underline or a dash."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from markdown_it.token import Token

from crosshead.document import Document
from crosshead.formats import commonmark, markdown
from crosshead.formats.commonmark import Lines, Span
from crosshead.formats.decoding import decode
from crosshead.formats.walls import SENTENCE_END, UNWRAPPED_CHARS

write = markdown.write

_MAX_HEADING_CHARS = 100
_MAX_ITEM_CHARS = 500  # of unindented lines that may still belong to the list item above them
_UNDERLINE = re.compile(r"([~^*+#])\1{3,}")
_ITEM = re.compile(r"[-+*]\s|\d{1,9}[.)]\s")
_MARKED = re.compile(rf"\s|$|>|{_ITEM.pattern}")
_CODE_MARK = re.compile(r"[{}\[\]()=<>_/\\#$|]|\S {3}")


def read(data: bytes, name: str) -> Document:
    source, encoding = decode(data, name)
    lines = Lines(source)
    minor = _minor_underlines(lines.texts)
    masked = [
        "---" if n in minor else text if text.strip() else "" for n, text in enumerate(lines.texts)
    ]
    references: dict[str, Any] = {}
    spans: list[Span] = []
    for span in commonmark.parse(masked, name, references):
        if span.kind == "heading" and span.stop - span.first > 1:
            span.level = 3 if span.stop - 1 in minor else span.level
            spans += _underlined(span, lines)
        elif span.kind in ("list", "quote"):
            spans += _without_running_text(span, lines)
        else:
            spans.append(span)
    blocks = markdown.to_blocks(_with_indented_prose(spans, lines), lines, references, plain=True)
    title, blocks = markdown.split_title(lines, blocks)
    return Document(source, blocks, "text", name, title, encoding=encoding, original=data)


def _minor_underlines(texts: list[str]) -> set[int]:
    """Rows of `~` and the like that are as long as the lone line above them."""
    return {
        n
        for n in range(1, len(texts))
        if _UNDERLINE.fullmatch(rule := texts[n].rstrip())
        and texts[n - 1][:1].isalnum()
        and len(texts[n - 1].rstrip()) == len(rule)
        and (n == 1 or not texts[n - 2].strip())
    }


def _underlined(span: Span, lines: Lines) -> Iterator[Span]:
    """Markdown makes a heading of the whole paragraph above a rule; a typist means one line."""
    last = span.stop - 2
    title, rule = lines.texts[last].strip(), lines.texts[last + 1].strip()
    first = last - (last > span.first and lines.texts[last - 1].strip() == rule)  # ruled above too
    fitted = abs(len(title) - len(rule)) <= 2 and not SENTENCE_END.search(title[-20:])
    if len(title) > _MAX_HEADING_CHARS or (first > span.first and not fitted):
        yield Span("paragraph", span.first, span.stop - 1)
        return
    if first > span.first:
        yield Span("paragraph", span.first, first)
    content = Token("inline", "", 0, content=title)
    yield Span("heading", first, span.stop, span.syntax, span.level, [content])


def _without_running_text(span: Span, lines: Lines) -> Iterator[Span]:
    """In a text without blank lines, Markdown lets one dash turn all that follows into a list."""
    texts, first = lines.texts, span.first
    for marked, group in groupby(
        range(span.first, span.stop), lambda n: bool(_MARKED.match(texts[n]))
    ):
        run = list(group)
        opening = next((n for n in run if _opens_sentence(texts[n - 1], texts[n])), run[0])
        if not marked and lines.starts[run[-1] + 1] - lines.starts[opening] > _MAX_ITEM_CHARS:
            yield Span(span.kind, first, opening)
            yield Span("paragraph", opening, first := run[-1] + 1)
    if first == span.first:
        yield span
        return
    while first < span.stop and not texts[first].strip():
        first += 1
    if first < span.stop:
        yield Span(span.kind, first, span.stop)


def _opens_sentence(above: str, line: str) -> bool:
    ended = (
        SENTENCE_END.search(above[-20:])
        or len(above) < 0.6 * len(line)
        or len(above) > UNWRAPPED_CHARS
    )
    return bool(ended) and not line[:1].islower()


def _with_indented_prose(spans: list[Span], lines: Lines) -> list[Span]:
    """An indent marks code or a quotation only where most of the text has none."""
    sizes = {True: 0, False: 0}
    indented_until = -1
    for span in spans:
        if span.syntax == "code_block":
            indented_until = span.stop
        if span.kind == "paragraph" or span.syntax == "code_block":
            sizes[span.first <= indented_until] += (
                lines.starts[span.stop] - lines.starts[span.first]
            )
    if sizes[True] <= max(sizes[False], _MAX_ITEM_CHARS):
        return spans
    found: list[Span] = []
    for span in spans:
        if span.syntax == "code_block" and _is_prose(lines.texts[span.first : span.stop]):
            numbers = range(span.first, span.stop)
            for filled, group in groupby(numbers, lambda n: bool(lines.texts[n].strip())):
                if filled:
                    run = list(group)
                    is_item = _ITEM.match(lines.texts[run[0]].lstrip())
                    found.append(Span("list" if is_item else "paragraph", run[0], run[-1] + 1))
        elif found and found[-1].stop == span.first and found[-1].kind == span.kind == "paragraph":
            found[-1].stop = span.stop  # under its indented first line
        else:
            found.append(span)
    return found


def _is_prose(texts: list[str]) -> bool:
    text = " ".join(map(str.strip, texts))
    wordy = SENTENCE_END.search(text[-20:]) or len(text.split()) > 6 * sum(map(bool, texts))
    return bool(wordy) and len(_CODE_MARK.findall(text)) <= len(text) / 25

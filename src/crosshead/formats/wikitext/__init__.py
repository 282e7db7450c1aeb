"""MediaWiki's wikitext. A new heading is a line of its own, outside every bracket and tag."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from crosshead.document import Block, BlockKind, Document, Section
from crosshead.formats.base import line_end, new_headings, splice
from crosshead.formats.decoding import decode
from crosshead.formats.wikiplain import plain_text, split_sections
from crosshead.formats.wikitext.lines import top_level_lines

_REDIRECT = re.compile(r"\s*+#\w++:?\s*+\[\[[^\]\n]*+\]\]\s*+(?:\{\{|\[\[|\Z)")
_OPENINGS: dict[BlockKind, re.Pattern[str]] = {
    "table": re.compile(r"[\s:]*+(?:\{\||<table\b)|[|!]", re.IGNORECASE),
    "list": re.compile(r"[*#;:]|<[oud]l\b", re.IGNORECASE),
    "code": re.compile(r" ++[^\s{<\[]|<(?:pre|source|syntaxhighlight)\b", re.IGNORECASE),
    "quote": re.compile(r"<(?:blockquote|poem)\b", re.IGNORECASE),
    "paragraph": re.compile(""),
}
_LONG_LINE = 200  # characters
_CLOSED = re.compile(r"(?:[.!?][\"”)]?|</ref>|/>|\}\})\s*$")
_CODE_TAG = re.compile(r"</?(?:pre|source|syntaxhighlight)\b[^<>]*+>", re.IGNORECASE)
_ROW = re.compile(r"^[ \t:]*+(?:\{\||\|-|\|\}).*+", re.MULTILINE)
_CELL = re.compile(r"(?:^[|!]\+?|\|\||!!)(?:[^|\[{\n=]*+=[^|\[{\n]*+\|(?!\|))?", re.MULTILINE)
_MARKUP = re.compile(r"[\[\]{}<>|]|^=|=$|&(?=#?\w+;)|'(?=')|~(?=~~)|_(?=_)")


def read(data: bytes, name: str) -> Document:
    source, encoding = decode(data, name)
    blocks = () if _REDIRECT.match(source) else tuple(_blocks(source))
    return Document(source, blocks, "wikitext", name, encoding=encoding, original=data)


def write(document: Document, sections: Iterable[Section]) -> bytes:
    newline = line_end(document.source)
    edits = []
    for _, block, section in new_headings(document, sections):
        marks = "=" * min(max(section.level, 1), 6)
        text = _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(section.heading.split()))
        edits.append((block.start, block.start, f"{marks} {text} {marks}{newline}"))
    return splice(document, edits)


def _blocks(source: str) -> Iterator[Block]:
    above: int | None = None  # the start of the pictures and templates right above a block
    first = True
    for block in _runs(source):
        if block is None:
            above = None
        elif not block.text:
            above = block.start if above is None else above
        else:
            # {{Main|...}} belongs to the text below it, but an infobox stays above everything.
            stays = above is None or first or block.kind == "heading"
            yield block if stays else replace(block, start=above or 0)
            above, first = None, False


def _runs(source: str) -> Iterator[Block | None]:
    """Each run of lines of one kind, without text if it has no prose; None for a blank line."""
    run: Block | None = None
    for start, end in top_level_lines(source):
        line = _line_block(source[start:end], start)
        if run and line and _continues(run, line):
            run = replace(run, end=end, text=line.text or run.text)
            continue
        if run:
            yield _with_text(run, source)
        if line is None:
            yield None
        run = line
    if run:
        yield _with_text(run, source)


def _continues(run: Block, line: Block) -> bool:
    """Whether `line` belongs to `run`, whose text is for now its last line of prose."""
    if run.level or not run.text:
        return False
    if not line.text:  # a template between two lines of a paragraph or list does not part them
        return True
    # Pasted text has a line for each paragraph, and no blank ones.
    whole = run.kind == "paragraph" and len(run.text) > _LONG_LINE and _CLOSED.search(run.text[-9:])
    return line.kind == run.kind and not whole


def _line_block(line: str, start: int) -> Block | None:
    if not line.strip():
        return None
    end = start + len(line)
    if line.startswith("=") and len(parts := split_sections(line)) > 1:
        return Block("heading", start, end, parts[1].heading or line.strip(), parts[1].level)
    kind = next(kind for kind, opening in _OPENINGS.items() if opening.match(line))
    only_markup = kind == "paragraph" and not line[0].isalnum() and not plain_text(line)
    return Block(kind, start, end, "" if only_markup else line)


def _with_text(run: Block, source: str) -> Block:
    if run.level or not run.text:
        return run
    wikitext = re.sub(r"\r\n?", "\n", source[run.start : run.end])
    if run.kind == "table":
        rows = ("\t".join(map(_cell_text, _CELL.split(row)[1:])) for row in _ROW.split(wikitext))
        return replace(run, text="\n".join(row for row in rows if row.strip()))
    if run.kind == "code" and wikitext.startswith("<"):
        return replace(run, text=_CODE_TAG.sub("", wikitext).strip("\n"))
    return replace(run, text=plain_text(wikitext))


def _cell_text(cell: str) -> str:
    return " ".join(plain_text(cell).split())

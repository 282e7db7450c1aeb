"""Markdown's syntax: which lines form which block, and what a reader sees of inline markup."""

import functools
import html
import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from crosshead.document import BlockKind
from crosshead.errors import InputError
from crosshead.formats.base import Edit

MAX_NESTING = 100  # a list counts twice: for itself and for its item

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER_ENDS = {"---": ("---", "..."), "+++": ("+++",)}
_FIELD = re.compile(r"""[\w"'$@-][\w"'. -]{0,60}[:=]|\[[\w.\[\]]+\]$|\{""")
_INLINE_MARK = re.compile(r"[\\`*_\[<&~]")
_SPECIAL = re.compile(r"[\\`*_\[\]<>~]|&(?=#?\w+;)")
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S | re.I)
# The inline parser slows down on very long paragraphs, so it is given pieces.
_PIECE = re.compile(r".{1,4000}(?:\s|\Z)|.{1,4000}", re.S)
_KINDS: dict[str, BlockKind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "blockquote_open": "quote",
    "table_open": "table",
    "fence": "code",
    "code_block": "code",
    "html_block": "code",
}


class Lines:
    """A text's lines, numbered as the parser numbers them, with their offsets."""

    def __init__(self, source: str) -> None:
        whole = _LINE.findall(source)
        self.source = source
        self.texts = [line.rstrip("\r\n") for line in whole]
        self.starts = [0, *accumulate(map(len, whole))]

    def extent(self, first: int, stop: int) -> tuple[int, int]:
        """The offsets of a range of lines, without the last line end."""
        return self.starts[first], self.starts[stop - 1] + len(self.texts[stop - 1])

    def text(self, first: int, stop: int) -> str:
        return "\n".join(self.texts[first:stop])


@dataclass(slots=True)
class Span:
    """The lines from `first` up to `stop` that form one top-level block."""

    kind: BlockKind
    first: int
    stop: int
    syntax: str = ""  # the parser's name for it
    level: int = 0
    tokens: list[Token] = field(default_factory=list)


@functools.cache
def _block_parser() -> MarkdownIt:
    return (
        MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 4}).enable("table").disable("inline")
    )


@functools.cache
def _inline_parser(literal: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough")
    return parser.disable(["emphasis", "html_inline"]) if literal else parser


def front_matter_length(lines: list[str]) -> int:
    """How many lines the YAML or TOML front matter takes."""
    ends = _FRONT_MATTER_ENDS.get(lines[0].rstrip(), ()) if lines else ()
    last = next((n for n in range(1, len(lines)) if lines[n].rstrip() in ends), 0) if ends else 0
    fields = [line.strip() for line in lines[1:last] if line.strip()[:1] not in ("", "#")]
    return last + 1 if last and (not fields or _FIELD.match(fields[0])) else 0


def parse(lines: list[str], name: str, references: dict[str, Any]) -> list[Span]:
    """The top-level blocks after the front matter. Link definitions go into `references`."""
    skipped = front_matter_length(lines)
    body = "\n" * skipped + "\n".join(lines[skipped:]) + "\n"
    spans: list[Span] = []
    for token in _block_parser().parse(body, references):
        if token.level > MAX_NESTING + 1 and token.map:  # deeper still, the parser drops text
            cause = f"is nested over {MAX_NESTING // 2} lists or {MAX_NESTING} quotations deep"
            raise InputError(name, f"{cause}; flatten it", token.map[0] + 1)
        if token.level == 0 and token.map and token.type in _KINDS:
            first, stop = token.map
            while stop > first + 1 and not lines[stop - 1].strip():
                stop -= 1
            level = int(token.tag[1]) if token.type == "heading_open" else 0
            spans.append(Span(_KINDS[token.type], first, stop, token.type, level))
        if spans and token.type != "hr":
            spans[-1].tokens.append(token)
    return spans


def inline_text(markup: str, references: dict[str, Any], *, literal: bool = False) -> str:
    """What a reader sees. With `literal`, `*`, `_` and `<` are taken as they stand."""
    if not _INLINE_MARK.search(markup):
        return markup
    seen = []
    for piece in _PIECE.findall(markup):
        for token in _inline_parser(literal).parseInline(piece, references)[0].children or ():
            if token.type in ("text", "text_special", "code_inline"):
                seen.append(token.content)
            elif token.type.endswith("break") or token.content.startswith("<br"):
                seen.append("\n")
    return "".join(seen)


def html_text(markup: str) -> str:
    return " ".join(html.unescape(_UNSEEN.sub("", markup)).split())


def escape(text: str) -> str:
    """One line of inline Markdown that reads as `text`, with no backslash unless it needs any."""
    text = " ".join(text.split())
    if "<" in text or "[" in text or "]" in text or inline_text(text, {}) != text:
        return _SPECIAL.sub(r"\\\g<0>", text)
    return text


def heading_line(text: str, level: int) -> str:
    escaped = re.sub(r"(?<!\S)#+$", r"\\\g<0>", escape(text))  # else taken for closing marks
    return f"{'#' * min(max(level, 1), 6)} {escaped}"


def lines_before(source: str, offset: int, lines: list[str], usual_end: str) -> Edit:
    """Put `lines` before the line that starts at `offset`, with a blank line on either side."""
    end = next((end for end in ("\r\n", "\n", "\r") if source.endswith(end, 0, offset)), "")
    above = offset - len(end)
    while above and source[above - 1] in " \t":
        above -= 1
    touches = bool(end) and above > 0 and source[above - 1] not in "\r\n"
    return Edit(offset, offset, (end or usual_end).join([*[""] * touches, *lines, "", ""]))

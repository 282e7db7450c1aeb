"""Wikitext as the prose that a reader sees.

Dumps are full of markup that is never closed. Backtracking parsers take quadratic time on it, or
let it swallow the headings that follow, so each pass here reads forward once.
"""

import html
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from crosshead.formats.wikitemplates import render_template

MAX_DEPTH = 60  # of templates and links; brackets deeper than this are dropped

_NOT_PROSE = (
    "ref|references|gallery|imagemap|timeline|table|math|chem|ce|score|graph|hiero|pre|source|"
    "syntaxhighlight|includeonly|templatedata|mapframe|maplink|inputbox|categorytree|script|style"
)
_OPAQUE = re.compile(rf"<!--|<(nowiki|{_NOT_PROSE})(?=[\s/>])[^<>]*>", re.IGNORECASE)
_PARAMETER = re.compile(r"\{\{\{[^{}]*\}\}\}")
_BRACKET = re.compile(r"(\{\{|\}\}|\[\[(?!\[)|\]\]|\|)")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ *+([^\[\]\n]*+)\]")
_TAG = re.compile(
    r"</?(?:(br|p|div|li|hr|blockquote|center|poem|[ou]l|d[ldt]|t[rdh]|h[1-6])|[abipqsu]|abbr|bdi|"
    r"big|cite|code|del|dfn|em|font|ins|kbd|mark|noinclude|onlyinclude|r[bpt]|ruby|samp|section|"
    rf"small|span|strike|strong|su[bp]|templatestyles|time|tt|var|wbr|nowiki|{_NOT_PROSE})"
    r"(?=[\s/>])[^<>]*>",
    re.IGNORECASE,
)
_SWITCH = re.compile(r"__([^\W\d_]{2,30}(?:_[^\W\d_]{2,30}){0,3})__")
_QUOTES = re.compile(r"('{2,})")
_MEDIA = re.compile(r"\.(jpe?g|png|gif|svg|tiff?|webp|webm|og[gva]|wav|mp3|flac|midi?|pdf|djvu)$")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+){0,2}|simple")
# Known without a dump's own list of namespaces.
_HIDDEN = frozenset(
    {"file", "image", "category", "kategorie", "catégorie", "categoría", "categoria", "категория"}
)
_LEFTOVERS = (  # of a pronunciation or a citation that was dropped
    (re.compile(r"\([ ,;]+"), "("),
    (re.compile(r"(?<![ ,;])[ ,;]+\)"), ")"),
    (re.compile(r" \(\)"), ""),
    (re.compile(r" ([,.;])(?= |$)"), r"\1"),
)


@dataclass(frozen=True, slots=True)
class WikiSection:
    heading: str  # "" for the lead
    level: int  # the number of = signs; 1 for the lead
    text: str  # a blank line between paragraphs, and a line for each item of a list
    has_prose: bool  # more than lists


def plain_text(wikitext: str) -> str:
    """All the prose of a page, or of a piece of one, without its headings."""
    return "\n\n".join(section.text for section in split_sections(wikitext) if section.text)


def split_sections(wikitext: str, hidden: Collection[str] = ()) -> list[WikiSection]:
    """The lead, then each heading with its text.

    `hidden` has this wiki's names for the file and category namespaces, in lower case.
    """
    text = _without_opaque(re.sub(r"\r\n?", "\n", wikitext))
    text = _expand_brackets(_EXTERNAL_LINK.sub(r"\1", _PARAMETER.sub("", text)), hidden)
    text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    drafts = [_Draft("", 1)]
    for line in _outside_tables(text):
        if level := _heading_level(line):
            drafts.append(_Draft(_inline(line[level:-level].strip("= ")), level))
        else:
            drafts[-1].add(line)
    return [draft.finish() for draft in drafts]


@dataclass
class _Draft:
    heading: str
    level: int
    pieces: list[str] = field(default_factory=list)
    previous: str = ""  # the kind of the last line: "prose", "item" or "" for a blank one
    has_prose: bool = False

    def add(self, line: str) -> None:
        kind = "item" if line.startswith(("*", "#", ";", ":")) else "prose"
        words = _inline(line.lstrip("*#;:").removeprefix("----"))
        if not any(map(str.isalnum, words)):
            self.previous = ""
            return
        if self.pieces:
            self.pieces.append("\n\n" if kind != self.previous else "\n" if kind == "item" else " ")
        self.pieces.append(words)
        self.previous = kind
        self.has_prose |= kind == "prose"

    def finish(self) -> WikiSection:
        return WikiSection(self.heading, self.level, "".join(self.pieces), self.has_prose)


def _without_opaque(text: str) -> str:
    """Take out comments, and the tags whose content is not wikitext or not prose."""
    pieces: list[str] = []
    never_closed = set()
    position = 0
    while opening := _OPAQUE.search(text, position):
        pieces.append(text[position : opening.start()])
        position, name = opening.end(), (opening[1] or "").lower()
        if opening[0].endswith("/>") or name in never_closed:
            continue
        # A reference cannot hold another, so a second one shows that the first was left open.
        pattern = r"</ref\s*>|(<ref[\s>])" if name == "ref" else rf"</{name}\s*>" if name else "-->"
        closing = re.compile(pattern, re.IGNORECASE).search(text, position)
        if closing is None and not name:
            return "".join(pieces)  # as on the wiki, an open comment hides the rest
        if closing is None:
            never_closed.add(name)
        elif not closing.lastindex:
            content = text[position : closing.start()]
            if name == "nowiki" or (name == "math" and not re.search(r"[\\{\n]", content)):
                pieces.append(re.sub(r"[][{}|<>'=*#:;_!]", lambda c: f"&#{ord(c[0])};", content))
            position = closing.end()
    return "".join(pieces) + text[position:]


@dataclass(slots=True)
class _Open:
    """A template or link that is being read: its fields so far, each as pieces of text."""

    bracket: str
    fields: list[list[str]]

    def texts(self) -> list[str]:
        return ["".join(pieces) for pieces in self.fields]


def _expand_brackets(text: str, hidden: Collection[str]) -> str:
    """Replace templates and links by their text, the innermost first."""
    stack = [_Open("", [[]])]

    def abandon() -> None:
        unclosed = stack.pop()
        stack[-1].fields[-1].append("|".join(unclosed.texts()))

    for token in _BRACKET.split(text):
        top = stack[-1]
        if token in ("{{", "[["):
            if len(stack) <= MAX_DEPTH:
                stack.append(_Open(token, [[]]))
        elif token == "|" and top.bracket:
            top.fields.append([])
        elif token == "]]":
            if top.bracket == "[[":
                stack.pop()
                stack[-1].fields[-1].append(_link_text(top.texts(), hidden))
        elif token == "}}":
            if any(frame.bracket == "{{" for frame in stack):
                while stack[-1].bracket != "{{":
                    abandon()
                fields, before = stack.pop().texts(), stack[-1].fields[-1]
                in_sentence = bool(before and re.search(r"[\w,][ (]{1,2}\Z", before[-1][-3:]))
                before.append(render_template(fields, in_sentence))
        elif token:
            top.fields[-1].append(token)
    while len(stack) > 1:
        abandon()
    return stack[0].texts()[0]


def _link_text(fields: list[str], hidden: Collection[str]) -> str:
    target, label = fields[0].strip(), "|".join(fields[1:])
    prefix, colon, _ = target.partition(":")
    if colon and prefix:
        namespace = prefix.strip().lower()
        if namespace in _HIDDEN or namespace in hidden or _MEDIA.search(target.lower()):
            return ""
        if not label and _LANGUAGE.fullmatch(prefix):
            return ""
    return label or target.lstrip(":")


def _heading_level(line: str) -> int:
    if not line.startswith("=") or not line.strip("="):
        return 0
    return min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")), 6)


def _outside_tables(text: str) -> Iterator[str]:
    depth = 0
    for line in map(str.strip, text.split("\n")):
        if line.lstrip(": ").startswith("{|"):
            depth += 1
        elif line.startswith("|}"):
            depth = max(depth - 1, 0)
        elif _heading_level(line):
            depth = 0  # a table that was left open ends with its section
        # Rows also stand alone, where a template opened their table.
        yield "" if depth or line.startswith(("|", "!")) else line


def _without_quotes(line: str) -> str:
    """Drop the marks of bold and italics, which never reach past their line."""
    pieces = _QUOTES.split(line)
    marks = [len(mark) for mark in pieces[1::2]]
    # In ''Iliad'''s the third mark is an apostrophe.
    possessive = marks.count(2) % 2 == 1 and marks.count(3) % 2 == 1
    for index in reversed(range(1, len(pieces), 2)):
        apostrophe = possessive and len(pieces[index]) == 3
        possessive &= not apostrophe
        pieces[index] = "'" if apostrophe or len(pieces[index]) == 4 else ""
    return "".join(pieces)


def _inline(line: str) -> str:
    line = _SWITCH.sub(lambda switch: "" if switch[1].isupper() else switch[0], line)
    line = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), _without_quotes(line))
    line = " ".join(line.split())
    for pattern, replacement in _LEFTOVERS:
        line = pattern.sub(replacement, line)
    return line

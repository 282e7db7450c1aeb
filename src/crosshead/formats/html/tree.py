"""A page as a tree whose nodes know their offsets.

The HTML libraries either forget offsets or take quadratic time on open tags. This follows the
standard's rules for the end tags that may be left out, which is what finding paragraphs needs.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass, field

from crosshead.errors import InputError
from crosshead.formats.base import MAX_NESTING

MAX_TAGS = 2_000_000
_MAX_INLINE_DEPTH = 100  # old pages open <font> on every line and never close it


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = words("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | words(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li main menu nav ol p pre section summary table ul xmp "
    "caption tbody td tfoot th thead tr"
)
# The tree's root stands for html, head and body, whose own tags may be missing or repeated.
_VOID = words(
    "area base br col embed frame hr img input link meta param source track wbr html head body"
)
_RAW = words("iframe noembed noframes script style textarea title xmp")
_ALWAYS_NESTED = BLOCKS | _RAW
_TABLE_PARTS = words("caption table tbody td tfoot th thead tr")
_SCOPE = words("button caption object table td template th")
_ENCLOSING = words("audio button canvas math noscript object select svg template video")
_ROWS = words("tbody tfoot thead")
# A start tag closes the open elements of the first set, unless one of the second lies between.
_CLOSES = {
    "a": (words("a"), _SCOPE),
    "li": (words("li"), _SCOPE | words("ul ol menu")),
    **dict.fromkeys(("dd", "dt"), (words("dd dt"), _SCOPE | {"dl"})),
    **dict.fromkeys(("td", "th"), (words("td th caption"), words("table"))),
    "tr": (words("tr td th caption"), words("table")),
    **dict.fromkeys(_ROWS, (_ROWS | words("tr td th caption"), words("table"))),
}

_TAG = re.compile(
    r"""<(?:!--(?:-?>|.*?(?:--!?>|\Z))
         |(?P<slash>/?)(?P<name>[a-zA-Z][^\s/>]*+)
          (?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+)>?
         |[!?/][^>]*+>?)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_ENTITY = re.compile(r"&(?:#\w{1,8}+|\w{1,32}+);?")


@dataclass(slots=True, eq=False)
class Node:
    tag: str  # "" for text
    start: int
    end: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    weight: int = 0  # characters of text, apart from headings, so that adding some changes nothing
    link_weight: int = 0
    holds_blocks: bool = False


def parse(source: str, name: str) -> Node:
    builder = _Builder(name, len(source))
    position = 0
    for _ in range(MAX_TAGS):
        match = _TAG.search(source, position)
        builder.add_text(source, position, match.start() if match else len(source))
        if not match:
            builder.close(1, len(source), len(source))
            return builder.stack[0]
        position, tag = match.end(), (match["name"] or "").lower()
        if not tag:
            continue
        if match["slash"]:
            builder.end_tag(tag, match.start(), position)
            continue
        node = Node(tag, match.start(), position, _attributes(match["attributes"]))
        empty = tag in _VOID or (tag != "p" and match[0].endswith(('"/>', " />", f"<{tag}/>")))
        builder.start_tag(node, empty)
        if tag in _RAW and not empty:
            end = re.compile(rf"</{tag}(?=[\s/>])|\Z", re.IGNORECASE).search(source, position)
            stop = end.start() if end else len(source)
            if tag in ("title", "xmp"):
                builder.add_text(source, position, stop)
            position = stop
    raise InputError(name, f"has more than {MAX_TAGS:,} tags: split it into smaller pages")


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _attributes(text: str) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(text)
    return {key.lower(): _unescape("".join(value)) for key, *value in reversed(pairs)}


class _Builder:
    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.stack = [Node("body", 0, size)]
        self.open: Counter[str] = Counter()

    def add_text(self, source: str, start: int, end: int) -> None:
        """Leading space is a node of its own, so that a paragraph starts at its first word."""
        middle = end - len(source[start:end].lstrip())
        for left, right in ((start, middle), (middle, end)):
            if left < right:
                text = _unescape(source[left:right])
                self.stack[-1].children.append(Node("", left, right, text=text))
                self.stack[-1].weight += len(text.strip())

    def start_tag(self, node: Node, empty: bool) -> None:
        if node.tag in BLOCKS:
            self._close_implied(words("p"), _SCOPE, node.start)
            if self.stack[-1].tag in HEADINGS and node.tag in HEADINGS | {"p"}:
                self.close(len(self.stack) - 1, node.start, node.start)
        if node.tag in _CLOSES:
            self._close_implied(*_CLOSES[node.tag], node.start)
        self.stack[-1].children.append(node)
        self.stack[-1].holds_blocks |= node.tag in BLOCKS
        if empty or (node.tag not in _ALWAYS_NESTED and len(self.stack) > _MAX_INLINE_DEPTH):
            return
        if len(self.stack) > MAX_NESTING:
            cause = (
                f"nests elements more than {MAX_NESTING} deep: close the tags that are left open"
            )
            raise InputError(self.name, cause)
        self.stack.append(node)
        self.open[node.tag] += 1

    def end_tag(self, tag: str, start: int, end: int) -> None:
        if tag in _TABLE_PARTS:
            barriers = words("table")
        else:  # in <b><p>one</b> two</p>, the paragraph goes on
            barriers = _SCOPE if tag in BLOCKS or tag in _ENCLOSING or "-" in tag else BLOCKS
        if depth := self._find(HEADINGS if tag in HEADINGS else words(tag), barriers):
            self.close(depth, start, end)

    def close(self, depth: int, start: int, end: int) -> None:
        """End the element at `depth` with the tag at start:end, and those inside it before."""
        while len(self.stack) > depth:
            node = self.stack.pop()
            parent = self.stack[-1]
            node.end = end if len(self.stack) == depth else start
            self.open[node.tag] -= 1
            if node.tag in HEADINGS or node.tag == "title":
                node.weight = node.link_weight = 0
            elif node.tag == "a" and "href" in node.attributes:
                node.link_weight = node.weight
            parent.weight += node.weight
            parent.link_weight += node.link_weight
            parent.holds_blocks |= node.holds_blocks

    def _close_implied(self, tags: frozenset[str], barriers: frozenset[str], at: int) -> None:
        while depth := self._find(tags, barriers):
            self.close(depth, at, at)

    def _find(self, tags: frozenset[str], barriers: frozenset[str]) -> int:
        if any(self.open[tag] for tag in tags):
            for depth in range(len(self.stack) - 1, 0, -1):
                if self.stack[depth].tag in tags:
                    return depth
                if self.stack[depth].tag in barriers:
                    break
        return 0

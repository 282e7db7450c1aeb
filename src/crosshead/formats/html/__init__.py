"""HTML. New headings are spliced into the page's own bytes, in its main content only."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import count

from crosshead.document import Document, Section
from crosshead.formats.base import line_end, new_headings, splice
from crosshead.formats.decoding import decode
from crosshead.formats.html.content import blocks_of, descendants, text_of
from crosshead.formats.html.tree import parse
from crosshead.formats.toc import anchors

_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\b|\?xml)[^<>]*?(?:charset|encoding)\s*+=[\s"']*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_HEAD_BYTES = 65_536
_INDENT = re.compile(r"[\r\n]([ \t]*+)\Z")


def read(data: bytes, name: str) -> Document:
    declared = next(filter(None, _CHARSET.findall(data[:_HEAD_BYTES])), b"").decode()
    source, encoding = decode(data, name, declared)
    page = parse(source, name)
    tab = next((node for node in descendants(page) if node.tag in ("title", "svg")), None)
    tab_title = text_of([tab]) if tab and tab.tag == "title" else ""
    blocks = tuple(blocks_of(page))
    title = next((block.text for block in blocks if block.level == 1), tab_title)
    return Document(source, blocks, "html", name, title, encoding=encoding, original=data)


def write(document: Document, sections: Iterable[Section]) -> bytes:
    source, newline = document.source, line_end(document.source)
    headings = new_headings(document, sections)
    ids = _unused_ids(document, [section.heading for _, _, section in headings])
    edits = []
    for (_, block, section), id_ in zip(headings, ids, strict=True):
        tag = f"h{min(max(section.level, 1), 6)}"
        text = html.escape(" ".join(section.heading.split()), quote=False)
        # Before a block that starts its line, the heading gets a line of its own.
        indent = _INDENT.search(f"\n{source[max(block.start - 200, 0) : block.start]}")
        after = newline + indent[1] if indent else ""
        edits.append((block.start, block.start, f'<{tag} id="{id_}">{text}</{tag}>{after}'))
    return splice(document, edits)


def _unused_ids(document: Document, headings: list[str]) -> Iterator[str]:
    taken = {
        node.attributes.get(key, "").lower()
        for node in descendants(parse(document.source, document.name))
        for key in ("id", "name")
    }
    for anchor in anchors(headings):
        stem = anchor.strip("-") or "section"
        candidates = (f"{stem}-{number}" if number else stem for number in count())
        taken.add(id_ := next(candidate for candidate in candidates if candidate not in taken))
        yield id_

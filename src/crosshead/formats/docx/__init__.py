"""Word documents. New headings are new paragraphs; nothing that is there is changed."""

import re
from collections.abc import Iterable

from lxml import etree

from crosshead.document import Block, Document, Section
from crosshead.formats.base import new_headings
from crosshead.formats.docx.body import Body
from crosshead.formats.docx.package import Package
from crosshead.formats.docx.styles import Styles

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def read(data: bytes, name: str) -> Document:
    """The source is the title and the blocks, with a blank line between them."""
    _, body = _open(Package(data, name))
    texts = [body.title] if body.title else []
    start = sum(len(text) + 2 for text in texts)
    blocks = []
    for passage in body.passages:
        texts.append(text := ("\n\n" if passage.kind == "paragraph" else "\n").join(passage.texts))
        blocks.append(Block(passage.kind, start, start + len(text), text, passage.level))
        start += len(text) + 2
    return Document("\n\n".join(texts), tuple(blocks), "docx", name, body.title, original=data)


def write(document: Document, sections: Iterable[Section]) -> bytes:
    headings = new_headings(document, sections)
    if not headings:
        return document.original
    package = Package(document.original, document.name)
    root, body = _open(package)
    styles = body.styles
    anchors = {b.start: p.anchor for b, p in zip(document.blocks, body.passages, strict=True)}
    authors = {passage.level: passage.style_id for passage in reversed(body.passages)}
    for _, block, section in headings:
        level = min(max(section.level, 1), 9)
        style_id = styles.heading_id(level, authors.get(level, ""))
        paragraph = styles.add(anchors[block.start].getparent(), "p")
        properties = styles.add(paragraph, "pPr")
        styles.add(properties, "pStyle", val=style_id)
        if styles.look(style_id).outline != level:  # the navigation pane goes by this alone
            styles.add(properties, "outlineLvl", val=str(level - 1))
        text = styles.add(styles.add(paragraph, "r"), "t")
        text.text = " ".join(_NOT_XML.sub(" ", section.heading).split())
        anchors[block.start].addprevious(paragraph)
    package.replace(package.main, root)
    if styles.changed and (part := package.related(package.main, "styles")[0]):
        package.replace(part, styles.root)
    elif styles.changed:
        package.add_styles(styles.root)
    return package.to_bytes()


def _open(package: Package) -> tuple[etree._Element, Body]:
    root = package.xml(package.main)
    namespace = root.tag[1:].partition("}")[0]  # Strict documents have one of their own
    content = next(root.iterchildren(f"{{{namespace}}}body"), None)
    if content is None or "wordprocessingml" not in namespace:
        raise package.damaged("it has no body")
    part, _ = package.related(package.main, "styles")
    body = Body(Styles(package.xml(part) if part else None, namespace))
    body.read(content)
    body.find_typed_title()
    return root, body

"""The body of a Word document as passages, each with the element that a heading goes before."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from crosshead.document import BlockKind
from crosshead.formats.docx.styles import Look, Styles
from crosshead.formats.masthead import typed_title

_UNREAD = frozenset(
    {
        "AlternateContent",
        "del",
        "drawing",
        "moveFrom",
        "object",
        "pPr",
        "pict",
        "rPr",
        "rt",
        "sdtPr",
    }
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GENERATED_PARTS = ("Table of Contents", "Cover Pages", "Bibliographies")
_GENERATED_STYLES = ("toc ", "table of figures", "index ")


@dataclass(slots=True)
class Passage:
    kind: BlockKind
    anchor: etree._Element
    style_id: str = ""
    level: int = 0
    texts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Body:
    styles: Styles
    title: str = ""
    passages: list[Passage] = field(default_factory=list)
    _open_fields: int = 0
    _joined: bool = False  # the next element must not be parted from the last passage

    def read(self, parent: etree._Element, anchor: etree._Element | None = None) -> None:
        """Add the passages in `parent`. A heading at its very start goes before `anchor`."""
        for element in parent.iterchildren(f"{self.styles.w}*"):
            tag = _name(element)
            place = element if anchor is None else anchor
            anchor = anchor if tag.endswith("Pr") else None  # properties come before the content
            if tag == "p":
                self._read_paragraph(element, place)
            elif tag == "tbl":
                self._add(Passage("table", place), self._table_text(element), self._joined)
                self._joined = False
            elif tag in ("sdt", "sdtContent", "customXml"):
                gallery = self.styles.value(element, "sdtPr", "docPartObj", "docPartGallery")
                if gallery not in _GENERATED_PARTS:
                    self.read(element, place)

    def find_typed_title(self) -> None:
        """Most people make a title bold rather than give it the style."""
        if self.title or not self.passages or self.passages[0].kind != "paragraph":
            return
        first, *following = ("\n".join(passage.texts) for passage in self.passages[:5])
        if "\n" not in first and (title := typed_title(first, following)):
            self.title = " ".join(title.split())
            del self.passages[0]

    def _read_paragraph(self, paragraph: etree._Element, anchor: etree._Element) -> None:
        styles = self.styles
        look, text = styles.look_of(paragraph), self._text(paragraph).strip()
        in_field = self._open_fields > 0
        for mark in paragraph.iter(f"{styles.w}fldChar"):
            step = {"begin": 1, "end": -1}.get(mark.get(f"{styles.w}fldCharType"), 0)
            self._open_fields = max(self._open_fields + step, 0)
        if not text or look.name.startswith(_GENERATED_STYLES):
            return
        if look.name == "title" and not look.level and not self.passages and not self.title:
            self.title = " ".join(text.split())
            return
        kind = _kind(look)
        last = self.passages[-1].kind if self.passages else None
        follows = look.name == "caption" and not look.kept_with_next  # its picture or table
        joined = self._joined or in_field or follows or (kind == last and kind != "paragraph")
        if kind == "heading":
            text = " ".join(text.split())
        self._add(Passage(kind, anchor, styles.id_of(paragraph), look.level), text, joined)
        mark_deleted = styles.value(paragraph, "pPr", "rPr", "del") is not None
        self._joined = mark_deleted or (look.name == "caption" and look.kept_with_next)

    def _add(self, passage: Passage, text: str, joined: bool) -> None:
        if not text:
            return
        if not (joined and self.passages) or "heading" in (passage.kind, self.passages[-1].kind):
            self.passages.append(passage)
        self.passages[-1].texts.append(text)

    def _table_text(self, table: etree._Element) -> str:
        rows = (
            "\t".join(" ".join(self._text(cell).split()) for cell in _nearest(row, "tc"))
            for row in _nearest(table, "tr")
        )
        return "\n".join(row for row in rows if row.strip())

    def _text(self, parent: etree._Element) -> str:
        """The text as it is shown once tracked changes are accepted."""
        pieces = []
        for element in parent.iterchildren(etree.Element):
            tag = _name(element)
            if tag == "t":
                pieces.append(element.text or "")
            elif tag in _CHARACTERS:
                pieces.append(_CHARACTERS[tag])
            elif tag not in _UNREAD and not self.styles.is_on(element, "rPr", "vanish"):
                pieces.append(self._text(element) + "\n" * (tag == "p"))
        return "".join(pieces)


def _name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2]


def _nearest(parent: etree._Element, tag: str) -> Iterator[etree._Element]:
    """The rows or cells of `parent`, also inside content controls, but not of inner tables."""
    for child in parent.iterchildren(etree.Element):
        if _name(child) == tag:
            yield child
        else:
            yield from _nearest(child, tag)


def _kind(look: Look) -> BlockKind:
    if look.level:
        return "heading"
    if look.listed or look.name.startswith(("list bullet", "list number", "list continue")):
        return "list"
    if "quote" in look.name or look.name in ("block text", "quotations"):
        return "quote"
    if "code" in look.name.split() or "preformatted" in look.name:
        return "code"
    return "paragraph"

"""Which paragraph styles are headings, and new ones where a document lacks them."""

import re
from dataclasses import dataclass

from lxml import etree

_MAX_ANCESTORS = 50  # also ends a style that is based on itself
_HALF_POINTS = (32, 26, 24)  # of new styles, by level; deeper ones take the last
_BUILT_IN = re.compile(r"heading ?([1-9])")


@dataclass(frozen=True, slots=True)
class Look:
    """What a style, with those it is based on, or a paragraph's own settings make of it."""

    name: str = ""  # in lower case; Word stores its own styles' names in English
    outline: int | None = None  # from 1; 0 for body text; None where nothing says
    listed: bool = False
    kept_with_next: bool = False

    @property
    def level(self) -> int:
        if self.outline is not None:
            return self.outline
        return int(built_in[1]) if (built_in := _BUILT_IN.fullmatch(self.name)) else 0


class Styles:
    def __init__(self, root: etree._Element | None, namespace: str) -> None:
        self.w = f"{{{namespace}}}"
        if root is None:
            root = etree.Element(f"{self.w}styles", nsmap={"w": namespace})
            normal = self.add(root, "style", type="paragraph", default="1", styleId="Normal")
            self.add(normal, "name", val="Normal")
        self.root = root
        self.changed = False
        self._all = {style.get(f"{self.w}styleId", ""): style for style in root}
        self._looks: dict[str, Look] = {}

    def value(self, parent: etree._Element | None, *path: str) -> str | None:
        """The w:val of the element at `path`: "" if it has none, None if there is no element."""
        for tag in path:
            parent = None if parent is None else next(parent.iterchildren(self.w + tag), None)
        return None if parent is None else parent.get(f"{self.w}val", "")

    def is_on(self, parent: etree._Element | None, *path: str) -> bool:
        return self.value(parent, *path) not in (None, "0", "false", "off")

    def id_of(self, paragraph: etree._Element) -> str:
        return self.value(paragraph, "pPr", "pStyle") or ""

    def look_of(self, paragraph: etree._Element) -> Look:
        return self._apply(self.look(self.id_of(paragraph)), paragraph)

    def look(self, style_id: str) -> Look:
        if style_id not in self._looks:
            lineage: list[etree._Element] = []
            ancestor = self._all.get(style_id)
            while ancestor is not None and len(lineage) < _MAX_ANCESTORS:
                lineage.append(ancestor)
                ancestor = self._all.get(self.value(ancestor, "basedOn"))
            look = Look((self.value(self._all.get(style_id), "name") or style_id).lower())
            for style in reversed(lineage):
                look = self._apply(look, style)
            self._looks[style_id] = look
        return self._looks[style_id]

    def _apply(self, look: Look, owner: etree._Element) -> Look:
        outline = self.value(owner, "pPr", "outlineLvl") or ""
        numbering = self.value(owner, "pPr", "numPr", "numId")
        keeps = self.value(owner, "pPr", "keepNext") is not None
        return Look(
            look.name,
            (int(outline) + 1) % 10 if re.fullmatch("[0-9]", outline) else look.outline,
            look.listed if numbering is None else numbering != "0",
            self.is_on(owner, "pPr", "keepNext") if keeps else look.kept_with_next,
        )

    def heading_id(self, level: int, authors_id: str = "") -> str:
        """The style of the author's own headings of this level, else Word's, else a new one."""
        if authors_id in self._all and self.look(authors_id).level == level:
            return authors_id
        for style_id, style in self._all.items():
            named = _BUILT_IN.fullmatch(self.look(style_id).name)
            if named and int(named[1]) == level and style.get(f"{self.w}type") != "character":
                return style_id
        return self._add_heading(level)

    def _add_heading(self, level: int) -> str:
        style_id = f"Heading{level}"
        while style_id in self._all:
            style_id += "x"
        style = self.add(self.root, "style", type="paragraph", styleId=style_id)
        self.add(style, "name", val=f"heading {level}")
        for base_id, base in self._all.items():
            default = base.get(f"{self.w}default") in ("1", "true", "on")
            if default and base.get(f"{self.w}type") == "paragraph":
                self.add(style, "basedOn", val=base_id)
                self.add(style, "next", val=base_id)
                break
        self.add(style, "uiPriority", val="9")
        self.add(style, "qFormat")
        paragraph = self.add(style, "pPr")
        self.add(paragraph, "keepNext")
        self.add(paragraph, "keepLines")
        self.add(paragraph, "spacing", before="240", after="80")
        self.add(paragraph, "outlineLvl", val=str(level - 1))
        run = self.add(style, "rPr")
        self.add(run, "b")
        self.add(run, "bCs")
        for tag in ("sz", "szCs"):
            self.add(run, tag, val=str(_HALF_POINTS[min(level, len(_HALF_POINTS)) - 1]))
        self._all[style_id] = style
        self._looks.pop(style_id, None)
        self.changed = True
        return style_id

    def add(self, parent: etree._Element, tag: str, **attributes: str) -> etree._Element:
        named = {self.w + key: value for key, value in attributes.items()}
        return etree.SubElement(parent, self.w + tag, named)

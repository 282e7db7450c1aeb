"""Finds a page's main content, and reads it as blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from crosshead.document import Block, BlockKind
from crosshead.formats.html.tree import BLOCKS, HEADINGS, Node, words

_UNSEEN = words(
    "audio button canvas datalist dialog iframe label noscript object rp rt script select style "
    "svg template textarea title video"
)
_FURNITURE_TAGS = words("aside footer menu nav")
_FURNITURE_ROLES = words("banner complementary contentinfo dialog menu menubar navigation search")
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:ads?|advert\w*|banner|breadcrumbs?|byline|comments?|consent|cookies?|footer|"
    r"menu|nav|navbar|navbox|navigation|newsletter|pagination|promo|related|share|sidebar|social|"
    r"toc)(?:$|[\s_-])"
)
_HEADER_NAME = re.compile(r"(?:^|[\s_-])(?:header|masthead)(?:$|[\s_-])")
_CONTENT_NAME = re.compile(
    r"(?:^|\s)(?:(?:article|entry|main|page|post|story)[_-]?)?(?:body|content|main)(?:$|\s)"
)
_DECORATION = words("headerlink mw-editsection reference")  # ¶, [edit], [1]
_HIDING_STYLE = re.compile(r"display\s*+:\s*+none|visibility\s*+:\s*+hidden", re.IGNORECASE)
_WHOLE: dict[str, BlockKind] = {
    **dict.fromkeys(("p", "address"), "paragraph"),
    **dict.fromkeys(("ul", "ol", "dl", "dir", "li", "dt", "dd"), "list"),
    **dict.fromkeys(("blockquote", "details"), "quote"),
    **dict.fromkeys(("table", "figure", "fieldset", "tr", "td", "th"), "table"),
    **dict.fromkeys(("pre", "xmp"), "code"),
}
_LONG_LINE = 200  # characters; one <br> after as many ends a paragraph


def descendants(node: Node) -> Iterator[Node]:
    """The elements below `node`, in the order of the source."""
    pending = node.children[::-1]
    while pending:
        if (child := pending.pop()).tag:
            yield child
            pending += child.children[::-1]


def blocks_of(page: Node) -> list[Block]:
    _prune(page, page.weight - page.link_weight)
    main = _main_content(page)
    return _blocks(main, in_article=main is not page)


def text_of(nodes: list[Node], preformatted: bool = False) -> str:
    """What a reader sees: a line for each item, row or paragraph, and a tab between cells."""
    pieces: list[str] = []
    for node in nodes:
        _collect(node, pieces, preformatted)
    text = "".join(pieces).replace("\xad", "")
    if preformatted:
        return re.sub(r"\r\n?", "\n", text).strip("\n")
    rows = ("\t".join(" ".join(c.split()) for c in row.split("\t")) for row in text.split("\n"))
    return "\n".join(row.rstrip() for row in rows if row.strip())


def _collect(node: Node, pieces: list[str], preformatted: bool) -> None:
    if node.tag in ("td", "th"):
        pieces.append(" ".join(text_of(node.children).split()) + "\t")
        return
    edge = "\n" if node.tag in BLOCKS else ""
    text = node.text if preformatted else node.text.replace("\n", " ").replace("\t", " ")
    pieces.append("\n" if node.tag == "br" else edge + text)
    for child in node.children:
        _collect(child, pieces, preformatted)
    pieces.append(edge)


def _names(node: Node) -> str:
    return f"{node.attributes.get('id', '')} {node.attributes.get('class', '')}".lower()


def _prune(node: Node, prose: int) -> None:
    """Empty what is not shown, and what surrounds the content of a page with `prose` characters."""
    for child in node.children:
        if child.tag:
            weight, link_weight = child.weight, child.link_weight
            if _is_unseen(child) or _is_furniture(child, prose):
                child.children, child.weight, child.link_weight = [], 0, 0
            _prune(child, prose)
            if node.tag not in HEADINGS:
                node.weight -= weight - child.weight
                node.link_weight -= link_weight - child.link_weight


def _is_unseen(node: Node) -> bool:
    attributes = node.attributes
    return (
        node.tag in _UNSEEN
        or "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or bool(_HIDING_STYLE.search(attributes.get("style", "")))
        or (node.tag in ("a", "span", "sup") and not _DECORATION.isdisjoint(_names(node).split()))
    )


def _is_main(node: Node) -> bool:
    return node.tag == "main" or node.attributes.get("role") == "main"


def _is_furniture(node: Node, prose: int) -> bool:
    if node.tag in _FURNITURE_TAGS or node.attributes.get("role") in _FURNITURE_ROLES:
        return not any(map(_is_main, descendants(node)))  # else its end tag is missing
    if node.tag not in ("div", "section", "ul", "ol", "p", "td", "table", "form"):
        return False
    first = next((child for child in node.children if child.tag), node)
    # A manual's <section id="comments"> is named after its heading, and is content.
    titled = first.tag in HEADINGS and "section" in (node.tag, node.attributes.get("class"))
    names = node.attributes.get("class", "").lower() if titled else _names(node)
    # A wrapper may be called "has-sidebar", but then it holds most of the page.
    return bool(_FURNITURE_NAME.search(names)) and node.weight - node.link_weight <= prose / 2


def _main_content(page: Node) -> Node:
    def heaviest(root: Node, candidates: list[Node], share: float) -> Node:
        best = max(candidates, key=lambda node: node.weight, default=root)
        return best if best.weight > root.weight * share else root

    main = heaviest(page, list(filter(_is_main, descendants(page))), 0)
    articles = [node for node in descendants(main) if node.tag == "article"]
    main = heaviest(main, articles, 0.6 if len(articles) > 1 or main is not page else 0.25)
    if main is page:
        named = [n for n in descendants(page) if n.tag == "div" and _CONTENT_NAME.search(_names(n))]
        main = heaviest(page, named, 0.6)
    while True:  # through the tables that lay out an old page
        cells = [node for node in descendants(main) if node.tag == "td" and _has_paragraphs(node)]
        if (cell := heaviest(main, cells, 0.6)) is main:
            return main
        main = cell


def _has_paragraphs(cell: Node) -> bool:
    return cell.holds_blocks or any(node.tag == "br" for node in descendants(cell))


def _blocks(parent: Node, in_article: bool) -> list[Block]:
    blocks: list[Block] = []
    run: list[Node] = []  # text and inline elements with no paragraph around them
    for node in parent.children:
        inline = node.tag not in BLOCKS and not node.holds_blocks
        if inline and not (node.tag and _is_wall(node)):
            run.append(node)
            continue
        blocks += _loose_paragraphs(run)
        run = []
        blocks += _element_blocks(node, in_article)
    return [*blocks, *_loose_paragraphs(run)]


def _is_wall(node: Node) -> bool:
    """An inline element, such as <font>, around several paragraphs that <br> keeps apart."""
    return node.weight > 2 * _LONG_LINE and any(child.tag == "br" for child in node.children)


def _element_blocks(node: Node, in_article: bool) -> list[Block]:
    if node.tag in HEADINGS:
        text = " ".join(text_of([node]).split())
        return [Block("heading", node.start, node.end, text, int(node.tag[1]))] if text else []
    if node.tag in _WHOLE:
        text = text_of(node.children, preformatted=_WHOLE[node.tag] == "code")
        only_links = node.link_weight > node.weight * 0.9 and not in_article
        keep = text.strip() and not only_links
        return [Block(_WHOLE[node.tag], node.start, node.end, text)] if keep else []
    blocks = _blocks(node, in_article or node.tag in ("article", "section"))
    headed = node.tag in ("header", "hgroup") or (
        _HEADER_NAME.search(_names(node)) and node.weight < 2 * _LONG_LINE
    )
    if headed or (node.link_weight > node.weight * 0.9 and (node.tag == "a" or not in_article)):
        return [block for block in blocks if block.kind == "heading"]
    if len(blocks) == 1:  # a heading belongs before a paragraph's wrappers, not inside them
        return [replace(blocks[0], start=node.start, end=node.end)]
    return blocks


def _loose_paragraphs(run: list[Node]) -> Iterator[Block]:
    paragraphs: list[list[Node]] = [[]]
    line = 0
    for node in run:
        if node.tag == "br" and (line == 0 or line > _LONG_LINE):
            paragraphs.append([])
        elif paragraphs[-1] or node.weight or node.text.strip() or node.tag in ("a", "img"):
            paragraphs[-1].append(node)
        line = 0 if node.tag == "br" else line + node.weight + len(node.text.strip())
    for nodes in paragraphs:
        text = text_of(nodes)
        if text and sum(node.link_weight for node in nodes) < len(text) * 0.8:
            yield Block("paragraph", nodes[0].start, nodes[-1].end, text)

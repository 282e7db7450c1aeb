"""The lines of wikitext, where a template, table, link or reference counts as part of one line.

Like the wiki, this takes a bracket that is never closed for plain text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

_BOX_TAGS = ("center", "div", "noinclude", "onlyinclude")
_NESTING_TAGS = (*_BOX_TAGS, "blockquote", "dl", "ol", "table", "ul")
_CLOSED_TAGS = (  # these run to their first end tag, whatever lies between
    "chem|code|gallery|graph|hiero|imagemap|includeonly|inputbox|mapframe|math|nowiki|poem|pre|"
    "ref|references|score|source|syntaxhighlight|templatedata|timeline"
)
_PAIRED_TEMPLATE = r"(?:[\w -]{0,30}[ -]|col|ref)?(?:begin|start|top|end|bottom)|div[ ]col"
_TOKEN = re.compile(
    rf"""(?P<comment><!--.*?(?:-->|\Z))
       |<(?P<slash>/?)(?P<tag>{_CLOSED_TAGS}|{"|".join(_NESTING_TAGS)})(?=[\s/>])[^<>]*+>
       |(?<![^\r\n])[ \t:]*+(?P<table>\{{\||\|\}}(?!\}}))
       |\{{\{{(?=[ \t]*+(?P<pair>{_PAIRED_TEMPLATE})[ ]*+[|}}])
       |\{{\{{|\}}\}}|\[\[|\]\]
       |(?<![^\r\n])(?P<heading>)(?==)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LONGEST_BOX = 3000  # characters; a longer <div> wraps the article rather than sits in it
_LINE_END = re.compile(r"\r?\n|\r")


def top_level_lines(source: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line, without its line end."""
    spans = sorted(_spans(source), reverse=True)
    start = covered = 0
    for line_end in _LINE_END.finditer(source):
        while spans and spans[-1][0] <= line_end.start():
            covered = max(covered, spans.pop()[1])
        if covered <= line_end.start():
            yield start, line_end.start()
            start = line_end.end()
    yield start, len(source)


def _spans(source: str) -> Iterator[tuple[int, int]]:
    opened: dict[str, list[int]] = defaultdict(list)
    never_closed = set()
    position = 0
    while token := _TOKEN.search(source, position):
        position = max(token.end(), token.start() + 1)
        tag = (token["tag"] or "").lower()
        if token["comment"] or token[0].endswith("/>"):
            yield token.span()
        elif token["heading"] is not None:  # a table that was left open ends with its section
            if opened["{|"] and not opened["{{"]:
                yield opened.pop("{|")[0], token.start() - 2
        elif tag and tag not in _NESTING_TAGS:
            if token["slash"] or tag in never_closed:
                continue
            if closing := re.compile(rf"</{tag}\s*+>", re.IGNORECASE).search(source, position):
                position = closing.end()
                yield token.start(), position
            else:
                never_closed.add(tag)
        else:
            for kind, opens in _brackets(token):
                if opens:
                    opened[kind].append(token.start())
                elif opened[kind]:
                    start = opened[kind].pop()
                    if kind not in _BOX_TAGS or position - start <= _LONGEST_BOX:
                        yield start, position
    if opened["{|"]:
        yield opened["{|"][0], len(source)


def _brackets(token: re.Match[str]) -> Iterator[tuple[str, bool]]:
    """Each kind of bracket that the token is, and whether it opens."""
    if token["tag"]:
        yield token["tag"].lower(), not token["slash"]
    elif token["table"]:
        yield "{|", token["table"] == "{|"
    else:
        yield ("{{" if token[0] in ("{{", "}}") else "[["), token[0] in ("{{", "[[")
        if token["pair"]:  # {{col-begin}} and {{col-end}} make a table between them
            yield "pair", not token["pair"].lower().endswith(("end", "bottom"))

"""From lines on pages to headings and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from crosshead.document import Block, BlockKind
from crosshead.formats.pdf.lines import HYPHEN, Line
from crosshead.formats.pdf.margins import without_running_heads

_CLOSED = re.compile(r"[.!?:。…][\"'”’)\]]{0,2}\d{0,2}$")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2})[.!?][\"'”’)]? (?=[\"“]?[A-Z])")
_BULLET = re.compile(r"[•◦▪‣●○■\uf0b7\uf0a7] ?|[-*] |\d{1,2}[.)] ")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)|table) \d", re.IGNORECASE)
_LEADER = re.compile(r"(?:\. ?){5}")  # in a table of contents
_WORD = re.compile(r"\w++(?:-\w++)*+")
_ALWAYS_HYPHENATED = ("self", "well")
_LONGEST_HEADING = 150  # characters
_LONGEST_CARRY = 400  # characters of a paragraph that may lie on the pages after its own


@dataclass(frozen=True, slots=True)
class _Body:
    """How the main text is set."""

    size: float
    bold: bool
    leading: float
    words: frozenset[str]


def blocks_of(pages: list[list[Line]]) -> list[Block]:
    """Blocks whose offsets suit their texts, joined by blank lines."""
    body = _measure([line for lines in pages for line in lines])
    groups = _paragraphs(without_running_heads(pages, body.size, body.leading), body)
    styles = {_style(lines) for lines in groups if _is_heading(lines, body)}
    levels = {style: min(rank, 6) for rank, style in enumerate(sorted(styles, reverse=True), 1)}
    blocks: list[Block] = []
    for lines in groups:
        kind: BlockKind = "list" if _BULLET.match(lines[0].text) else "paragraph"
        level = levels[_style(lines)] if _is_heading(lines, body) else 0
        for page, text, turn in _by_page(lines, body):
            start = blocks[-1].end + 2 if blocks else 0
            end = start + len(text)
            blocks.append(
                Block(
                    "heading" if level else kind,
                    start,
                    end,
                    text,
                    level,
                    divisible=kind == "paragraph" and not level,
                    # A section that began after the turn of the page would get the wrong number.
                    protected=((start + turn - 1, end),) if turn < len(text) else (),
                    page=page,
                )
            )
    return blocks


def _measure(lines: list[Line]) -> _Body:
    letters: Counter[tuple[float, bool]] = Counter()
    for line in lines:
        letters[line.size, line.bold] += len(line.text)
    size, bold = letters.most_common(1)[0][0]
    drops = Counter(
        round(above.baseline - below.baseline)
        for above, below in pairwise(lines)
        if above.size == below.size == size
        and not _CLOSED.search(above.text)
        and size * 0.8 < above.baseline - below.baseline < size * 3
    )
    leading = drops.most_common(1)[0][0] if drops else size * 1.2
    words = frozenset(word for line in lines for word in _WORD.findall(line.text.lower()))
    return _Body(size, bold, leading, words)


def _style(lines: list[Line]) -> tuple[int, bool]:
    return round(lines[0].size), lines[0].bold


def _is_heading(lines: list[Line], body: _Body) -> bool:
    text = " ".join(line.text for line in lines)
    if len(text) > _LONGEST_HEADING or lines[0].page != lines[-1].page or _CAPTION.match(text):
        return False
    if not re.search(r"[^\W\d_]{2}", text) or text.endswith((",", ";")) or _LEADER.search(text):
        return False
    bolder = all(line.bold for line in lines) and not body.bold and lines[0].size >= body.size - 0.5
    return lines[0].size > body.size * 1.15 or (bolder and not text.endswith((".", ":")))


def _paragraphs(lines: list[Line], body: _Body) -> list[list[Line]]:
    groups = [[lines[0]]]
    for index, (above, line) in enumerate(pairwise(lines), 1):
        nearby = lines[max(index - 4, 0) : index + 4]
        margin = max(n.right for n in [above, *nearby] if abs(n.left - above.left) < 5 * body.size)
        if _opens_paragraph(groups[-1], line, margin, body):
            groups.append([])
        groups[-1].append(line)
    return groups


def _opens_paragraph(before: list[Line], line: Line, margin: float, body: _Body) -> bool:
    above = before[-1]
    drop = above.baseline - line.baseline
    if above.page == line.page and abs(drop) < body.size / 2:
        return False  # the rest of a line, after a raised or lowered mark
    if above.text.endswith(HYPHEN):
        return False
    closed = bool(_CLOSED.search(above.text))
    # Inside a sentence, a line that is mostly code may be a little smaller.
    if abs(above.size - line.size) > (0.8 if closed else min(above.size, line.size) * 0.15):
        return True
    # Would the next word have fitted on the line above?
    word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    short = margin - above.right > word + 2 * body.size
    if above.bold != line.bold and (short or closed):
        return True
    if _BULLET.match(line.text) and (short or closed or _BULLET.match(before[0].text)):
        return not _BULLET.match(before[0].text)
    if above.page != line.page or drop < 0:  # a new page or column
        return closed and not line.text[0].islower()
    if drop > body.leading * max(line.size / body.size, 1) * 1.2:
        return True
    indented = line.left - above.left > body.size * 0.7 and not _BULLET.match(above.text)
    return closed and (short or indented)


def _by_page(lines: list[Line], body: _Body) -> Iterator[tuple[int, str, int]]:
    """A paragraph's page, its text, and where in that the page turns.

    One that runs far into the next page is parted at the first sentence there.
    """
    pages = [list(group) for _, group in groupby(lines, lambda line: line.page)]
    pieces = iter(_joinable(lines, body))
    page, texts = lines[0].page, ["".join(next(pieces) for _ in pages[0])]
    for group in pages[1:]:
        text = "".join(next(pieces) for _ in group)
        stop = _SENTENCE_END.search(text) if len(text) > _LONGEST_CARRY else None
        if stop:
            yield page, "".join([*texts, text[: stop.end()]]).rstrip(), len(texts[0])
            page, texts = group[0].page, [text[stop.end() :]]
        else:
            texts.append(text)
    yield page, "".join(texts).rstrip(), len(texts[0])


def _joinable(lines: list[Line], body: _Body) -> Iterable[str]:
    """Each line with what joins it to the next: a space, or nothing inside a word."""
    listed = _BULLET.match(lines[0].text)
    for line, following in zip(lines, [*(x.text for x in lines[1:]), ""], strict=True):
        stem = line.text[:-1].replace("\xad", "")
        if line.text.endswith((HYPHEN, "-", "‐", "\xad")) and stem[-1:].isalnum() and following:
            hyphen = line.text[-1] != "\xad" and _is_compound(stem, following, body)
            yield stem + "-" * hyphen
        else:
            text = line.text.replace(HYPHEN, "-").replace("\xad", "")
            yield text + ("\n" if listed and _BULLET.match(following) else " ")


def _is_compound(before: str, after: str, body: _Body) -> bool:
    """Whether a hyphen between two lines is the word's own. The rest of the text knows best."""
    left, right = _WORD.findall(before[-60:])[-1], _WORD.match(after)
    if right is None:
        return True
    if (left + right[0]).lower() in body.words:
        return False
    return (
        f"{left}-{right[0]}".lower() in body.words
        or left.lower() in _ALWAYS_HYPHENATED
        or left[-1].isdigit()
        or not (right[0][0].islower() or (left + right[0]).isupper())
    )

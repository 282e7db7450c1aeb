"""Text without paragraph breaks: finding it, and where it can be cut without harm.

Cutting a wall only makes it smaller, so a second run never finds a new place to cut.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from crosshead.formats.commonmark import Lines, Span
from crosshead.formats.masthead import typed_title

WALL_SHARE = 0.9  # of a document's text, which leaves room for a title and a byline
WALL_CHARS = 9_000  # a wall, whatever stands around it
UNWRAPPED_CHARS = 160  # nobody wraps lines this wide

BULLET = r"(?:[•◦▪‣●○■·]|\(?[a-z]\)[ \t]|\(\d{1,2}\)[ \t])"
SENTENCE_END = re.compile(r"""[.!?…:。！？]["'”’)\]*_]{0,3}\s*$""")

_SPEAKER = re.compile(r"[A-Z][\w .'-]{0,30}: ")
# Repeats are bounded, so that unclosed marks cost linear time.
_INLINE_MARKUP = (
    r"(?<!`)(`{1,3})(?!`)[\s\S]{1,500}?(?<!`)\1(?!`)",
    r"\[(?:[^\[\]]|\[[^\[\]]{0,500}\]){0,500}+\](?:\([^()]{0,1000}\)|\[[^\[\]]{0,200}\])?",
    r"<!--[\s\S]{0,1000}?-->|<(\w+)\b[^<>]{0,500}>(?:[^<]{0,500}</\1>)?",
    r"(?<![\w*])(\*{1,3}|_{1,3}|~~)(?=[^\s*_~])[\s\S]{1,500}?(?<=\S)\1",
    r"\$\$[^$]{1,1000}\$\$|\$(?=[^\s\d$])[^$]{1,200}(?<=\S)\$",
    r"\\\s++\S",
)
# These stay with the word before them, too.
_BAD_OPENINGS = (
    # At the start of a line: a list, heading, rule, quotation, tag, fence or link definition.
    r"(?<!\S)(?:[-+*=_:|]++|#{1,6}|\d{1,9}[.)])(?:\s++|\Z)",
    r"(?<!\S)(?:>|<\S|```|~~~|\$\$|:::|!!!|\[[^\[\]]{1,200}\]:)",
    # Lists and tables that Markdown does not know as such.
    rf"(?m)^[ \t]*+{BULLET}.{{0,500}}",
    r"(?m)(?:^(?=.{0,200}?\S(?:\t| {3}| \| )).{1,200}+$\n?){2,}+",
)
_INDENTED_CODE = r"(?<=[\r\n])(?: {4}| {0,3}\t)[ \t]*+\S"


def find_walls(spans: list[Span], lines: Lines) -> set[int]:
    """The first lines of the paragraphs in overlong runs of text without a blank line."""
    runs: list[list[Span]] = []
    for span in spans:
        if span.kind == "heading":
            continue
        if not runs or runs[-1][-1].stop < span.first:
            runs.append([])
        runs[-1].append(span)

    def size(run: list[Span]) -> int:
        return sum(lines.starts[span.stop] - lines.starts[span.first] for span in run)

    total = sum(map(size, runs))
    walls: set[int] = set()
    for run in runs:
        paragraphs = [span for span in run if span.kind == "paragraph"]
        prose = size(paragraphs)
        if prose > WALL_CHARS or (size(run) >= WALL_SHARE * total and 2 * prose > size(run)):
            walls.update(span.first for span in paragraphs)
    return walls


def protected_spans(source: str, start: int, end: int, plain: bool) -> tuple[tuple[int, int], ...]:
    """The parts of a paragraph, in order, where a line break would change what it means."""
    text = source[start:end]
    found = [match.span() for pattern in _INLINE_MARKUP for match in re.finditer(pattern, text)]
    for pattern in _BAD_OPENINGS if plain else (*_BAD_OPENINGS, _INDENTED_CODE):
        for match in re.finditer(pattern, text):
            first, last = match.span()
            while first and text[first - 1].isspace():
                first -= 1
            found.append((max(first - 1, 0), min(last + text[last - 1].isspace(), len(text))))
    merged: list[tuple[int, int]] = []
    for first, last in sorted(found):
        if merged and first < merged[-1][1]:
            first, last = merged[-1][0], max(last, merged.pop()[1])
        merged.append((first, last))
    return tuple((start + first, start + last) for first, last in merged)


def divide(span: Span, lines: Lines, plain: bool, opens: bool) -> Iterator[tuple[int, int, bool]]:
    """A wall's own paragraphs, as ranges of lines, and whether each is a wall in turn.

    One that `opens` the document may have a title for its first line.
    """
    start, end = lines.extent(span.first, span.stop)
    texts = lines.texts[span.first : span.stop]
    starts = _paragraph_starts(texts)
    if opens and 1 not in starts and _has_title_line(texts):
        starts.insert(0, 1)
    breaks = [span.first + n for n in starts]
    if breaks:
        protected = protected_spans(lines.source, start, end, plain)
        breaks = [n for n in breaks if not _inside(protected, lines.starts[n])]
    for first, stop in pairwise([span.first, *breaks, span.stop]):
        size = lines.starts[stop] - lines.starts[first]
        yield first, stop, size > WALL_CHARS or size >= WALL_SHARE * (end - start)


def _inside(spans: tuple[tuple[int, int], ...], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[1])
    return index < len(spans) and spans[index][0] < offset


def _has_title_line(texts: list[str]) -> bool:
    """Too short to have been wrapped, and above the start of a sentence."""
    if len(texts) < 2 or len(texts[0]) > 0.6 * len(texts[1]) or texts[1][:1].islower():
        return False
    return bool(typed_title(texts[0], [" ".join(texts[1:5])]))


def _paragraph_starts(texts: list[str]) -> list[int]:
    """The lines that begin a paragraph or sentence; none where lines are merely wrapped."""
    later = range(1, len(texts))
    if len(turns := [n for n in later if _SPEAKER.match(texts[n])]) > max(2, len(later) / 5):
        return turns
    ended = [n for n in later if SENTENCE_END.search(texts[n - 1][-20:])]
    if len(ended) > 0.6 * len(later):
        return ended
    widths = sorted(map(len, texts))
    middle = widths[len(widths) // 2]
    if middle > UNWRAPPED_CHARS and widths[-1] > 1.2 * middle:
        return list(later)
    indented = [n for n in ended if texts[n][0] in " \t" and texts[n - 1][0] not in " \t"]
    return indented if len(indented) > max(1, len(later) / 30) else []

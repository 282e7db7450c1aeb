"""An outline as a fresh Markdown text, for formats that are not Markdown, and for a notebook."""

import dataclasses
import html
import re
from collections.abc import Iterable, Iterator

from crosshead.document import Block, Section
from crosshead.formats.commonmark import escape, heading_line

_SPOKEN_PARAGRAPH_CHARS = 600
_PREVIEW_CHARS = 160
_BLOCK_OPENING = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+*=#>]|```|~~~))")
_ITEM_MARK = re.compile(r"^\s*[-+*•]\s+")


def markdown_page(title: str, parts: Iterable[tuple[Section, list[Block]]]) -> str:
    """Each section's heading over its body, under the author's `title` unless a heading has it."""
    parts = list(parts)
    headed = [section for section, _ in parts if section.heading]
    tops = [section for section in headed if section.level == 1]
    has_own = len(tops) == 1 and tops[0] is headed[0] and not tops[0].generated
    shown = bool(title) and not has_own and all(section.heading != title for section in headed)
    pieces = [heading_line(title, 1)] if shown else []
    for section, blocks in parts:
        if section.heading:
            pieces.append(heading_line(section.heading, section.level + (shown and bool(tops))))
        if section.start_time is not None and blocks:
            pieces.append(f"*{_clock(section.start_time)}*")
        pieces += filter(None, map(_markdown, paragraphs(blocks)))
    return "\n\n".join(pieces) + "\n" if pieces else ""


def paragraphs(blocks: list[Block]) -> Iterator[Block]:
    """The blocks other than headings, with each speaker's cues run together into paragraphs."""
    spoken: Block | None = None
    for block in blocks:
        if spoken and block.kind == "cue" and _goes_on(spoken, block):
            spoken = dataclasses.replace(spoken, end=block.end, text=f"{spoken.text} {block.text}")
            continue
        if spoken:
            yield spoken
        spoken = block if block.kind == "cue" else None
        if block.kind not in ("cue", "heading") and block.text:
            yield block
    if spoken:
        yield spoken


def _goes_on(spoken: Block, cue: Block) -> bool:
    limit = _SPOKEN_PARAGRAPH_CHARS * (1 if spoken.text.endswith((".", "?", "!")) else 2)
    return cue.speaker in ("", spoken.speaker) and len(spoken.text) < limit


def _clock(time: float) -> str:
    minutes, seconds = divmod(int(time), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removeprefix("0:")


def _line(text: str) -> str:
    return _BLOCK_OPENING.sub(r"\1\\", escape(text), count=1)


def _markdown(block: Block) -> str:
    rows = [row for row in block.text.splitlines() if row.strip()]
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text.rstrip()}\n{fence}"
    if block.kind == "list":
        return "\n".join(f"- {_line(_ITEM_MARK.sub('', row))}" for row in rows)
    if block.kind == "quote":
        return "\n>\n".join(f"> {_line(row)}" for row in rows)
    if block.kind == "table" and rows:
        cells = [[escape(c).replace("|", r"\|") for c in re.split(r"\t| \| ", row)] for row in rows]
        width = max(map(len, cells))
        cells[:1] = [cells[0] + [""] * (width - len(cells[0])), ["---"] * width]
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)
    if block.kind == "cue" and block.speaker:
        return f"**{escape(block.speaker)}:** {escape(block.text)}"
    return _line(block.text)


def notebook_html(title: str, parts: Iterable[tuple[Section, str]]) -> str:
    """Each heading, indented by level, over the first words of its text."""
    rows = [f"<h3>{html.escape(title)}</h3>"] if title else []
    for section, text in parts:
        notes = [_clock(section.start_time)] if section.start_time is not None else []
        if section.generated and section.heading:
            notes.append(f"new, confidence {section.confidence:.2f}")
        preview = text[:_PREVIEW_CHARS] + ("…" if len(text) > _PREVIEW_CHARS else "")
        rows.append(
            f'<p style="margin-left:{1.5 * max(section.level - 1, 0)}em">'
            f"<strong>{html.escape(section.heading) or '(no heading)'}</strong> "
            f'<small style="opacity:.6">{", ".join(notes)}</small><br>{html.escape(preview)}</p>'
        )
    return f'<div class="crosshead-outline">{"".join(rows)}</div>'

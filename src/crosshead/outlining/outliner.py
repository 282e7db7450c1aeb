"""The main job: a document and its cuts become an Outline."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from crosshead.document import Block, Document, Section, Title
from crosshead.errors import InputError
from crosshead.formats.masthead import body_start
from crosshead.outlining.casing import apply_case, case_of
from crosshead.outlining.naming import Namer, gist
from crosshead.outlining.passages import Passages
from crosshead.outlining.result import Outline, authors_outline
from crosshead.runtime.writer import Request

_DEEPEST = 6
_TITLE_CHARS = 90


def prose_of(blocks: Iterable[Block]) -> str:
    """What a title is drawn from. Code and tables count only where there is nothing else."""
    blocks = list(blocks)
    read = [block for block in blocks if block.kind not in ("heading", "code", "table")]
    read = read or [block for block in blocks if block.kind != "code"]
    return "".join(block.text + (" " if block.kind == "cue" else "\n\n") for block in read).rstrip()


def make_outline(
    document: Document,
    cuts: Sequence[int],
    part_starts: set[int] | None,
    keep: Mapping[int, str],
    namer: Namer,
    asked: int | None,
) -> Outline:
    sections, parents = _divided(document, cuts)
    if part_starts is not None:
        sections = list(_nested(sections, part_starts))
    passages = Passages(document)
    body = body_start(document)
    texts = [prose_of(passages.blocks(max(s.start, body), s.end)) for s in sections]
    whole = prose_of(document.blocks)
    notices = []
    if asked is not None and sections and len(sections) != asked:
        cause = "its own headings stay" if len(sections) > asked else "it has no more places to cut"
        notices.append(f"has {len(sections)} sections, not {asked}, since {cause}")

    sections = [
        replace(s, heading=keep[s.start], confidence=1.0) if s.generated and s.start in keep else s
        for s in sections
    ]
    wanted = [row for row, s in enumerate(sections) if s.generated and s.start not in keep]
    title = document.title
    if not namer.reads(whole):
        notices.append(namer.foreign_notice("the text"))
        return Outline(document, title, tuple(sections), tuple(notices))
    found = namer.name(texts, wanted)
    if None in found.values():
        notices.append(namer.foreign_notice("a section"))
    named = {row: titles for row, titles in found.items() if titles}
    _settle(sections, parents, texts, named, namer, title)
    if not title and (titles := namer.suggest([Request(whole, "headline", _TITLE_CHARS)], 1)[0]):
        title = titles[0].text
    return Outline(document, title, tuple(sections), tuple(notices))


def _divided(document: Document, cuts: Sequence[int]) -> tuple[list[Section], list[int]]:
    """The author's sections with the new ones, unnamed; and the row of each one's parent."""
    own = authors_outline(document).sections
    if cuts and not 0 <= cuts[0] <= cuts[-1] < len(document.source):
        raise InputError(
            document.name, f"cannot be cut outside its {len(document.source)} characters"
        )
    headed = any(block.kind == "heading" for block in document.blocks)
    sections: list[Section] = []
    parents: list[int] = []
    for number, section in enumerate(own):
        inner = cuts[bisect_right(cuts, section.start) : bisect_left(cuts, section.end)]
        following = own[number + 1].level if number + 1 < len(own) else 0
        is_lead = number == 0 and (not document.blocks or document.blocks[0].kind != "heading")
        if not headed:  # in Word, the title has a style of its own
            level = 1 if document.format == "docx" else 2
            # By custom, a wiki article's lead has no heading.
            unnamed = not document.blocks or (document.format == "wikitext" and bool(inner))
            section = replace(
                section, level=level, generated=not unnamed, confidence=float(unnamed)
            )
        else:
            level = following if is_lead else min(max(section.level + 1, following), _DEEPEST)
        parent = -1 if is_lead else len(sections)
        for start, end in pairwise([section.start, *inner, section.end]):
            new = section if start == section.start else Section("", level, start, end, True, 0.0)
            sections.append(_located(replace(new, end=end), document))
            parents.append(parent)
    return sections, parents


def _nested(sections: list[Section], part_starts: set[int]) -> Iterator[Section]:
    """A part's first section heads it, and the rest go one level down."""
    in_part = False
    for section in sections:
        minor = in_part and section.start not in part_starts
        yield replace(section, level=min(section.level + minor, _DEEPEST))
        in_part = section.generated


def _located(section: Section, document: Document) -> Section:
    """With its page, or its times."""

    def block_at(offset: int) -> Block | None:
        index = bisect_right(document.blocks, offset, key=lambda block: block.end)
        return document.blocks[index] if index < len(document.blocks) else None

    first, following = block_at(section.start), block_at(section.end)
    if first is None or document.duration is None:
        return replace(section, page=first.page if first else None)
    end_time = following.time if following else document.duration
    return replace(section, start_time=first.time if section.start else 0.0, end_time=end_time)


def _settle(
    sections: list[Section],
    parents: list[int],
    texts: list[str],
    found: dict[int, list[Title]],
    namer: Namer,
    document_title: str,
) -> None:
    """Give each section a heading of its own, the surest first."""
    authored = [s for s in sections if s.heading and not s.generated]
    # A document's title often has another case than its headings.
    case = namer.case or case_of([s.heading for s in authored[len(authored) > 2 :]], texts)
    settled = {gist(taken) for taken in (document_title, *(s.heading for s in sections)) if taken}
    siblings: dict[int, set[frozenset[str]]] = defaultdict(set)
    for row in sorted(found, key=lambda row: -found[row][0].confidence):
        title = namer.distinct(texts[row], found[row], (settled, siblings[parents[row]]))
        siblings[parents[row]].add(gist(title.text))
        sections[row] = replace(
            sections[row],
            heading=apply_case(title.text, case),
            confidence=title.confidence,
            alternatives=tuple(apply_case(t.text, case) for t in found[row] if t is not title),
        )

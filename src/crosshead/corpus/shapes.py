"""Texts with the titles that their authors gave them, and their form as records."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshead.document import Document
from crosshead.errors import InputError
from crosshead.formats.records import (
    Record,
    checked_text,
    find_name,
    only_name,
    sections_of,
    text_of,
)

SHORTEST_TITLE = 2  # characters


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    text: str
    titles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Part:
    heading: str  # "" for the lead
    level: int
    text: str  # paragraphs, with a blank line between them


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    title: str
    parts: tuple[Part, ...]


Example = Pair | Article


def pairs_of(example: Example) -> Iterator[Pair]:
    if isinstance(example, Pair):
        yield example
        return
    for number, part in enumerate(example.parts):
        if part.heading and part.text:
            yield Pair(f"{example.id}#{number}", part.text, (part.heading,))


def article_of(document: Document, id: str) -> Article:
    """A document's prose under its own headings. Code and tables are left out."""
    drafts: list[tuple[str, int, list[str]]] = [("", 1, [])]
    for block in document.blocks:
        if block.kind == "heading":
            drafts.append((" ".join(block.text.split()), block.level, []))
        elif block.kind not in ("code", "table") and block.text.strip():
            drafts[-1][2].append(block.text.strip())
    title = document.title
    if len(drafts) > 2 and drafts[1][1] == 1 and all(level > 1 for _, level, _ in drafts[2:]):
        # That heading names the whole document, not its opening lines.
        title = title or drafts[1][0]
        drafts[:2] = [("", 1, drafts[0][2] + drafts[1][2])]
    parts = (Part(heading, level, "\n\n".join(texts)) for heading, level, texts in drafts if texts)
    return Article(id, title, tuple(parts))


def to_records(example: Example) -> Iterator[dict[str, Any]]:
    """Pairs, which for an article hold enough in `section_of` to put it together again."""
    if isinstance(example, Pair):
        yield {"id": example.id, "text": example.text, "titles": example.titles}
        return
    unnamed: list[str] = []
    for number, part in enumerate(example.parts):
        if not part.heading:
            unnamed.append(part.text)
            continue
        place = {"id": example.id, "title": example.title, "level": part.level}
        yield {
            "id": f"{example.id}#{number}",
            "text": part.text,
            "titles": [part.heading],
            "section_of": place | {"before": unnamed} if unnamed else place,
        }
        unnamed = []


def from_records(
    records: Iterable[Record], path: Path, column: str | None = None, target: str | None = None
) -> Iterator[Example]:
    """Examples from records of either shape. With a `target`, that field is every text's title."""

    def article_id(record: Record) -> object:
        place = record.fields.get("section_of")
        return place.get("id") if isinstance(place, dict) and not (column or target) else None

    for id, group in itertools.groupby(records, article_id):
        if id is not None:
            yield _joined(list(group), path)
            continue
        for record in group:
            if "sections" not in record.fields or column or _has_plain_text(record):
                text = text_of(record, column, path)
                yield Pair(_id(record, path), text, _titles(record, target, path))
            elif target is None:
                yield _article(record, path)
            else:
                article, titles = _article(record, path), _titles(record, target, path)
                for number, part in enumerate(article.parts):
                    yield Pair(f"{article.id}#{number}", part.text, titles)


def _has_plain_text(record: Record) -> bool:
    return "text" in record.fields and not isinstance(record.fields["sections"], list)


def _id(record: Record, path: Path) -> str:
    id = record.fields.get("id")
    if id is None or id == "":
        return f"{path.name}:{record.line}"
    return checked_text(str(id), "id", path, record.line)


def _titles(record: Record, target: str | None, path: Path) -> tuple[str, ...]:
    fields = record.fields
    if target is not None:
        names = [only_name(fields, target, "--target", path, record.line)]
    elif fields.get("titles"):
        names = ["titles"]
    else:
        names = find_name(fields, "title") or find_name(fields, "titles")
    if not names:
        return ()
    values = fields[names[0]] if isinstance(fields[names[0]], list) else [fields[names[0]]]
    if target is not None:  # a rating or a flag can be learnt too
        values = [str(v) if isinstance(v, int | float) and v == v else v for v in values]
    titles = (checked_text(value, names[0], path, record.line).strip() for value in values)
    return tuple(title for title in titles if title)


def _article(record: Record, path: Path) -> Article:
    parts = (
        Part(
            checked_text(section.get("heading"), "heading", path, record.line),
            _level(section, record, path),
            checked_text(section["text"], "text", path, record.line),
        )
        for section in sections_of(record, path)
    )
    title = checked_text(record.fields.get("title"), "title", path, record.line)
    return Article(_id(record, path), title, tuple(parts))


def _joined(records: list[Record], path: Path) -> Article:
    parts = []
    for record in records:
        place = record.fields["section_of"]
        if not isinstance(before := place.get("before", []), list):
            raise InputError(path, '"before" must be a list of strings', record.line)
        parts += [Part("", 1, checked_text(text, "before", path, record.line)) for text in before]
        heading = "".join(_titles(record, None, path)[:1])
        parts.append(Part(heading, _level(place, record, path), text_of(record, None, path)))
    title = checked_text(place.get("title"), "title", path, record.line)
    return Article(str(place["id"]), title, tuple(parts))


def _level(fields: dict[str, Any], record: Record, path: Path) -> int:
    level = fields.get("level")
    if level is None:
        return 2
    if isinstance(level, bool) or not isinstance(level, int) or level < 0:
        raise InputError(path, '"level" must be a whole number such as 2', record.line)
    return level

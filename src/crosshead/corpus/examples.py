"""Texts with the titles that their authors gave them, in the two shapes of the training data."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crosshead.errors import InputError
from crosshead.formats.records import Record, read_records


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


def read_examples(path: Path) -> Iterator[Pair | Article]:
    for record in read_records(path):
        yield _example(record, path)


def read_pairs(path: Path) -> Iterator[Pair]:
    for example in read_examples(path):
        if isinstance(example, Pair):
            yield example
            continue
        for number, part in enumerate(example.parts):
            if part.heading and part.text:
                yield Pair(f"{example.id}#{number}", part.text, (part.heading,))


def _example(record: Record, path: Path) -> Pair | Article:
    fields = record.fields
    name = str(fields.get("id", f"{path.name}:{record.line}"))
    if "sections" in fields:
        parts = (
            Part(s.get("heading", ""), s.get("level", 2), s["text"]) for s in fields["sections"]
        )
        return Article(name, fields.get("title", ""), tuple(parts))
    if not isinstance(fields.get("text"), str):
        raise InputError(path, 'has no "text" or "sections"', record.line)
    titles = fields.get("titles") or fields.get("title") or ()
    return Pair(name, fields["text"], (titles,) if isinstance(titles, str) else tuple(titles))

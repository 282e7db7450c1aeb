"""The rows of a collection: each record of a record file, and each section of a document."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshead import formats
from crosshead.collection import parquet
from crosshead.document import Section
from crosshead.formats import records
from crosshead.formats.base import MAX_FILE_BYTES
from crosshead.formats.streams import Stream, open_stream, plain_name
from crosshead.outlining.result import Outline, authors_outline
from crosshead.outlining.stretches import long_stretches

if TYPE_CHECKING:
    from crosshead.model import Model

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    line: int  # from 1; in a Word or PDF file, of the extracted text
    text: str
    heading: str = ""
    parents: tuple[str, ...] = ()  # the document's title and the headings above this one
    page: int | None = None
    start_time: float | None = None
    record: dict[str, Any] | None = field(default=None, repr=False)  # if it is a whole record

    @property
    def reading(self) -> str:
        """What stands for the passage: its text, or the heading of a section that has none."""
        return self.text or (self.heading if self.record is None else "")

    @property
    def place(self) -> str:
        if self.page is not None:
            return f"{self.source}, page {self.page}"
        if self.start_time is None:
            return f"{self.source}:{self.line}"
        minutes, seconds = divmod(int(self.start_time), 60)
        return f"{self.source}:{self.line}, at {minutes // 60}:{minutes % 60:02}:{seconds:02}"

    def origin(self) -> dict[str, Any]:
        """Where the passage is, as JSON output gives it."""
        names = ("source", "line", "heading", "page", "start_time")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


@dataclass(frozen=True, slots=True)
class DocumentFile:
    """A document's bytes. Finding its sections may take the model, and so another machine."""

    source: str
    name: str  # tells the format: `source` without .gz and the like
    data: bytes = field(repr=False)


Input = Passage | DocumentFile


def shorten(text: str, width: int) -> str:
    """The text on one line, cut after a whole word where there is one."""
    line = " ".join(text.lstrip()[: 4 * width].split())
    return line if len(line) <= width else line[:width].rsplit(" ", 1)[0] + "…"


def find_files(paths: Iterable[Path]) -> Iterator[Path | None]:
    """Each file as it is given, and the documents in each folder; None is standard input."""
    for path in paths:
        found = list(formats.find_documents([path]))
        if not found:
            log.warning(f"{path}: holds no documents; a file of records must be named itself")
        yield from (None if str(file) == "-" else file for file in found)


def read_inputs(
    paths: Iterable[Path], column: str | None = None, *, lines: bool = False
) -> Iterator[Input]:
    for path in find_files(paths):
        yield from read_file(path, column, lines=lines)


def read_file(path: Path | None, column: str | None, *, lines: bool = False) -> Iterator[Input]:
    with open_stream(parquet.readable(path)) as stream:
        source = str(path or "-")
        format = "jsonl" if parquet.is_parquet(path) else records.record_format(stream, path)
        if format is None and column and not Path(plain_name(path)).suffix:
            format = "csv"
        if lines:
            for number, line in enumerate(stream.lines(), 1):
                yield Passage(source, number, line.strip())
        elif format:
            yield from _record_passages(stream, format, column, source)
        else:
            data = stream.whole(MAX_FILE_BYTES, "divide it, or save it as JSON Lines")
            name = str(path.with_name(path.name[: len(plain_name(path))])) if path else source
            yield DocumentFile(source, name, data)


def holds_records(path: Path) -> bool:
    """Whether the name is that of JSON Lines or Parquet."""
    return parquet.is_parquet(path) or plain_name(path).endswith((".jsonl", ".ndjson"))


def read_record_texts(path: Path) -> Iterator[tuple[records.Record, str]]:
    return records.read_with_texts(parquet.readable(path))


def _record_passages(
    stream: Stream, format: str, column: str | None, source: str
) -> Iterator[Passage]:
    for record, text in records.with_texts(stream, format, column):
        fields, line = record.fields, record.line
        title = _label(fields.get("title"))
        if column or "text" in fields or not isinstance(fields.get("sections"), list):
            yield Passage(source, line, text, _label(fields.get("heading")) or title, record=fields)
            continue
        for section in records.sections_of(record, stream.name):
            body = records.checked_text(section["text"], "text", stream.name, line)
            yield Passage(source, line, body, _label(section.get("heading")), (title,))


def _label(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def passages_of(model: "Model", item: Input) -> list[Passage]:
    """A document is divided by its author's headings, or by `outline` where those are too few."""
    if isinstance(item, Passage):
        return [item]
    document = formats.read(item.data, item.name)
    outline = authors_outline(document)
    if document.blocks and (len(outline.sections) < 2 or any(long_stretches(document))):
        outline = model.outline(document)
    return list(_sections(outline, item.source)) if document.blocks else []


def _sections(outline: Outline, source: str) -> Iterator[Passage]:
    document = outline.document
    line_starts = [end.end() for end in re.finditer(r"\r\n?|\n", document.source)]
    first_block = document.blocks[0].start  # after front matter, or a web page's head
    above: list[Section] = []
    for section in outline.sections:
        del above[bisect_left(above, section.level, key=lambda parent: parent.level) :]
        parents = dict.fromkeys([document.title, *(parent.heading for parent in above)])
        yield Passage(
            source,
            bisect_right(line_starts, max(section.start, first_block)) + 1,
            outline.text_of(section),
            section.heading,
            tuple(name for name in parents if name and name != section.heading),
            section.page,
            section.start_time,
        )
        above.append(section)

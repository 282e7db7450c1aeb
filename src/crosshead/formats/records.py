"""Records: the objects of JSON Lines and JSON arrays, and the rows of CSV and TSV files."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshead.errors import InputError
from crosshead.formats import SUFFIXES as DOCUMENT_SUFFIXES
from crosshead.formats.jsonrecords import Span, json_document, json_lines
from crosshead.formats.streams import Stream, open_stream, plain_name
from crosshead.formats.tables import Table, fold, read_table

RECORD_FORMATS = ("jsonl", "json", "csv", "tsv")
TABLE_FORMATS = ("csv", "tsv")

_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\r\n]*"\s*:')
_WHISPER = re.compile(r'"(segments|chunks|transcription)"\s*:\s*\[')
_TEXT_HEADER = re.compile(r'(?i)([^\r\n]*[,;\t])?"?text"?([,;\t]"?\w[^\r\n.]*)?[\r\n]')
_LONGEST_COLUMN_NAME = 5  # words

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    fields: dict[str, Any]


def record_format(stream: Stream, path: Path | None) -> str | None:
    """One of RECORD_FORMATS, by the name and then by the content; None for a document."""
    suffix = Path(plain_name(path)).suffix
    opening = stream.opening
    if _SUFFIXES.get(suffix) in TABLE_FORMATS:
        return _SUFFIXES[suffix]
    if DOCUMENT_SUFFIXES.get(suffix) not in (None, "text", "whisper"):
        return None  # Markdown may open with JSON front matter
    if suffix not in _SUFFIXES:
        if suffix != ".json" and not _JSON.match(opening):
            header = _TEXT_HEADER.match(opening) if not suffix else None
            return "csv" if header and (header[1] or header[2]) else None
        if _WHISPER.search(opening) and not re.search(r"\}[\r\n]+\{|\A\s*\[", opening):
            return None
    spread = re.match(r"\s*(\[|\{\s*[\r\n])", opening)
    return "json" if spread and (suffix == ".json" or _JSON.match(opening)) else "jsonl"


def is_record_file(path: Path) -> bool:
    suffix = Path(plain_name(path)).suffix
    if suffix not in (".json", "") or not path.is_file():
        return suffix in _SUFFIXES and not path.is_dir()
    with open_stream(path) as stream:
        return record_format(stream, path) is not None


def json_spans(stream: Stream, format: str) -> Iterator[Span]:
    return json_lines(stream) if format == "jsonl" else json_document(stream)


def open_table(stream: Stream, format: str, wanted: Collection[str]) -> Table:
    return read_table(stream, wanted, "\t" if format == "tsv" else ",")


def read_records(path: Path | None, wanted: Collection[str] = ("text",)) -> Iterator[Record]:
    """Each record of a file, or of standard input. `wanted` helps to find a table's header."""
    with open_stream(path) as stream:
        yield from _records(stream, record_format(stream, path) or "jsonl", wanted)


def read_with_texts(path: Path | None, column: str | None = None) -> Iterator[tuple[Record, str]]:
    """Each record with its text, from `column` or else from `text` or `sections`."""
    with open_stream(path) as stream:
        format = record_format(stream, path) or ("csv" if column else "jsonl")
        yield from with_texts(stream, format, column)


def with_texts(stream: Stream, format: str, column: str | None) -> Iterator[tuple[Record, str]]:
    if format not in TABLE_FORMATS:
        for record in _records(stream, format, ()):
            yield record, text_of(record, column, stream.name)
        return
    table = open_table(stream, format, [column or "text"])
    name = _distinct(table.columns)[text_column(table, column, stream.name)]
    for record in _table_records(table):
        yield record, record.fields[name]


def _records(stream: Stream, format: str, wanted: Collection[str]) -> Iterator[Record]:
    if format in TABLE_FORMATS:
        return _table_records(open_table(stream, format, wanted))
    spans = json_spans(stream, format)
    return (Record(span.line, span.fields) for span in spans if span.fields is not None)


def _table_records(table: Table) -> Iterator[Record]:
    names = _distinct(table.columns)
    for row in table.rows:
        if row.filled:
            yield Record(row.line, dict(zip(names, row.cells + [""] * len(names), strict=False)))


def _distinct(columns: list[str]) -> list[str]:
    """Names under which no cell hides another; the space makes both match when one is asked for."""
    names: dict[str, None] = {}
    for place, name in enumerate(columns, 1):
        while name in names:
            name = f"{name} " if name else f"column {place}"
        names[name] = None
    return list(names)


def find_name(names: Collection[str], wanted: str) -> list[str]:
    """The names that could be meant by `wanted`: those spelled just so, else in any case."""
    exact = [name for name in names if name.strip() == wanted]
    return exact or [name for name in names if fold(name) == fold(wanted)]


def only_name(names: Collection[str], wanted: str, option: str, source: object, line: int) -> str:
    """The one name meant by `wanted`, or an error that lists them all."""
    found = find_name(names, wanted)
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f'"{name.strip()[:40]}"' for name in list(names)[:60]) or "none"
    if found:
        cause = f'has more than one "{wanted}" among its columns ({listed}); rename one'
    else:
        cause = f'has no "{wanted}" among its columns ({listed}); name one with {option}'
    raise InputError(source, cause, line)


def text_column(table: Table, column: str | None, source: str) -> int:
    columns = table.columns
    if column is None and table.header.filled == 1 and not find_name(columns, "text"):
        name = max(columns)
        if len(name.split()) > _LONGEST_COLUMN_NAME:
            cause = 'has no header row; add one with a "text" column'
            raise InputError(source, cause, table.header.line)
        log.info(f'{source}: reading the texts from its only column, "{name}"')
        return columns.index(name)
    return columns.index(
        only_name(columns, column or "text", "--column", source, table.header.line)
    )


def text_of(record: Record, column: str | None, source: object) -> str:
    fields = record.fields
    if column is None and "sections" in fields and "text" not in fields:
        texts = [section["text"] for section in sections_of(record, source)]
        return checked_text("\n\n".join(texts), "sections", source, record.line)
    name = column or "text"
    if name not in fields or f"{name} " in fields:
        name = only_name(fields, name, "--column", source, record.line)
    return checked_text(fields[name], name, source, record.line)


def sections_of(record: Record, source: object) -> Sequence[dict[str, Any]]:
    """The sections of a record in the shape of a document, each with a `text`."""
    sections = record.fields["sections"]
    if not isinstance(sections, list):
        raise InputError(source, '"sections" must be a list of objects', record.line)
    for number, section in enumerate(sections, 1):
        if not isinstance(section, dict) or not isinstance(section.get("text"), str):
            cause = f'section {number} must be an object with a "text" that is a string'
            raise InputError(source, cause, record.line)
    return sections


def checked_text(value: object, name: str, source: object, line: int) -> str:
    """A field as text that can be encoded; "" for null."""
    if value is None or value != value:  # pandas writes an empty cell as null or NaN
        return ""
    if not isinstance(value, str):
        kind = {dict: "an object", list: "a list", bool: "true or false"}.get(type(value))
        raise InputError(source, f'"{name}" must be a string, not {kind or "a number"}', line)
    try:
        value.isascii() or value.encode()
    except UnicodeEncodeError:  # half of an emoji, as programs that cut strings leave it
        return re.sub("[\ud800-\udfff]", "\ufffd", value)
    return value

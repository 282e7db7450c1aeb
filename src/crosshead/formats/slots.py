"""A file of lines or records as slots: a text to name, and how its titles are written back."""

import itertools
import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from crosshead.errors import InputError
from crosshead.formats.jsonrecords import Span, with_fields
from crosshead.formats.records import (
    TABLE_FORMATS,
    Record,
    find_name,
    json_spans,
    open_table,
    text_column,
    text_of,
)
from crosshead.formats.streams import Stream
from crosshead.formats.tables import Row, fold, with_cells

_LOOK_AHEAD = 10_000  # rows that are read to learn whether a `title` column is empty

log = logging.getLogger("crosshead")


@dataclass(frozen=True, slots=True)
class Slot:
    """One piece of the output. It can be pickled, and so filled in another process."""

    text: str  # "" where there is nothing to name
    fill: Callable[[Sequence[str]], str]  # from the titles, the best first


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a record's text is, and where its titles go."""

    column: str | None = None  # None: "text"
    into: str | None = None  # None: "title", unless that holds something
    count: int = 1  # of titles


def line_slots(stream: Stream) -> Iterator[Slot]:
    for line in stream.lines():
        yield Slot(line.strip(), _on_one_line)


def record_slots(stream: Stream, format: str, placement: Placement) -> Iterator[Slot]:
    if placement.into and fold(placement.into) == fold(placement.column or "text"):
        cause = f'"{placement.into}" holds the texts; give --into another name'
        raise InputError(stream.name, cause)
    if format in TABLE_FORMATS:
        return _table_slots(stream, format, placement)
    return _json_slots(stream, json_spans(stream, format), placement)


def _on_one_line(titles: Sequence[str]) -> str:
    return "\t".join(titles) + "\n"


def _unchanged(source: str, titles: Sequence[str]) -> str:
    return source


def _free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name = f"generated_{name}"
    return name


def _say_kept(source: str, name: str) -> None:
    log.warning(
        f'{source}: the existing "title" is kept, and the new one is in "{name}"; '
        "pass --into title to replace it"
    )


def _json_slots(stream: Stream, spans: Iterator[Span], placement: Placement) -> Iterator[Slot]:
    said = False
    for span in spans:
        if span.fields is None:
            yield Slot("", partial(_unchanged, span.source))
            continue
        text = text_of(Record(span.line, span.fields), placement.column, stream.name)
        taken = {name for name, value in span.fields.items() if value not in (None, "")}
        names = [placement.into or _free_name("title", taken)]
        if placement.into is None and names != ["title"] and not said:
            _say_kept(stream.name, names[0])
            said = True
        if placement.count > 1:
            names.append(_free_name("alternatives", taken | set(names)))
        replaced = any(name in span.fields for name in names)
        yield Slot(text, partial(_fill_object, span.source, names, replaced, stream.encoding))


def _fill_object(
    source: str, names: list[str], replaced: bool, encoding: str, titles: Sequence[str]
) -> str:
    values = zip(names, ["".join(titles[:1]), list(titles[1:])], strict=False)
    return with_fields(source, dict(values), replaced, encoding)


def _table_slots(stream: Stream, format: str, placement: Placement) -> Iterator[Slot]:
    table = open_table(stream, format, [placement.column or "text"])
    columns, rows = table.columns, table.rows
    text_index = text_column(table, placement.column, stream.name)
    wanted = placement.into or "title"
    places = [columns.index(name) for name in find_name(columns, wanted)[:1]]
    if places and not placement.into:
        ahead = list(itertools.islice(rows, _LOOK_AHEAD))
        rows = itertools.chain(ahead, rows)
        if len(ahead) == _LOOK_AHEAD or any(_cell(row, places[0]).strip() for row in ahead):
            places = []

    taken = {fold(name).replace(" ", "_") for name in columns}
    first = columns[places[0]] if places else placement.into or _free_name(wanted, taken)
    if not places and first != wanted:
        _say_kept(stream.name, first)
    added = [] if places else [first]
    added += [_free_name(f"{first}_{n}".lower(), taken) for n in range(2, placement.count + 1)]
    width = len(columns) + len(added)
    new_places = list(enumerate(added, len(columns)))
    places += [place for place, _ in new_places]

    header = with_cells(table.header, table.separator, width, new_places)
    yield Slot("", partial(_unchanged, table.preamble + header))
    for row in rows:
        if row.filled:
            fill = partial(_fill_row, row, table.separator, width, places)
            yield Slot(_cell(row, text_index), fill)
        else:
            yield Slot("", partial(_unchanged, row.source))


def _cell(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _fill_row(
    row: Row, separator: str, width: int, places: list[int], titles: Sequence[str]
) -> str:
    values = zip(places, itertools.chain(titles, itertools.repeat("")), strict=False)
    return with_cells(row, separator, width, list(values))

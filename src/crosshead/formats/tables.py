"""CSV and TSV as spreadsheets save them and people type them, read a row at a time."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from crosshead.errors import InputError
from crosshead.formats.streams import MAX_LINE, Stream

SEPARATORS = ",;\t|"

_SAMPLE_LINES = 300  # that decide the separator and the header
_MOST_TITLE_ROWS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True, slots=True)
class Row:
    source: str  # as in the file, with its line end
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Table:
    separator: str
    preamble: str  # all that stands above the header
    header: Row
    rows: Iterator[Row]  # empty ones too

    @property
    def columns(self) -> list[str]:
        return [cell.strip() for cell in self.header.cells]


def fold(name: str) -> str:
    """A column's name without the differences that people do not mean."""
    return " ".join(name.replace("_", " ").replace("\ufeff", "").casefold().split())


def read_table(stream: Stream, wanted: Collection[str], separator: str = ",") -> Table:
    """Find the separator and the header. `wanted` names and `separator` settle close cases."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = stream.lines()
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    separators = separator + SEPARATORS.replace(separator, "")
    hint = ""
    if sample and (declared := re.fullmatch(r'"?sep=(.)"?[\r\n]*', sample[0], re.IGNORECASE)):
        hint, separators = sample.pop(0), declared[1]
    names = {fold(name) for name in wanted}
    guesses = {mark: _guess(sample, mark, names) for mark in separators}
    separator = max(separators, key=lambda mark: guesses[mark][0])

    rows = _rows(itertools.chain(sample, lines), separator, stream.name, 1 + bool(hint))
    above = list(itertools.islice(rows, guesses[separator][1]))
    header = next(rows, None)
    if header is None or not header.filled:
        raise InputError(stream.name, "is empty; a table needs a header row and rows of text")
    preamble = hint + "".join(row.source for row in above)
    return Table(separator, preamble, header, _checked(rows, header, stream.name))


def _guess(sample: list[str], separator: str, names: set[str]) -> tuple[tuple[float, ...], int]:
    """How well the sample reads with this separator, and which row is then its header."""
    rows: dict[int, Row] = {}
    try:
        for index, row in enumerate(_rows(sample, separator, "", 1)):
            if row.filled:
                rows[index] = row
    except InputError:
        pass  # a wrong separator, or the sample ends inside a cell
    if not rows:
        return (0,), 0
    named = [index for index in rows if _is_named_header(index, rows, names)]
    if named:
        index = max(named, key=lambda index: rows[index].filled)
    else:
        width = Counter(len(row.cells) for row in reversed(rows.values())).most_common(1)[0][0]
        full = {index: row for index, row in rows.items() if len(row.cells) >= width}
        usual = Counter(row.filled for row in full.values()).most_common(1)[0][0]
        index = next(index for index, row in full.items() if row.filled > usual / 2)
    width = len(rows[index].cells)
    widths = [len(row.cells) for place, row in rows.items() if place >= index]
    fitting = widths.count(width)
    is_table = width > 1 and (bool(named) or fitting > 0.6 * len(rows))
    return (bool(named), is_table, fitting, width), index


def _is_named_header(index: int, rows: dict[int, Row], names: set[str]) -> bool:
    """Whether this row has a wanted name, and is not a row of data with that name as a value."""
    row = rows[index]
    if not any(fold(cell) in names for cell in row.cells):
        return False
    width = len(row.cells)
    above = [other for place, other in rows.items() if place < index]
    if any(len(other.cells) == width and other.filled >= max(row.filled, 2) for other in above):
        return False
    fitting = [len(other.cells) == width for place, other in rows.items() if place > index]
    return not above or (len(above) <= _MOST_TITLE_ROWS and 2 * sum(fitting) >= len(fitting) > 0)


def _rows(lines: Iterable[str], separator: str, name: str, number: int) -> Iterator[Row]:
    lines = iter(lines)
    taken: list[str] = []
    again: list[str] = []  # lines to read once more, the next one last

    def feed() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
            cells = next(reader, None)
        except csv.Error:
            if separator == "\t":  # most tools write tabs without any quoting
                again.extend(reversed(taken[1:]))
                del taken[1:]
                cells = taken[0].rstrip("\r\n").split("\t")
            elif len(taken) == 1 and taken[0].count('"') % 2 == 0:
                cells = next(csv.reader(taken, delimiter=separator, skipinitialspace=True))
            else:
                cause = 'has a quotation mark that is not closed; write " inside a cell as ""'
                raise InputError(name, cause, number) from None
        if cells is None:
            return
        yield Row("".join(taken), number, cells)
        number += len(taken)
        taken.clear()


def _checked(rows: Iterator[Row], header: Row, name: str) -> Iterator[Row]:
    width = len(header.cells)
    for row in rows:
        if any(cell.strip() for cell in row.cells[width:]):
            cause = (
                f"has {len(row.cells)} cells, but the header on line {header.line} has {width}; "
                "put quotation marks around a cell that holds the separator"
            )
            raise InputError(name, cause, row.line)
        yield row


def with_cells(row: Row, separator: str, width: int, values: Sequence[tuple[int, str]]) -> str:
    """The row's source, at least `width` cells wide, with a value put at each index."""
    body = row.source.rstrip("\r\n")
    mark = re.escape(separator)
    cells = re.findall(rf'{mark}((?: *"(?:[^"]++|"")*+")?[^{mark}]*)', separator + body)
    if len(cells) != len(row.cells):
        cells = body.split(separator)
    all_quoted = all(cell.startswith('"') and cell.endswith('"') for cell in cells)
    cells += [""] * (width - len(cells))
    for index, value in values:
        if value.lstrip().startswith(_FORMULA_STARTS):
            value = "'" + value
        if all_quoted or any(character in value for character in f'{SEPARATORS}{separator}"\r\n'):
            value = '"' + value.replace('"', '""') + '"'
        cells[index] = value
    return separator.join(cells) + row.source[len(body) :]

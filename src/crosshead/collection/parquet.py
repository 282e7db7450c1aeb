"""Parquet by way of JSON Lines, so that the commands have one kind of record to work on."""

import base64
import contextlib
import io
import json
import math
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshead.errors import InputError, require_extra
from crosshead.files import replacing
from crosshead.formats.records import read_records
from crosshead.formats.streams import plain_name

if TYPE_CHECKING:
    ConcretePath = Path
else:
    ConcretePath = type(Path())  # before Python 3.12, Path itself cannot be subclassed

_ROWS = 2048


def is_parquet(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (".parquet", ".pq")


def readable(path: Path | None) -> Path | None:
    """`path`, which opens as JSON Lines if it is a Parquet file. A row's number is its line."""
    if path is None or not is_parquet(path):
        return path
    require_extra("ray", "pyarrow")
    return _AsJsonLines(path)


class _AsJsonLines(ConcretePath):
    def open(self, *_: Any, **__: Any) -> Any:
        return io.BufferedReader(_Pieces(_json_pieces(Path(self))))


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = pieces, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._piece.readinto(buffer):
            return size
        self._piece = io.BytesIO(next(self._pieces, b""))
        return self._piece.readinto(buffer)


def _json_pieces(path: Path) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            for batch in pq.ParquetFile(file).iter_batches(_ROWS):
                rows = (json.dumps(_plain(row), ensure_ascii=False) for row in batch.to_pylist())
                yield "".join(row + "\n" for row in rows).encode()
    except (pa.ArrowException, ValueError, OverflowError) as error:
        cause = f"cannot be read as Parquet ({_first_sentence(error)}); export it again"
        raise InputError(path, cause) from None


def _first_sentence(error: Exception) -> str:
    return str(error).partition("\n")[0].partition(". ")[0]


def _plain(value: Any) -> Any:
    """Values that JSON has no type for become strings."""
    if isinstance(value, dict):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value if value is None or isinstance(value, str | int) else str(value)


@contextlib.contextmanager
def writable(
    path: Path | None, like: Path | None = None, *, vectors: str = ""
) -> Iterator[Path | None]:
    """`path`, or for a Parquet file a place for records that then become it.

    `like` is the input: if that is Parquet too, the columns that are unchanged keep their types.
    The field named by `vectors` becomes lists of float32.
    """
    if path is None or not is_parquet(path):
        yield path
        return
    require_extra("ray", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Any row can change the schema, so the rows wait on disk until the last has come.
    with replacing(path) as file, tempfile.TemporaryDirectory(dir=path.resolve().parent) as folder:
        # A table comes back from `title` as a table; JSON is known by its content.
        is_table = like and not vectors and plain_name(like).endswith((".csv", ".tsv", ".tab"))
        spool = Path(folder, plain_name(like) if is_table else "rows.jsonl")
        spool.touch()
        yield spool
        try:
            kept = _unchanged_columns(spool, like)
            schema = _schema(spool, kept | {vectors: pa.list_(pa.float32())})
            originals = pq.ParquetFile(like).iter_batches(_ROWS, columns=[*kept]) if kept else None
            with pq.ParquetWriter(file, schema) as writer:
                for rows in _batches(spool):
                    original = next(originals) if originals else {}
                    columns = [
                        original[f.name] if f.name in kept else _column(rows, f.name, f.type)
                        for f in schema
                    ]
                    writer.write_table(pa.Table.from_arrays(columns, schema=schema))
        except InputError:
            cause = "Parquet holds records, and the input has none; give -o another name"
            raise InputError(path, cause) from None
        except (pa.ArrowException, OverflowError, ValueError) as error:
            cause = f"cannot hold these records ({_first_sentence(error)}); write JSON Lines"
            raise InputError(path, cause) from None


def _batches(spool: Path) -> Iterator[list[dict[str, Any]]]:
    records = read_records(spool)
    while rows := [record.fields for record in islice(records, _ROWS)]:
        yield rows


def _column(rows: list[dict[str, Any]], name: str, kind: Any = None) -> Any:
    import pyarrow as pa

    return pa.array([row.get(name) for row in rows], kind)


def _unchanged_columns(spool: Path, like: Path | None) -> dict[str, Any]:
    """The types of the columns of `like` whose every value is still in the spool."""
    import pyarrow.parquet as pq

    if not is_parquet(like):
        return {}
    kept = {column.name: column.type for column in pq.read_schema(like)}
    try:
        for old, new in zip(read_records(readable(like)), read_records(spool), strict=True):
            for name in [name for name in kept if new.fields.get(name, ...) != old.fields[name]]:
                del kept[name]
    except ValueError:  # not row for row
        return {}
    return kept


def _schema(spool: Path, known: dict[str, Any]) -> Any:
    import pyarrow as pa

    kinds: dict[str, Any] = {}
    for rows in _batches(spool):
        for name in dict.fromkeys(name for row in rows for name in row):
            try:
                both = (kinds.get(name, pa.null()), known.get(name) or _column(rows, name).type)
                schemas = [pa.schema({name: kind}) for kind in both]
                kinds[name] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            except pa.ArrowException:
                raise ValueError(f'the values of "{name}" differ in type') from None
    return pa.schema(kinds)

"""A vector for each record or section, written as it comes, so that memory stays flat."""

import contextlib
import io
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from crosshead.collection import parquet
from crosshead.collection.passages import Input, Passage, holds_records, passages_of
from crosshead.collection.runners import Runner, in_batches
from crosshead.errors import InputError
from crosshead.files import replacing
from crosshead.formats.streams import open_output
from crosshead.progress import Progress
from crosshead.runtime.writer import Space

if TYPE_CHECKING:
    from crosshead.model import Model

FIELD = "embedding"


def embed_all(
    model: "Model", texts: Sequence[str], space: Space, progress: Progress | None = None
) -> np.ndarray:
    """`model.embed`, with progress, and once for each distinct text."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    pieces, done = [], 0
    for batch in in_batches(rows, len):
        pieces.append(model.embed(batch, space))
        if progress:
            progress(done := done + len(batch), len(rows))
    vectors = np.concatenate(pieces) if pieces else model.embed([], space)
    return vectors[[rows[text] for text in texts]]


def embed_to_file(
    inputs: Iterable[Input],
    output: Path | None,
    space: Space,
    run: Runner,
    progress: Progress,
    like: Path | None = None,
) -> None:
    """Write a .npy array, or records with their vectors, as the name of `output` says.

    None is JSON Lines on standard output. `like` is the input file, if there is only one.
    """
    batches = in_batches(inputs, _size)
    if output is None or holds_records(output):
        with parquet.writable(output, like, vectors=FIELD) as place, open_output(place) as file:
            done = 0
            for lines in run(partial(_embed_as_records, space=space), batches):
                file.write(lines)
                progress(done := done + lines.count(b"\n"), None)
        return
    with replacing(output) as file, _seekable(file) as array_file:
        # A last, empty batch gives the width of the array even where there is no input.
        arrays = run(partial(_embed_as_array, space=space), _then_empty(batches))
        _write_array(arrays, array_file, progress)


def _size(item: Input) -> int:
    return len(item.text if isinstance(item, Passage) else item.data)


def _then_empty(batches: Iterable[list[Input]]) -> Iterator[list[Input]]:
    yield from batches
    yield []


def _embed(model: "Model", batch: list[Input], space: Space) -> tuple[list[Passage], np.ndarray]:
    passages = [passage for item in batch for passage in passages_of(model, item)]
    return passages, model.embed([passage.reading for passage in passages], space)


def _embed_as_array(model: "Model", batch: list[Input], space: Space) -> np.ndarray:
    return _embed(model, batch, space)[1]


def _embed_as_records(model: "Model", batch: list[Input], space: Space) -> bytes:
    rows = []
    for passage, vector in zip(*_embed(model, batch, space), strict=True):
        fields = passage.record or passage.origin() | {"text": passage.text}
        if fields.get(FIELD) not in (None, ""):
            cause = f'already has a field "{FIELD}"; rename that, or write the vectors to a .npy'
            raise InputError(passage.source, cause, passage.line)
        # Nine digits give back every float32 exactly.
        rows.append(fields | {FIELD: [float(f"{value:.9g}") for value in vector.tolist()]})
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@contextlib.contextmanager
def _seekable(file: BinaryIO) -> Iterator[BinaryIO]:
    if file.seekable():
        yield file
        return
    with tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, file)


def _write_array(arrays: Iterable[np.ndarray], file: BinaryIO, progress: Progress) -> None:
    """NumPy pads a header so that its row count can grow in place."""
    rows, width = 0, None
    for array in arrays:
        if width is None:
            width = array.shape[1]
            file.write(_header(0, width))
        file.write(array.astype("<f4").tobytes())
        progress(rows := rows + len(array), None)
    file.seek(0)
    file.write(_header(rows, width or 0))


def _header(rows: int, width: int) -> bytes:
    header = io.BytesIO()
    description = {"descr": "<f4", "fortran_order": False, "shape": (rows, width)}
    np.lib.format.write_array_header_1_0(header, description)
    return header.getvalue()

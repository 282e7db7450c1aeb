"""Titles for a file: one for a document, or one for each of its lines or records."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from crosshead import formats
from crosshead.errors import InputError
from crosshead.formats.base import MAX_FILE_BYTES
from crosshead.formats.records import RECORD_FORMATS, record_format
from crosshead.formats.slots import Placement, Slot, line_slots, record_slots
from crosshead.formats.streams import Stream, open_output, open_stream, plain_name
from crosshead.outlining.outliner import prose_of
from crosshead.progress import Progress

if TYPE_CHECKING:
    from crosshead.model import Model
    from crosshead.runtime.writer import Style

BATCH_TEXTS = 256
BATCH_CHARACTERS = 4_000_000

Job = Callable[["Model", list[Slot]], str]
# Runs a job on each batch, here or on other machines, and gives the results in order.
Runner = Callable[[Job, Iterable[list[Slot]]], Iterable[str]]


@dataclass(frozen=True, slots=True)
class Request:
    format: str | None = None  # "lines", a record format or a document format; None: find out
    style: str = "heading"
    max_chars: int | None = None
    placement: Placement = Placement()  # noqa: RUF009 (it is frozen)


def title_batch(model: "Model", slots: list[Slot], request: Request) -> str:
    """The output for a batch of lines or records, with their titles in place."""
    texts = [slot.text for slot in slots if slot.text]
    count, style = request.placement.count, cast("Style", request.style)
    suggested = model.suggest(texts, count, style=style, max_chars=request.max_chars)
    found = ([title.text for title in titles] for titles in suggested)
    return "".join(slot.fill(next(found) if slot.text else []) for slot in slots)


def title_file(
    path: Path | None, output: Path | None, request: Request, run: Runner, progress: Progress
) -> None:
    """Read a file or standard input, and write its titles to a file or standard output."""
    if path and str(path).count(" ") > 2 and not path.suffix[1:].isalnum() and not lexists(path):
        cause = "is not a file; to title a text, send it to standard input"
        raise InputError(textwrap.shorten(str(path), 60), cause)
    with open_stream(path) as stream:
        format = request.format or record_format(stream, path)
        if format is None and request.placement.column:
            format = "csv"
        keeps_input = format in RECORD_FORMATS
        if path and output and not keeps_input and output.exists() and output.samefile(path):
            raise InputError(output, "is the input, and would be lost; give -o another name")
        slots = _slots(stream, path, format, request.placement)
        results = run(partial(title_batch, request=request), _batches(slots, progress))
        with open_output(output) as file:
            _write(results, file, stream if keeps_input else None)


def _slots(
    stream: Stream, path: Path | None, format: str | None, placement: Placement
) -> Iterator[Slot]:
    if format is not None and format in RECORD_FORMATS:
        return record_slots(stream, format, placement)
    if placement.column or placement.into:
        cause = "is not read as records, so it has no columns; pass --from csv or --from jsonl"
        raise InputError(stream.name, cause)
    if format == "lines":
        return line_slots(stream)
    data = stream.whole(MAX_FILE_BYTES, "for a title to each line, pass --lines")
    name = stream.name if path is None else str(path.with_name(path.name[: len(plain_name(path))]))
    return iter([Slot(prose_of(formats.read(data, name, format).blocks), _one_a_line)])


def _one_a_line(titles: Sequence[str]) -> str:
    return "\n".join(titles) + "\n"


def _batches(slots: Iterator[Slot], progress: Progress) -> Iterator[list[Slot]]:
    """Small at first, so that the first titles come at once."""
    batch: list[Slot] = []
    size, characters, done = 1, 0, 0
    try:
        for slot in slots:
            batch.append(slot)
            characters += len(slot.text)
            if len(batch) == size or characters > BATCH_CHARACTERS:
                yield batch
                progress(done := done + sum(bool(slot.text) for slot in batch), None)
                batch, size, characters = [], min(2 * size, BATCH_TEXTS), 0
    except InputError:
        yield batch  # the records before a broken one still get their titles
        raise
    if batch:
        yield batch


def _write(results: Iterable[str], file: BinaryIO, like: Stream | None) -> None:
    bom = like.bom if like else b""
    for text in results:
        # Only a title can hold a character that the input's encoding lacks.
        file.write(bom + text.encode(like.encoding if like else "utf-8", "replace"))
        file.flush()
        bom = b""

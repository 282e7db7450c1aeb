"""Outlines in bulk: of each record of a file, and of many files by any runner."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from crosshead import formats
from crosshead.collection import parquet
from crosshead.collection.passages import read_record_texts
from crosshead.collection.runners import Runner, in_batches
from crosshead.errors import CrossheadError, InputError
from crosshead.formats import refuse_overwriting
from crosshead.formats.streams import open_output
from crosshead.outlining.jobs import Job, Request, Result, run_job
from crosshead.outlining.result import chunk_lines
from crosshead.progress import progress_bar

if TYPE_CHECKING:
    from crosshead.model import Model

_FILES_A_BATCH = 4

log = logging.getLogger("crosshead")


@contextlib.contextmanager
def files_output(output: str | None, request: Request) -> Iterator[str | None]:
    """What to write the results of files to: `output` itself, unless that is a Parquet file."""
    if not output or not parquet.is_parquet(Path(output)):
        yield output
        return
    if request.format not in ("json", "chunks"):
        raise InputError(output, "Parquet holds rows; add --format json or --format chunks")
    with parquet.writable(Path(output)) as place:
        yield str(place)


def outline_files(
    run: Runner, jobs: Sequence[Job], request: Request
) -> Generator[Result, None, None]:
    """Each job's result. A worker on another machine must see the files at the same paths."""
    batches = (
        jobs[start : start + _FILES_A_BATCH] for start in range(0, len(jobs), _FILES_A_BATCH)
    )
    done = 0
    with progress_bar("Files") as progress:
        for results in run(partial(_outline_files, request=request, folder=Path.cwd()), batches):
            yield from results
            progress(done := done + len(results), len(jobs))


def _outline_files(
    model: "Model", jobs: Sequence[Job], request: Request, folder: Path
) -> list[Result]:
    try:
        os.chdir(folder)  # results name a file as the user did, so its path may be relative
    except OSError:
        remedy = "put the files on a shared file system, or send their texts as JSON Lines"
        raise InputError(folder, f"cannot be seen by a Ray worker; {remedy}") from None
    return [run_job(model, job, request) for job in jobs]


def outline_records(
    run: Runner, paths: Sequence[Path], output: Path | None, request: Request
) -> None:
    """A line for each record's `text`, as --format json gives for a file, or for each chunk."""
    edits = request.in_place or request.diff or request.toc or request.max_words
    if edits or request.format not in ("same", "json", "chunks"):
        raise CrossheadError(
            f"{paths[0]}: holds records, for which there is --format json or chunks"
        )
    if output:
        refuse_overwriting(output, paths)
    batches = in_batches(_named_texts(paths), lambda item: 8 * len(item[1]))
    done = 0
    with (
        parquet.writable(output) as place,
        open_output(place) as file,
        progress_bar("Records") as progress,
    ):
        for results in run(partial(_outline_texts, request=request), batches):
            file.write("".join(results).encode())
            progress(done := done + len(results), None)


def _named_texts(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for path in paths:
        for record, text in read_record_texts(path):
            name = record.fields.get("id")
            yield f"{path}:{record.line}" if name is None else str(name), text


def _outline_texts(model: "Model", texts: list[tuple[str, str]], request: Request) -> list[str]:
    results = []
    for name, text in texts:
        try:
            document = formats.read_text(text)
        except InputError as error:
            raise InputError(f"record {name}", error.cause, error.line) from None
        outline = model.outline(
            dataclasses.replace(document, name=name),
            sections=request.sections,
            detail=request.detail,  # type: ignore[arg-type]
            case=request.case,  # type: ignore[arg-type]
        )
        for notice in outline.notices:
            log.warning(f"{name}: {notice}")
        if request.format == "chunks":
            results.append(chunk_lines(outline.chunks(request.max_tokens, request.tokenizer)))
        else:
            results.append(outline.render("json"))
    return results

"""One file in, its result out. Nothing here writes, so a job can run in another process."""

from __future__ import annotations

import codecs
import difflib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshead import formats
from crosshead.document import Document
from crosshead.errors import InputError
from crosshead.outlining.chunks import MAX_TOKENS
from crosshead.outlining.result import Outline, authors_outline, chunk_lines, output_format
from crosshead.outlining.stretches import long_stretches
from crosshead.progress import Progress

if TYPE_CHECKING:
    from crosshead.model import Model


@dataclass(frozen=True)
class Request:
    """What is asked of every file."""

    format: str = "same"
    input_format: str | None = None
    sections: int | None = None
    detail: str = "normal"
    case: str | None = None
    toc: bool = False
    max_tokens: int = MAX_TOKENS
    tokenizer: str | None = None
    in_place: bool = False
    diff: bool = False
    max_words: int | None = None  # check for longer stretches without a heading

    @property
    def only_checks(self) -> bool:
        return self.max_words is not None and not self.diff


@dataclass(frozen=True)
class Job:
    path: Path | None  # None for standard input
    folder: Path | None = None  # that it was found in, if the user did not name the file itself
    data: bytes | None = None  # of standard input

    @property
    def name(self) -> str:
        return str(self.path or "standard input")


@dataclass(frozen=True)
class Result:
    data: bytes | None = None  # None where there is nothing to write
    format: str = "same"  # of `data`: an output format, "diff", or "docx"
    notices: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()  # of the check
    error: str = ""


def run_job(
    model: Model | None, job: Job, request: Request, progress: Progress | None = None
) -> Result:
    """A file's fault comes back in the result, so that it stops no other file.

    `model` may be None where the request only checks.
    """
    try:
        # By name first, so that a PDF is not read only to be skipped.
        named = formats.SUFFIXES.get(job.path.suffix.lower()) if job.path else None
        if named and named != "text" and (why := _mismatch(request.input_format or named, request)):
            return _passed_over(job, why)
        if job.path and request.in_place and not request.input_format and _is_unknown(job.path):
            why = f"headings may damage a {job.path.suffix} file; if it is prose, add --from text"
            return _passed_over(job, why)
        if job.path:
            document = formats.read_path(job.path, request.input_format)
        else:
            document = formats.read(job.data or b"", "-", request.input_format)
        if why := _mismatch(document.format, request):
            return _passed_over(job, why)
        return _process(model, job, document, request, progress)
    except InputError as error:
        source = job.name if error.source == "-" else error.source
        return Result(error=str(InputError(source, error.cause, error.line)))


def _is_unknown(path: Path) -> bool:
    """Source code and settings read as text too."""
    return path.suffix[1:].isalpha() and path.suffix.lower() not in formats.SUFFIXES


def _mismatch(kind: str, request: Request) -> str:
    """Why the request does not apply to files of this kind, if it does not."""
    if request.in_place or request.diff:
        if kind not in (formats.WRITTEN_BACK if request.format == "same" else formats.MARKDOWN):
            option = "--in-place" if request.in_place else "--diff"
            return (
                f"{option} is refused, as the result is not this file with headings added; use -o"
            )
    elif request.max_words and kind not in formats.WRITTEN_BACK:
        return "--check is for files that headings can be written into"
    return ""


def _passed_over(job: Job, why: str) -> Result:
    if job.folder:
        return Result(notices=(f"{job.path}: skipped: {why}",))
    return Result(error=f"{job.name}: {why}")


def _process(
    model: Model | None, job: Job, document: Document, request: Request, progress: Progress | None
) -> Result:
    findings = tuple(
        f"{job.name}, {stretch.place}: {stretch.words:,} words without a heading "
        f"(the limit is {stretch.limit:,}); add one, or run crosshead outline --in-place"
        for stretch in (long_stretches(document, request.max_words) if request.max_words else ())
    )
    if model is None or request.only_checks:
        return Result(findings=findings)
    edits = request.in_place or request.diff
    format = "same" if edits else output_format(document, request.format)
    options: dict[str, Any] = {"detail": request.detail, "case": request.case, "progress": progress}
    outline = model.outline(document, sections=request.sections, **options)
    is_markdown = format == "markdown" or (format == "same" and document.format in formats.MARKDOWN)
    toc = request.toc and (is_markdown or not job.folder)  # a folder's other files go without
    data: bytes | None
    if request.diff:
        data, format = _diff(outline, toc), "diff"
    elif format == "chunks":
        data = chunk_lines(outline.chunks(request.max_tokens, request.tokenizer)).encode()
    else:
        data = outline.to_bytes(format, toc=toc)
    if request.in_place and data == document.original:
        data = None
    notices = tuple(f"{job.name}: {notice}" for notice in outline.notices)
    binary = format == "same" and document.format == "docx"
    return Result(data, "docx" if binary else format, notices, findings)


def _diff(outline: Outline, toc: bool) -> bytes:
    """A unified diff that `patch` applies to a UTF-8 file. A Word file is compared as Markdown."""
    document = outline.document
    before = authors_outline(document).render() if document.format == "docx" else document.source
    bom = "\ufeff" if document.original.startswith(codecs.BOM_UTF8) else ""
    old, new = (
        io.StringIO(bom + text, newline="\n").readlines()
        for text in (before, outline.render(toc=toc))
    )
    lines = difflib.unified_diff(old, new, document.name, document.name)
    ending = "\n\\ No newline at end of file\n"
    text = "".join(line if line.endswith("\n") else line + ending for line in lines)
    return text.encode(errors="surrogateescape")

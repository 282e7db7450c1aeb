"""Running over files and folders: which files there are, and where each result goes."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crosshead import formats
from crosshead.errors import InputError
from crosshead.files import write_atomically
from crosshead.formats.streams import open_output
from crosshead.outlining.jobs import Job, Request, Result, run_job
from crosshead.progress import progress_bar

if TYPE_CHECKING:
    from crosshead.model import Model

log = logging.getLogger("crosshead")

# Several files' results in these formats make one valid file.
_JOINABLE = ("json", "chunks", "diff")
_SUFFIXES = {
    "markdown": ".md",
    "json": ".json",
    "chunks": ".jsonl",
    "youtube": ".chapters.txt",
    "vtt": ".chapters.vtt",
    "ffmetadata": ".ffmetadata",
    "diff": ".diff",
}
_FITTING = {
    ".md": ("markdown", "same"),
    ".json": ("json", "chunks"),
    ".jsonl": ("json", "chunks"),
    ".vtt": ("vtt",),
    ".docx": ("docx",),
}


def find_jobs(paths: Sequence[Path], output: str | None = None) -> list[Job]:
    """A job for each file, once. What an earlier run left in an output folder is not input."""
    jobs: dict[str, Job] = {}
    for path in paths or [Path("-")]:
        if str(path) == "-":
            jobs.setdefault("-", Job(None, data=formats.read_limited(sys.stdin.buffer, "-")))
        elif not path.is_dir():
            jobs.setdefault(os.path.realpath(path), Job(path))
        else:
            found = list(formats.find_documents([path]))
            if output and path.resolve() in (results := Path(output).resolve()).parents:
                found = [file for file in found if results not in file.resolve().parents]
            if not found:
                log.warning(f"{path}: holds no documents")
            for file in found:
                jobs.setdefault(os.path.realpath(file), Job(file, path))
    return list(jobs.values())


def is_folder(output: str, jobs: Sequence[Job]) -> bool:
    """Whether -o names a folder: one that exists, ends in a slash, or is to hold many results."""
    if output.endswith(("/", os.sep)) or Path(output).is_dir():
        return True
    several = len(jobs) > 1 or any(job.folder for job in jobs)
    return several and not Path(output).suffix and not Path(output).exists()


def fits_one_file(jobs: Sequence[Job], request: Request) -> bool:
    return len(jobs) <= 1 or request.diff or request.format in _JOINABLE


def deliver(
    jobs: Sequence[Job], results: Iterable[Result], request: Request, output: str | None
) -> bool:
    """Write each job's result, and name each file that failed. True if none did."""
    sound = True
    with contextlib.ExitStack() as stack:
        destination = _Destination(jobs, request.in_place, output, stack)
        for job, result in zip(jobs, results, strict=True):
            for notice in result.notices:
                log.warning(notice)
            error = result.error
            if result.data is not None:
                try:
                    destination.write(job, result.data, result.format)
                except InputError as failure:
                    error = str(failure)
            for line in filter(None, (*result.findings, error)):
                log.error(" ".join(line.splitlines()))
                sound = False
    return sound


class _Destination:
    """The files themselves, standard output, a folder, or one file that `stack` completes."""

    def __init__(
        self, jobs: Sequence[Job], in_place: bool, output: str | None, stack: contextlib.ExitStack
    ) -> None:
        self._in_place, self._several, self._stack = in_place, len(jobs) > 1, stack
        self._output = Path(output) if output else None
        self._is_folder = bool(output and is_folder(output, jobs))
        self._inputs = {os.path.realpath(job.path) for job in jobs if job.path}
        self._written: set[str] = set()
        self._file: BinaryIO | None = None

    def write(self, job: Job, data: bytes, format: str) -> None:
        if self._in_place and job.path:
            write_atomically(job.path, data)
            log.info(f"{job.path}: updated")
        elif self._output is None:
            self._print(job, data, format)
        elif self._is_folder:
            write_atomically(self._claim(job, format, _names(job, format, self._output)), data)
        else:
            if self._file is None:
                path = self._claim(job, format, [self._output])
                _warn_of_suffix(path, format)
                self._file = self._stack.enter_context(open_output(path))
            self._file.write(data)

    def _print(self, job: Job, data: bytes, format: str) -> None:
        if format == "docx" and (self._several or sys.stdout.isatty()):
            remedy = "use -o, --in-place or --format markdown"
            raise InputError(
                job.name, f"the result is a Word file, which cannot be shown; {remedy}"
            )
        if self._several and format not in _JOINABLE:
            data = os.fsencode(f"==> {job.name} <==\n") + data + b"\n"
        unwritten = memoryview(data)
        while unwritten:  # an unbuffered stream may take only part
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()

    def _claim(self, job: Job, format: str, paths: list[Path]) -> Path:
        """The first of `paths` that holds neither an input nor another file's result."""
        own = os.path.realpath(job.path) if job.path and format in ("same", "docx") else None
        for path in paths:
            real = os.path.realpath(path)
            if real in self._written or (real in self._inputs and real != own):
                continue
            self._written.add(real)
            with contextlib.suppress(OSError):  # writing fails in turn, and says why
                if self._is_folder:
                    path.parent.mkdir(parents=True, exist_ok=True)
            return path
        cause = f"its result would overwrite {paths[0]}, an input or another file's result"
        raise InputError(job.name, f"{cause}; choose another -o")


def _warn_of_suffix(path: Path, format: str) -> None:
    suffix = path.suffix.lower()
    if format not in _FITTING.get(suffix, (format,)) or (format == "docx" and suffix != ".docx"):
        held = {"docx": "a Word file", "same": "the input's own format"}.get(format, format)
        log.warning(f"{path}: holds {held}, whatever its name says; --format chooses another")


def _names(job: Job, format: str, folder: Path) -> list[Path]:
    """Where a result may go in the output folder: a.md for a.html, or failing that a.html.md."""
    if job.path is None:
        return [folder / f"stdin{_SUFFIXES.get(format, '.docx' if format == 'docx' else '.md')}"]
    path = folder / (job.path.relative_to(job.folder) if job.folder else job.path.name)
    if format not in _SUFFIXES:
        return [path]
    return [path.with_name(stem + _SUFFIXES[format]) for stem in (path.stem, path.name)]


def run_here(
    model: Model | None, jobs: Sequence[Job], request: Request, output: str | None
) -> Generator[Result, None, None]:
    """Each job's result, worked out in this process under a progress bar."""
    on_screen = not (output or request.in_place or request.only_checks) and sys.stdout.isatty()
    if len(jobs) > 1 and not on_screen:
        with progress_bar("Files") as progress:
            for done, job in enumerate(jobs, start=1):
                yield run_job(model, job, request)
                progress(done, len(jobs))
        return
    for job in jobs:  # a bar of its own, which is gone before the result is printed
        with progress_bar(job.name) as progress:
            result = run_job(model, job, request, progress)
        yield result
